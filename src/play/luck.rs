//! How much a roll helped, so that matches and learners can subtract it.

use super::Appraisal;
use crate::game::{Candidate, Encoder, Game, Side, Turn};
use crate::net::{Evaluator, Head, Outputs};

#[derive(Clone)]
pub(crate) struct LuckMeter<G: Game> {
    appraisal: Appraisal,
    chances: Vec<(G::Move, u32)>,
    moves: Vec<G::Move>,
    /// Who decides after each event.
    movers: Vec<Side>,
}

impl<G: Game> LuckMeter<G> {
    pub fn new(head: Head) -> Self {
        Self { appraisal: Appraisal::new(head), chances: Vec::new(), moves: Vec::new(), movers: Vec::new() }
    }

    /// `First`'s luck in an event: the outputs after the network's best play of it, less their weighted mean over
    /// all events. Its mean is zero however poor the network is, since the play really made has no part in it.
    pub fn luck(
        &mut self,
        (game, encoder): (&G, &dyn Encoder<G>),
        net: &mut dyn Evaluator,
        state: &G::State,
        happened: G::Move,
    ) -> Outputs {
        let Self { appraisal, chances, moves, movers } = self;
        game.chances(state, chances);
        if chances.iter().all(|&(event, _)| event != happened) {
            return Outputs::default();
        }
        appraisal.candidates.clear();
        movers.clear();
        for &(event, _) in &*chances {
            let next = game.after(state, event);
            let turn = game.turn(&next);
            if let Turn::Decide(mover) = turn {
                game.moves(&next, moves);
                encoder.encode_moves(game, &next, moves, &mut appraisal.candidates);
                movers.push(mover);
            } else {
                // If another event follows, any fixed value keeps the mean at zero.
                appraisal.candidates.begin_decision(|_| ());
                appraisal.candidates.push(Candidate::Over(turn.result().unwrap_or(0)), |_| ());
                movers.push(Side::First);
            }
        }
        appraisal.evaluate(net);

        let total: u32 = chances.iter().map(|&(_, weight)| weight).sum();
        let mut luck = Outputs::default();
        for (decision, (&(event, weight), &mover)) in chances.iter().zip(&*movers).enumerate() {
            let value = appraisal.value(appraisal.best(appraisal.candidates.of(decision), mover));
            let surprise = f32::from(u8::from(event == happened)) - weight as f32 / total as f32;
            luck = std::array::from_fn(|k| luck[k] + surprise * value[k]);
        }
        luck
    }
}
