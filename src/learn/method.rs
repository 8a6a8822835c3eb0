//! `learner.method`: the name of a learning rule.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Which [`Rule`](super::Rule) learns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Method {
    /// The backward view: an eligibility trace for every weight, and an update at every ply.
    Traces,
    /// The forward view: after the game, each position moves towards its λ-return.
    LambdaReturn,
    /// Any other. [`Method::named`] makes it.
    Other(RuleName),
}

/// The name in a [`Method::Other`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RuleName(&'static str);

impl Method {
    /// The rule of this name: `traces`, `lambda-return`, `true-online`, `tdc`, or one that a [`Lab`](crate::Lab) has
    /// added. An unknown name is refused when training starts.
    pub fn named(name: &str) -> Self {
        let usual = [Self::Traces, Self::LambdaReturn].into_iter().find(|method| method.name() == name);
        usual.unwrap_or_else(|| Self::Other(RuleName(kept_for_ever(name))))
    }

    /// As an experiment file writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::LambdaReturn => "lambda-return",
            Self::Other(RuleName(name)) => name,
        }
    }
}

/// One lasting copy of each name, which lets a [`Method`] be `Copy`.
fn kept_for_ever(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = names.get(name).copied().unwrap_or_else(|| String::leak(name.into()));
    names.insert(kept);
    kept
}

impl Serialize for Method {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Method {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::named(&String::deserialize(deserializer)?))
    }
}
