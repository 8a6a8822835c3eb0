//! The models that this program has.

use std::any::TypeId;
use std::sync::Arc;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::fault::Part;
use tdlab_core::registry::Kind;

use crate::Model;
use crate::autodiff::AnyModel;
use crate::models::{Mlp, Residual};

/// A model with its options set.
pub struct ConfiguredModel {
    pub model: Arc<dyn AnyModel>,
    /// With the defaults filled in.
    pub options: Options,
}

/// A [`Model`] under its name.
#[derive(Clone)]
pub struct ModelKind {
    pub name: &'static str,
    /// A later lab may give the name to another.
    model: TypeId,
    configure: fn(&Options, Part) -> Result<ConfiguredModel, Invalid>,
}

impl ModelKind {
    pub fn of<M: Model>(name: &'static str) -> Self {
        let configure = |options: &Options, part: Part| {
            let (model, options) = options.configure::<M>("network.options", part)?;
            let model = Arc::new(model);
            Ok(ConfiguredModel { model, options })
        };
        Self {
            name,
            model: TypeId::of::<M>(),
            configure,
        }
    }

    pub fn part(&self) -> Part<'static> {
        Part {
            kind: "model",
            name: self.name,
        }
    }

    pub fn configure(&self, options: &Options) -> Result<ConfiguredModel, Invalid> {
        (self.configure)(options, self.part())
    }
}

impl PartialEq for ModelKind {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.model) == (other.name, other.model)
    }
}

impl Kind for ModelKind {
    const NOUN: &'static str = "model";

    fn built_in() -> Vec<Self> {
        vec![Self::of::<Mlp>(Mlp::NAME), Self::of::<Residual>("residual")]
    }

    fn name(&self) -> &str {
        self.name
    }
}
