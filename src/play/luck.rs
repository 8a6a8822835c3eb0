//! How much a roll helped, so that matches and learners can subtract it.

use crate::game::{Encoder, Game, Turn};
use crate::net::{Appraisal, Head, Outputs};

/// How much chance has added to one side's prospects.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Luck {
    pub wins: f64,
    pub points: f64,
}

#[derive(Clone)]
pub(crate) struct LuckMeter<G: Game> {
    appraisal: Appraisal,
    chances: Vec<(G::Move, u32)>,
    moves: Vec<G::Move>,
}

impl<G: Game> LuckMeter<G> {
    pub fn new(head: Head) -> Self {
        Self { appraisal: Appraisal::new(head), chances: Vec::new(), moves: Vec::new() }
    }

    /// `First`'s luck in an event: the outputs after the play that `choose` finds best, less their weighted mean over
    /// all events. Its mean is zero however poor the network is, since the play really made has no part in it.
    pub fn luck(
        &mut self,
        game: &G,
        encoder: &dyn Encoder<G>,
        choose: impl FnOnce(&mut Appraisal),
        state: &G::State,
        happened: G::Move,
    ) -> Outputs {
        let Self { appraisal, chances, moves } = self;
        game.chances(state, chances);
        if chances.iter().all(|&(event, _)| event != happened) {
            return Outputs::default();
        }
        appraisal.clear();
        for next in chances.iter().map(|&(event, _)| game.after(state, event)) {
            if let Turn::Decide(_) = game.turn(&next) {
                game.moves(&next, moves);
                appraisal.add(game, encoder, &next, moves, None);
            }
        }
        choose(appraisal);

        let total: u32 = chances.iter().map(|&(_, weight)| weight).sum();
        let (mut luck, mut decisions) = (Outputs::default(), 0..);
        for &(event, weight) in &*chances {
            let value = match game.turn(&game.after(state, event)) {
                Turn::Decide(_) => {
                    decisions.next().map(|at| appraisal.value(at, appraisal.best(at))).unwrap_or_default()
                }
                // If another event follows, any fixed value keeps the mean at zero.
                turn => appraisal.head.targets(turn.result().unwrap_or(0)),
            };
            let surprise = f32::from(u8::from(event == happened)) - weight as f32 / total as f32;
            luck = std::array::from_fn(|k| luck[k] + surprise * value[k]);
        }
        luck
    }
}
