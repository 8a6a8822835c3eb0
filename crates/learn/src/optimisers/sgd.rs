//! `sgd`: the step size times the gradient, as in TD-Gammon.

use serde::{Deserialize, Serialize};

use crate::{Optimiser, Update, Vector};

#[derive(Default, Serialize, Deserialize)]
pub struct Sgd;

impl Optimiser for Sgd {
    type State = ();
    const IS_PLAIN: bool = true;

    fn direction(&self, _: &Update, _gradient: &mut Vector, _: &mut ()) {}
}
