//! Valuing a position under weights other than the network's.

use tdlab_core::game::{Candidate, Candidates, Input, Side};
use tdlab_net::{Head, Network, Outputs, Pass, Vector};

/// A position's inputs, and whose prospects the network predicts from them.
#[derive(Clone, Copy)]
pub struct EncodedPosition<'a> {
    pub inputs: &'a [Input],
    pub viewpoint: Side,
}

pub struct Valuer {
    head: Head,
    pass: Box<dyn Pass>,
    candidates: Candidates,
    outputs: Vec<Outputs>,
    /// A pass needs weights whose common factor is 1.
    normalised: Option<Vector>,
}

impl Valuer {
    pub fn new(network: &Network) -> Self {
        Self {
            head: network.architecture.shape.head,
            pass: network.pass.fork(),
            candidates: Candidates::default(),
            outputs: Vec::new(),
            normalised: None,
        }
    }

    /// `First`'s outputs.
    pub fn value<'a>(&'a mut self, position: EncodedPosition, mut weights: &'a Vector) -> Outputs {
        if !weights.is_normalised() {
            let copy = self.normalised.get_or_insert_with(|| weights.zeros_like());
            copy.copy_from(weights);
            weights = copy;
        }
        let candidates = &mut self.candidates;
        candidates.clear();
        candidates.begin_decision(|inputs| inputs.extend_from_slice(position.inputs));
        candidates.push(Candidate::Open(position.viewpoint), |_| ());
        self.pass.evaluate(weights, candidates, &mut self.outputs);
        self.head.reorient(self.outputs[0], position.viewpoint)
    }
}
