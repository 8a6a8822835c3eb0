//! A second opinion on a decision, for replays and hints.

use crate::Result;
use crate::game::Playable;
use crate::play::{NetPlayer, Player, names, ranked_moves};

/// One legal move, as an advisor sees it.
#[derive(Clone, PartialEq, Debug)]
pub struct Choice<M> {
    pub mv: M,
    pub text: String,
    /// For the side that moves.
    pub score: f32,
    /// The probability that `First` wins after it; only a network knows.
    pub win: Option<f32>,
}

pub struct Advisor<G: Playable> {
    game: G,
    player: Box<dyn Player<G>>,
    net: Option<NetPlayer<G>>,
}

impl<G: Playable> Advisor<G> {
    pub fn named(game: &G, name: &str) -> Result<Self> {
        let (player, net) = names::load(game, name)?;
        Ok(Self { game: game.clone(), player, net })
    }

    /// Every legal move, best first.
    pub fn rank(&mut self, state: &G::State) -> Result<Vec<Choice<G::Move>>> {
        let (moves, scores): (Vec<_>, Vec<_>) =
            ranked_moves(&self.game, &mut *self.player, state)?.into_iter().unzip();
        let estimates = self.net.as_mut().map(|net| net.estimates(state, &moves));
        let choice = |(at, &mv): (usize, _)| Choice {
            mv,
            text: self.game.write_move(state, mv),
            score: scores[at],
            win: estimates.as_ref().map(|estimates| estimates[at].win),
        };
        Ok(moves.iter().enumerate().map(choice).collect())
    }
}
