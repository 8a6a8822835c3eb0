//! Encoders that a lab adds to those that a game has of its own.

use std::any::Any;
use std::sync::Arc;

use super::{Encoder, Playable};
use crate::registry::Kind;

#[derive(Clone)]
pub struct AddedEncoder {
    pub game: &'static str,
    pub name: &'static str,
    /// An `Arc<dyn Encoder<G>>` for that game.
    encoder: Arc<dyn Any + Send + Sync>,
}

impl AddedEncoder {
    pub fn new<G: Playable>(name: &'static str, encoder: Arc<dyn Encoder<G>>) -> Self {
        Self {
            game: G::NAME,
            name,
            encoder: Arc::new(encoder),
        }
    }
}

impl Kind for AddedEncoder {
    const NOUN: &'static str = "encoder";

    fn name(&self) -> &str {
        self.name
    }
}

/// The game's own encoders, and then the lab's.
pub fn encoders_of<G: Playable>(game: &G) -> Vec<(&'static str, Arc<dyn Encoder<G>>)> {
    let mut encoders = game.encoders();
    for added in AddedEncoder::all() {
        if let Some(encoder) = added.encoder.downcast_ref::<Arc<dyn Encoder<G>>>() {
            encoders.push((added.name, encoder.clone()));
        }
    }
    encoders
}
