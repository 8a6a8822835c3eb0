//! Self-play in which the weights stand still, and a function is shown each ply.

use std::ops::ControlFlow;

use tdlab_core::Stream;
use tdlab_net::{Evaluator, Network};

use super::lock_step::SelfPlay;
use super::main_loop::{Student, play_and_learn};
use super::ply::Ply;

pub struct Watcher<'a, F> {
    pub network: Evaluator<'a>,
    /// It returns whether the games are to go on.
    pub see: F,
}

impl<F: FnMut(&Ply, &mut Evaluator) -> bool> Student for Watcher<'_, F> {
    #[inline]
    fn network(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.network.weights, self.network.pass)
    }

    #[inline]
    fn learn_from(&mut self, ply: &mut Ply) -> ControlFlow<()> {
        if (self.see)(ply, &mut self.network) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

/// Plays a game with these dice, for as long as `see` returns true.
pub fn watch_one_game(
    games: &mut dyn SelfPlay,
    network: &mut Network,
    dice: Stream,
    exploration: f64,
    see: &mut dyn FnMut(&Ply, &mut Evaluator) -> bool,
) {
    games.begin(&mut std::iter::once(dice), exploration, None);
    let network = network.evaluator();
    play_and_learn(games, &mut Watcher { network, see }, &mut Ply::default());
}
