//! Checking an encoder's every answer, since the kernels would take a wrong input for another weight's.

use std::sync::Arc;

use super::{Candidates, Encoder, Game, Input, Side};
use crate::fault::Part;

struct Guarded<G> {
    name: String,
    encoder: Arc<dyn Encoder<G>>,
    inputs: usize,
}

/// The same encoder, whose faults and panics are blamed on its name.
pub(crate) fn guarded<G: Game>(name: &str, encoder: Arc<dyn Encoder<G>>) -> Arc<dyn Encoder<G>> {
    if encoder.is_trusted() {
        return encoder;
    }
    Arc::new(Guarded { name: name.into(), inputs: encoder.inputs(), encoder })
}

impl<G> Guarded<G> {
    fn part(&self) -> Part<'_> {
        Part { kind: "encoder", name: &self.name }
    }

    fn check(&self, inputs: &[Input]) {
        for &Input { index, value } in inputs {
            if index as usize >= self.inputs {
                self.part().fail(format!("gave the index {index}, but it has only {} inputs", self.inputs));
            }
            if !value.is_finite() {
                self.part().fail(format!("gave the value {value} for input {index}"));
            }
        }
    }
}

impl<G: Game> Encoder<G> for Guarded<G> {
    fn inputs(&self) -> usize {
        self.inputs
    }

    fn viewpoint(&self, game: &G, state: &G::State) -> Side {
        self.part().call(|| self.encoder.viewpoint(game, state))
    }

    /// The encoder gets a list of its own, so that it can do no harm by clearing it.
    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>) {
        let mut own = Vec::new();
        self.part().call(|| self.encoder.encode(game, state, &mut own));
        self.check(&own);
        out.append(&mut own);
    }

    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        let (decisions, candidates) = (out.shared.len(), out.kinds.len());
        self.part().call(|| self.encoder.encode_moves(game, state, moves, out));
        if out.shared.len() != decisions + 1 || out.of(decisions) != (candidates..candidates + moves.len()) {
            self.part().fail(format!(
                "must add one decision, with a candidate for each of its {} moves",
                moves.len()
            ));
        }
        if !out.shared.grows_from(decisions) || !out.changes.grows_from(candidates) {
            self.part().fail("removed inputs from its list; it must only append to it");
        }
        self.check(out.shared.row(decisions));
        for changes in out.changes.slice(out.of(decisions)).iter() {
            self.check(changes);
        }
    }

    fn is_trusted(&self) -> bool {
        true
    }
}
