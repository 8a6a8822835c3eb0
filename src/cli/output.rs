//! Results go to standard output, and everything else to standard error. Neither panics when it is closed.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use serde_json::Value;

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints whichever form the user asked for.
    pub fn print<T: Display>(self, json: impl FnOnce() -> Value, text: impl FnOnce() -> T) -> Result<()> {
        let written =
            if self.json { writeln!(stdout(), "{}", json()) } else { writeln!(stdout(), "{}", text()) };
        written.map_err(Error::writing(Path::new("standard output")))
    }
}

pub fn say(message: impl Display) {
    writeln!(stderr(), "{message}").ok();
}
