//! The parts of one kind that this program has: its games, encoders, models, rules or metrics.
//!
//! A registry belongs to the process, because a checkpoint or an experiment file names its parts, and the functions
//! that read those take nothing else.

use std::sync::{PoisonError, RwLock};

use crate::error::Invalid;

/// A part that files refer to by its name.
pub trait Named {
    fn name(&self) -> &str;
}

pub struct Registry<T> {
    /// What is there even without a [`Lab`](tdlab::Lab).
    built_in: fn() -> Vec<T>,
    added: RwLock<Vec<T>>,
}

impl<T: Named + Clone> Registry<T> {
    pub const fn new(built_in: fn() -> Vec<T>) -> Self {
        Self {
            built_in,
            added: RwLock::new(Vec::new()),
        }
    }

    pub fn built_in(&self) -> Vec<T> {
        (self.built_in)()
    }

    /// The built-in parts come first.
    pub fn all(&self) -> Vec<T> {
        let mut all = self.built_in();
        all.extend_from_slice(&self.added.read().unwrap_or_else(PoisonError::into_inner));
        all
    }

    pub fn has_added(&self, is_wanted: impl Fn(&T) -> bool) -> bool {
        self.added
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .any(is_wanted)
    }

    pub fn replace_added(&self, added: Vec<T>) {
        *self.added.write().unwrap_or_else(PoisonError::into_inner) = added;
    }

    /// The part that the setting `key` names. `kind` is what such a part is called.
    pub fn find(&self, key: &str, kind: &str, name: &str) -> Result<T, Invalid> {
        self.all()
            .into_iter()
            .find(|part| part.name() == name)
            .ok_or_else(|| {
                Invalid::new(
                    key,
                    format!(
                        "is `{name}`, an unknown {kind}; this program has: {}",
                        self.names()
                    ),
                )
            })
    }

    /// As a list in a sentence.
    pub fn names(&self) -> String {
        self.all()
            .iter()
            .map(Named::name)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
