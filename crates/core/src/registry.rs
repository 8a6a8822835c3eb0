//! The parts that a lab has added to the built-in ones, such as games, models and rules.
//!
//! A lab fills one [`Registry`] and installs it for the whole process. Files name their parts, and
//! the functions that read those files take nothing but a path.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

use crate::error::Invalid;

static INSTALLED: RwLock<Option<Registry>> = RwLock::new(None);

#[derive(Clone, Default)]
pub struct Registry {
    /// Of any [`Kind`]. Their types belong to the crates above this one.
    parts: Vec<Arc<dyn Any + Send + Sync>>,
    pub build: Build,
}

/// Which program this is, for the provenance of runs.
#[derive(Clone, Default)]
pub struct Build {
    /// The commit of tdlab.
    pub commit: &'static str,
    /// A fingerprint of the program's file, if it has parts of its own.
    pub lab: Option<String>,
}

impl Registry {
    pub fn installed() -> Self {
        let installed = INSTALLED.read().unwrap_or_else(PoisonError::into_inner);
        installed.clone().unwrap_or_default()
    }

    /// Takes the place of any other.
    pub fn install(&self) {
        *INSTALLED.write().unwrap_or_else(PoisonError::into_inner) = Some(self.clone());
    }

    pub fn add(&mut self, part: impl Kind) {
        self.parts.push(Arc::new(part));
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn added<K: Kind>(&self) -> Vec<K> {
        let of_this_kind = self.parts.iter().filter_map(|part| part.downcast_ref());
        of_this_kind.cloned().collect()
    }

    /// The built-in parts of a kind, and then the added ones.
    pub fn all<K: Kind>(&self) -> Vec<K> {
        [K::built_in(), self.added()].concat()
    }
}

/// A part under the name that files know it by. The functions look in the installed registry.
pub trait Kind: Clone + Send + Sync + 'static {
    /// What messages call such a part, such as "model".
    const NOUN: &'static str;

    fn name(&self) -> &str;

    /// Those that every program has.
    fn built_in() -> Vec<Self> {
        Vec::new()
    }

    fn added() -> Vec<Self> {
        Registry::installed().added()
    }

    fn all() -> Vec<Self> {
        Registry::installed().all()
    }

    fn is_added(name: &str) -> bool {
        Self::added().iter().any(|part| part.name() == name)
    }

    /// The part that the setting `key` names.
    fn find(key: &str, name: &str) -> Result<Self, Invalid> {
        if let Some(part) = Self::all().into_iter().find(|part| part.name() == name) {
            return Ok(part);
        }
        let (noun, names) = (Self::NOUN, Self::names());
        let problem = format!("is `{name}`, an unknown {noun}; this program has: {names}");
        Err(Invalid::new(key, problem))
    }

    /// As a list in a sentence.
    fn names() -> String {
        let all = Self::all();
        all.iter().map(Self::name).collect::<Vec<_>>().join(", ")
    }
}
