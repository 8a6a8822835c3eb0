//! Lets a command that reads many files go on past a bad one.

use std::path::Path;

use serde_json::{Value, json};
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};

use crate::terminal::output::say;

pub struct Refusals {
    files: usize,
    refused: Vec<Value>,
}

impl Refusals {
    pub fn among(files: usize) -> Self {
        Self {
            files,
            refused: Vec::new(),
        }
    }

    /// `None` if the file was bad input. A lone file's error is simply the command's.
    pub fn note<T>(&mut self, path: &Path, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(Error::Input(problem)) if self.files > 1 => {
                say(format!("error: {problem}"));
                self.refused
                    .push(json!({ "file": path.display().to_string(), "error": problem }));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn added_to(&self, mut json: Value) -> Value {
        json["refused"] = self.refused.clone().into();
        json
    }

    /// For once the good files have been dealt with.
    pub fn verdict(&self) -> Result<()> {
        if !self.refused.is_empty() {
            refuse!("{} of the files could not be read", self.refused.len());
        }
        Ok(())
    }
}
