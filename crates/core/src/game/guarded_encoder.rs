//! Checking an encoder's every answer, since the kernels would take a wrong input for another
//! weight's.

use std::sync::Arc;

use super::{Candidates, Encoder, Game, Input, Side};
use crate::error::Invalid;
use crate::fault::Part;

const MUST_APPEND: &str = "cleared or reordered its list of inputs; it must only append to it";

struct Guarded<G> {
    name: String,
    encoder: Arc<dyn Encoder<G>>,
    inputs: usize,
}

/// The same encoder, whose faults and panics are blamed on its name.
pub fn guarded<G: Game>(
    name: &str,
    encoder: Arc<dyn Encoder<G>>,
) -> Result<Arc<dyn Encoder<G>>, Invalid> {
    if encoder.is_trusted() {
        return Ok(encoder);
    }
    let inputs = Part {
        kind: "encoder",
        name,
    }
    .vet("network.inputs", || encoder.inputs())?;
    Ok(Arc::new(Guarded {
        name: name.into(),
        inputs,
        encoder,
    }))
}

impl<G> Guarded<G> {
    fn part(&self) -> Part<'_> {
        Part {
            kind: "encoder",
            name: &self.name,
        }
    }

    fn check(&self, inputs: &[Input]) {
        for &Input { index, value } in inputs {
            if index as usize >= self.inputs {
                self.part().fail(format!(
                    "gave the index {index}, but it has only {} inputs",
                    self.inputs
                ));
            }
            if !value.is_finite() {
                self.part()
                    .fail(format!("gave the value {value} for input {index}"));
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

    /// The encoder's list starts with a marker, whose loss shows that it was cleared.
    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>) {
        let marker = Input {
            index: u32::MAX,
            value: 0.0,
        };
        let mut own = vec![marker];
        self.part()
            .call(|| self.encoder.encode(game, state, &mut own));
        if own.first() != Some(&marker) {
            self.part().fail(MUST_APPEND);
        }
        self.check(&own[1..]);
        out.extend_from_slice(&own[1..]);
    }

    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        let (decisions, candidates) = (out.shared.len(), out.kinds.len());
        self.part()
            .call(|| self.encoder.encode_moves(game, state, moves, out));
        if out.shared.len() != decisions + 1
            || out.of(decisions) != (candidates..candidates + moves.len())
        {
            self.part().fail(format!(
                "must add one decision, with a candidate for each of its {} moves",
                moves.len()
            ));
        }
        if !out.shared.grows_from(decisions) || !out.changes.grows_from(candidates) {
            self.part().fail(MUST_APPEND);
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
