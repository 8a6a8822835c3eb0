//! The `[network]` table of an experiment.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Head, Shape};
use crate::error::{Invalid, within};
use crate::game::{Encoder, Playable};

const MAX_WIDTH: usize = 4096;
const MAX_LAYERS: usize = 8;

/// What the hidden units compute from their weighted sums.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// `max(x, 0)`.
    Relu,
}

/// The network to train. The default is TD-Gammon's: 198 → 80 → 1, all sigmoid.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NetworkConfig {
    /// The widths of the hidden layers. In a file, one layer is a bare number.
    #[serde(serialize_with = "write_widths", deserialize_with = "read_widths")]
    pub hidden: Vec<usize>,
    /// The hidden units' activation.
    pub activation: Activation,
    /// The name of one of the game's [`Playable::encoders`].
    pub inputs: String,
    /// What the network predicts.
    pub outputs: Head,
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self {
            hidden: vec![80],
            activation: Activation::Sigmoid,
            inputs: "tesauro".into(),
            outputs: Head::Win,
        }
    }
}

impl NetworkConfig {
    pub(crate) fn check(&self) -> Result<(), Invalid> {
        if !(1..=MAX_LAYERS).contains(&self.hidden.len()) {
            return Err(Invalid::new("network.hidden", format!("must list 1 to {MAX_LAYERS} layers")));
        }
        self.hidden.iter().try_for_each(|&width| within("network.hidden", width, 1..=MAX_WIDTH))
    }

    pub(crate) fn encoder<G: Playable>(&self, game: &G) -> Result<Arc<dyn Encoder<G>>, Invalid> {
        let encoders = game.encoders();
        let names = encoders.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let found = encoders.into_iter().find(|(name, _)| *name == self.inputs);
        found.map(|(_, encoder)| encoder).ok_or_else(|| {
            Invalid::new("network.inputs", format!("is `{}`, but {} has: {names}", self.inputs, G::NAME))
        })
    }

    pub(crate) fn shape(&self, inputs: usize) -> Shape {
        Shape { inputs, hidden: self.hidden.clone(), activation: self.activation, head: self.outputs }
    }
}

fn write_widths<S: Serializer>(widths: &[usize], serializer: S) -> Result<S::Ok, S::Error> {
    match widths {
        [width] => width.serialize(serializer),
        _ => widths.serialize(serializer),
    }
}

fn read_widths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<usize>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Widths {
        One(usize),
        Several(Vec<usize>),
    }
    match Widths::deserialize(deserializer) {
        Ok(Widths::One(width)) => Ok(vec![width]),
        Ok(Widths::Several(widths)) => Ok(widths),
        Err(_) => {
            Err(de::Error::custom(format!("expected a width from 1 to {MAX_WIDTH}, or a list of widths")))
        }
    }
}
