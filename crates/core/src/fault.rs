//! Naming the part that went wrong: a model, a rule, an encoder or a metric.
//!
//! These parts are called from the innermost loops, through functions that return no `Result`. A fault therefore
//! unwinds the stack, up to the nearest function that can return it as an [`Error`].

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{Error, Result};

/// A part as messages name it, such as "the model `conv`".
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub kind: &'static str,
    pub name: &'a str,
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.kind, self.name)
    }
}

/// A whole sentence that names its part.
struct Fault(String);

impl Part<'_> {
    /// Gives up the work. `problem` completes a sentence that starts with the part.
    #[cold]
    pub fn fail(self, problem: impl fmt::Display) -> ! {
        resume_unwind(Box::new(Fault(format!("{self} {problem}"))))
    }

    /// Does `work`, and blames this part for a panic in it. The fault of a part that it calls passes through.
    #[inline]
    pub fn call<T>(self, work: impl FnOnce() -> T) -> T {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(value) => value,
            Err(payload) if payload.is::<Fault>() => resume_unwind(payload),
            Err(payload) => self.fail(format!("panicked: {}", message_of(&*payload))),
        }
    }
}

/// Does `work`, and returns a part's fault as an error. Other panics pass through.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Fault>() {
        Ok(fault) => Error::Failed(fault.0),
        Err(other) => resume_unwind(other),
    })
}

/// Does `work` on a game, and returns any panic as an error. Games are called from too many places to guard each, so
/// a panic that no other part is blamed for names the game.
pub fn catch_in_game<T>(game: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| catch(work)?)).unwrap_or_else(|payload| {
        let message = message_of(&*payload);
        Err(Error::Failed(format!(
            "the game `{game}` panicked, or tdlab did while playing it: {message}"
        )))
    })
}

/// Does `work`, and returns any panic as an error. That is how Burn reports a lost or exhausted GPU.
pub fn catch_on_gpu<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(Error::Failed(format!(
            "the GPU failed: {}",
            message_of(&*payload)
        )))
    })
}

/// Whether an error from this module began as a panic.
pub fn tells_of_a_panic(message: &str) -> bool {
    message.contains("` panicked")
}

/// On one line, since Burn's messages take several.
fn message_of(payload: &(dyn Any + Send)) -> String {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted
        .or(payload.downcast_ref::<&str>().copied())
        .unwrap_or("it gave no message");
    message.split_whitespace().collect::<Vec<_>>().join(" ")
}
