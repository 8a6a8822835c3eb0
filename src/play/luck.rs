//! How much a roll helped, so that a match can subtract it.

use super::NetPlayer;
use crate::game::{Game, Turn};
use crate::net::Estimate;

/// Measures luck with one frozen network.
#[derive(Clone)]
pub(super) struct LuckMeter<G: Game> {
    game: G,
    judge: NetPlayer<G>,
    chances: Vec<(G::Move, u32)>,
    moves: Vec<G::Move>,
}

impl<G: Game> LuckMeter<G> {
    pub fn new(game: &G, judge: &NetPlayer<G>) -> Self {
        Self { game: game.clone(), judge: judge.clone(), chances: Vec::new(), moves: Vec::new() }
    }

    /// `First`'s luck in an event, in wins and in points: the value of the judge's best play after it, less the
    /// weighted mean of that value over all events. Its mean is zero however poor the judge is, since the play
    /// really made has no part in it. Decisions have no luck.
    pub fn luck(&mut self, state: &G::State, happened: G::Move) -> [f64; 2] {
        if !matches!(self.game.turn(state), Turn::Chance(_)) {
            return [0.0; 2];
        }
        self.game.chances(state, &mut self.chances);
        let total: f64 = self.chances.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let mut luck = [0.0; 2];
        for &(event, weight) in &self.chances {
            let next = self.game.after(state, event);
            let Estimate { win, points } = match self.game.turn(&next) {
                Turn::Decide(_) => {
                    self.game.moves(&next, &mut self.moves);
                    self.judge.best_estimate(&next, &self.moves)
                }
                Turn::Over(points) => Estimate::of_result(points),
                // Any fixed value keeps the mean at zero.
                Turn::Chance(_) => Estimate::of_result(0),
            };
            let surprise = f64::from(u8::from(event == happened)) - f64::from(weight) / total;
            luck[0] += surprise * f64::from(win);
            luck[1] += surprise * f64::from(points);
        }
        luck
    }
}
