//! The `[network]` table of an experiment.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tdlab_core::Options;
use tdlab_core::error::{Invalid, within};
use tdlab_core::game::{Encoder, Playable, encoders_of, guarded};

use crate::models::Mlp;
use crate::{Activation, Head};

const MAX_WIDTH: usize = 4096;
const MAX_LAYERS: usize = 8;

/// The network to train. The default is TD-Gammon's: 198 → 80 → 1, all sigmoid.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkConfig {
    /// The widths of the hidden layers. In a file, one layer is a bare number. With none, an `mlp`
    /// is linear.
    #[serde(serialize_with = "write_widths", deserialize_with = "read_widths")]
    pub hidden: Vec<usize>,
    /// The hidden units' activation.
    pub activation: Activation,
    /// The name of one of the game's [`Playable::encoders`], or of one that a `Lab` has added.
    pub inputs: String,
    /// What the network predicts.
    pub outputs: Head,
    /// The name of a [`Model`](crate::Model): `mlp`, `residual`, or one that a `Lab` has added.
    #[serde(default = "usual_model")]
    pub model: String,
    /// That model's own settings.
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
}

/// Files of the first release name no model.
fn usual_model() -> String {
    Mlp::NAME.into()
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self {
            hidden: vec![80],
            activation: Activation::Sigmoid,
            inputs: "tesauro".into(),
            outputs: Head::Win,
            model: usual_model(),
            options: Options::default(),
        }
    }
}

impl NetworkConfig {
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Invalid> {
        if self.hidden.len() > MAX_LAYERS {
            let problem = format!("may list up to {MAX_LAYERS} layers");
            return Err(Invalid::new("network.hidden", problem));
        }
        for &width in &self.hidden {
            within("network.hidden", width, 1..=MAX_WIDTH)?;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn encoder<G: Playable>(&self, game: &G) -> Result<Arc<dyn Encoder<G>>, Invalid> {
        let mut names = Vec::new();
        for (name, encoder) in encoders_of(game) {
            if name == self.inputs {
                return guarded(name, encoder);
            }
            names.push(name);
        }
        let names = names.join(", ");
        let problem = format!("is `{}`, but {} has: {names}", self.inputs, G::NAME);
        Err(Invalid::new("network.inputs", problem))
    }

    #[doc(hidden)]
    pub fn has_usual_model(&self) -> bool {
        self.model == Mlp::NAME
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
        Err(_) => Err(de::Error::custom(format!(
            "expected a width from 1 to {MAX_WIDTH}, or a list of widths"
        ))),
    }
}
