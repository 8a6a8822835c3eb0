//! A second opinion on a decision, for replays and hints.

use tdlab_core::{Result, Stream};
use tdlab_play::{NetPlayer, Player, judged_moves, names};

use crate::scene::{Prospects, Viewable};

/// One legal move, as an advisor sees it.
#[derive(Clone, PartialEq, Debug)]
pub struct Choice<M> {
    pub mv: M,
    pub text: String,
    /// For the side that moves.
    pub score: f32,
    /// Whether the search left it out, so that its score cannot be set beside the best one's.
    pub is_shallow: bool,
    /// The probability that `First` wins after it, with a draw as a half; only a network knows.
    pub win: Option<f32>,
}

pub struct Advisor<G: Viewable> {
    game: G,
    player: Box<dyn Player<G>>,
    net: Option<NetPlayer<G>>,
    plies: u32,
}

impl<G: Viewable> Advisor<G> {
    pub fn named(game: &G, name: &str) -> Result<Self> {
        let names::Loaded { player, net, .. } = tdlab_games::load::<G>(name)?;
        let plies = names::plies_of::<G>(name)?;
        Ok(Self {
            game: game.clone(),
            player,
            net,
            plies,
        })
    }

    /// The place among the legal moves of the one that it would make in a game.
    pub fn choose(&mut self, state: &G::State) -> Result<usize> {
        let mut moves = Vec::new();
        self.game.moves(state, &mut moves);
        self.player.choose(state, &moves, &mut Stream::from_seed(0))
    }

    /// `title` is what it is called.
    pub fn prospects(&mut self, state: &G::State, title: &str) -> Prospects {
        let net = self.net.as_mut();
        self.game.prospects(state, title, net, self.plies)
    }

    /// Every legal move, best first. `played` is searched as deeply as any.
    pub fn rank(
        &mut self,
        state: &G::State,
        played: Option<G::Move>,
    ) -> Result<Vec<Choice<G::Move>>> {
        let judged = judged_moves(&self.game, &mut *self.player, state, played)?;
        let (mut moves, mut choices) = (Vec::new(), Vec::new());
        for (mv, judgement) in &judged {
            moves.push(*mv);
            choices.push(Choice {
                mv: *mv,
                text: self.game.write_move(state, *mv),
                score: judgement.score,
                is_shallow: judgement.plies < judged[0].1.plies,
                win: None,
            });
        }
        let Some(net) = &mut self.net else {
            return Ok(choices);
        };
        if const { G::MAX_POINTS == 1 } {
            // With one point at stake a score says as much, and includes the search.
            let mover = self.game.turn(state).side();
            let sign = mover.map_or(0.0, |mover| f32::from(mover.sign()));
            for choice in &mut choices {
                choice.win = Some((0.5 + sign * choice.score / 2.0).clamp(0.0, 1.0));
            }
        } else {
            for (choice, estimate) in choices.iter_mut().zip(net.estimates(state, &moves)) {
                choice.win = Some(estimate.win.clamp(0.0, 1.0));
            }
        }
        Ok(choices)
    }
}
