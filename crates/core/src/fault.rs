//! Naming the part that went wrong: a game, a model, a rule or any other that a lab can bring.
//!
//! Parts are called from the innermost loops, through functions that return no `Result`. A fault
//! therefore unwinds the stack. [`Part::call`] puts the part's name on it, and [`catch`] is the one
//! place where it becomes an [`Error`].

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::error::Invalid;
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

#[cold]
fn raise(sentence: String) -> ! {
    resume_unwind(Box::new(Fault(sentence)))
}

/// Gives up the work with this error, where no `Result` can be returned.
pub fn or_raise<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| raise(error.to_string()))
}

impl<'a> Part<'a> {
    pub fn new(kind: &'static str, name: &'a str) -> Self {
        Self { kind, name }
    }

    /// Gives up the work. `problem` completes a sentence that starts with the part.
    #[cold]
    pub fn fail(self, problem: impl fmt::Display) -> ! {
        raise(format!("{self} {problem}"))
    }

    /// Does `work`, and blames this part for a panic in it.
    #[inline]
    pub fn call<T>(self, work: impl FnOnce() -> T) -> T {
        blaming(|message| format!("{self} panicked: {message}"), work)
    }

    /// The same before any training, where a fault is a reason to refuse the setting `key`.
    pub fn vet<T>(self, key: &str, work: impl FnOnce() -> T) -> Result<T, Invalid> {
        catch(|| Ok(self.call(work))).map_err(Invalid::unusable(key))
    }

    /// [`Part::vet`] for a part's own `check` of its settings.
    pub fn vet_settings(
        self,
        key: &str,
        check: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), Invalid> {
        self.vet(key, || {
            if let Err(problem) = check() {
                self.fail(format!("refuses its settings: {problem}"));
            }
        })
    }
}

/// Does `work`, and makes a fault of a panic in it. The fault of a part that it calls passes
/// through.
#[inline]
fn blaming<T>(sentence: impl FnOnce(String) -> String, work: impl FnOnce() -> T) -> T {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(value) => value,
        Err(payload) if payload.is::<Fault>() => resume_unwind(payload),
        Err(payload) => raise(sentence(message_of(&*payload))),
    }
}

/// Does `work`, and returns a part's fault as its error. A panic that nothing is blamed for passes
/// through.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(payload) => match payload.downcast::<Fault>() {
            Ok(fault) => Err(Error::Failed(fault.0)),
            Err(panic) => resume_unwind(panic),
        },
    }
}

/// [`catch`], with any other panic an error too. `sentence` makes that from the panic's message.
pub fn catch_all<T>(
    sentence: impl FnOnce(String) -> String,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    catch(|| blaming(sentence, work))
}

/// [`catch_all`] for work on a game. Games are called from too many places to guard each, so the
/// game is blamed for any panic that no other part is.
pub fn catch_in_game<T>(game: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let sentence =
        |message| format!("the game `{game}` panicked, or tdlab did while playing it: {message}");
    catch_all(sentence, work)
}

/// [`catch_all`] for work on a GPU. Burn reports a lost or exhausted one by panicking.
pub fn catch_on_gpu<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_all(|message| format!("the GPU failed: {message}"), work)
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
