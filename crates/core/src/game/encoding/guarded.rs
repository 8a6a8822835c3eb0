//! Checking an encoder's every answer, since the kernels would take a wrong input for another
//! weight's.

use std::sync::Arc;

use crate::error::Invalid;
use crate::fault::Part;
use crate::game::{Candidates, Encoder, Game, Input, Side};

const MUST_APPEND: &str = "cleared or reordered its list of inputs; it must only append to it";

/// The same encoder, whose faults and panics are blamed on its name.
pub fn guarded<G: Game>(
    name: &str,
    encoder: Arc<dyn Encoder<G>>,
) -> Result<Arc<dyn Encoder<G>>, Invalid> {
    if encoder.is_trusted() {
        return Ok(encoder);
    }
    let inputs = Part::new("encoder", name).vet("network.inputs", || encoder.inputs())?;
    let name = name.into();
    let guard = Guard { name, inputs };
    Ok(Arc::new(Guarded { encoder, guard }))
}

struct Guarded<G> {
    encoder: Arc<dyn Encoder<G>>,
    guard: Guard,
}

impl<G: Game> Encoder<G> for Guarded<G> {
    fn inputs(&self) -> usize {
        self.guard.inputs
    }

    fn viewpoint(&self, game: &G, state: &G::State) -> Side {
        let part = self.guard.part();
        part.call(|| self.encoder.viewpoint(game, state))
    }

    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>) {
        let encode = |own: &mut _| self.encoder.encode(game, state, own);
        self.guard.position(&encode, out);
    }

    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        let encode = |out: &mut _| self.encoder.encode_moves(game, state, moves, out);
        self.guard.decision(&encode, moves.len(), out);
    }

    fn is_trusted(&self) -> bool {
        true
    }
}

/// The checks, which are the same for every game.
struct Guard {
    name: String,
    inputs: usize,
}

impl Guard {
    fn part(&self) -> Part<'_> {
        Part::new("encoder", &self.name)
    }

    /// The encoder's list starts with a marker, whose loss shows that it was cleared.
    fn position(&self, encode: &dyn Fn(&mut Vec<Input>), out: &mut Vec<Input>) {
        let marker = Input::new(u32::MAX as usize, 0.0);
        let mut own = vec![marker];
        self.part().call(|| encode(&mut own));
        if own.first() != Some(&marker) {
            self.part().fail(MUST_APPEND);
        }
        self.check(&own[1..]);
        out.extend_from_slice(&own[1..]);
    }

    fn decision(&self, encode: &dyn Fn(&mut Candidates), moves: usize, out: &mut Candidates) {
        let (part, decision, first) = (self.part(), out.shared.len(), out.kinds.len());
        part.call(|| encode(out));
        if out.shared.len() != decision + 1 || out.of(decision) != (first..first + moves) {
            part.fail(format!(
                "must add one decision, with a candidate for each of its {moves} moves"
            ));
        }
        if !out.shared.grows_from(decision) || !out.changes.grows_from(first) {
            part.fail(MUST_APPEND);
        }
        self.check(out.shared.row(decision));
        self.check(out.changes.slice(out.of(decision)).end_to_end());
    }

    fn check(&self, inputs: &[Input]) {
        let (part, count) = (self.part(), self.inputs);
        for &Input { index, value } in inputs {
            if index as usize >= count {
                part.fail(format!(
                    "gave the index {index}, but it has only {count} inputs"
                ));
            }
            if !value.is_finite() {
                part.fail(format!("gave the value {value} for input {index}"));
            }
        }
    }
}
