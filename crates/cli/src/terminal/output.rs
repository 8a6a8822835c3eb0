//! Results go to standard output, and everything else to standard error. Neither panics when it is
//! closed.
//!
//! Text from users' files passes through here, so nothing that a terminal would obey does.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;

use serde_json::Value;
use tdlab_core::{Error, Result};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints whichever form the user asked for.
    pub fn print<T: Display>(
        self,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> T,
    ) -> Result<()> {
        let printed = if self.json {
            inert(&json().to_string(), |c| format!("\\u{:04x}", u32::from(c)))
        } else {
            inert_text(&text())
        };
        writeln!(stdout(), "{printed}").map_err(Error::writing(Path::new("standard output")))
    }

    /// For text that is shown again and again on a terminal.
    pub fn clear_screen(self) {
        if !self.json && stdout().is_terminal() {
            write!(stdout(), "\x1b[2J\x1b[H").ok();
        }
    }
}

pub fn say(message: impl Display) {
    writeln!(stderr(), "{}", inert_text(&message)).ok();
}

fn inert_text(text: &dyn Display) -> String {
    let text = text.to_string().replace("\r\n", "\n");
    inert(&text, |_| char::REPLACEMENT_CHARACTER.into())
}

/// Replaces control codes, and the marks that turn a line's direction round.
fn inert(text: &str, replacement: fn(char) -> String) -> String {
    let mut inert = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => inert.push(c),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => inert += &replacement(c),
            _ => inert.push(c),
        }
    }
    inert
}
