//! A second opinion on a decision, for replays and hints.

use tdlab_core::{Result, Stream};
use tdlab_games::backgammon::cube::Equities;
use tdlab_play::{NetPlayer, Player, judged_moves, names};

use crate::scene::Viewable;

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

    /// The move that it would make in a game.
    pub fn choose(&mut self, state: &G::State) -> Result<G::Move> {
        let mut moves = Vec::new();
        self.game.moves(state, &mut moves);
        Ok(moves[self
            .player
            .choose(state, &moves, &mut Stream::from_seed(0))?])
    }

    /// Only a network that knows about gammons can judge the cube.
    pub fn cube_equities(&mut self, state: &G::State) -> Option<Equities> {
        let net = self.net.as_mut().filter(|net| net.is_oracle())?;
        self.game.cube_equities(net, state, self.plies)
    }

    /// Every legal move, best first. `played` is searched as deeply as any.
    pub fn rank(
        &mut self,
        state: &G::State,
        played: Option<G::Move>,
    ) -> Result<Vec<Choice<G::Move>>> {
        let (moves, judged): (Vec<_>, Vec<_>) =
            judged_moves(&self.game, &mut *self.player, state, played)?
                .into_iter()
                .unzip();
        // With one point at stake a score says as much, and includes the search.
        let sign = self
            .game
            .turn(state)
            .side()
            .map_or(0.0, |mover| f32::from(mover.sign()));
        let wins: Option<Vec<f32>> = self.net.as_mut().map(|net| match G::MAX_POINTS {
            1 => judged
                .iter()
                .map(|own| (0.5 + sign * own.score / 2.0).clamp(0.0, 1.0))
                .collect(),
            _ => net
                .estimates(state, &moves)
                .iter()
                .map(|estimate| estimate.win.clamp(0.0, 1.0))
                .collect(),
        });
        let choice = |(at, &mv): (usize, _)| Choice {
            mv,
            text: self.game.write_move(state, mv),
            score: judged[at].score,
            is_shallow: judged[at].plies < judged[0].plies,
            win: wins.as_ref().map(|wins| wins[at]),
        };
        Ok(moves.iter().enumerate().map(choice).collect())
    }
}
