//! Gives a player of checkers the doubling cube.

use tdlab_core::game::cube::{Equities, RankedMove};
use tdlab_core::game::{Playable, Side, cube};
use tdlab_core::{Result, Stream, fault};
use tdlab_net::first_best;

use super::{Judgement, NetPlayer, Player};

/// Where the cube is in play, a network that knows about gammons also moves its checkers for the cube and the score. Any
/// other player never doubles, and always takes.
pub(super) struct CubePlayer<G: Playable> {
    game: G,
    checkers: Box<dyn Player<G>>,
    net: Option<NetPlayer<G>>,
    plies: u32,
}

impl<G: Playable> CubePlayer<G> {
    pub fn new(
        game: &G,
        checkers: Box<dyn Player<G>>,
        net: Option<NetPlayer<G>>,
        plies: u32,
    ) -> Self {
        Self {
            game: game.clone(),
            checkers,
            net: net.filter(|net| net.knows_gammons()),
            plies,
        }
    }

    fn equities(&mut self, state: &G::State) -> Option<Equities> {
        Equities::of(&self.game, self.net.as_mut()?, state, self.plies)
    }

    /// `None` where the player of checkers decides.
    fn ranking(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        wanted: Option<G::Move>,
    ) -> Result<Option<Vec<RankedMove<G::Move>>>> {
        let Some(net) = self.net.as_mut().filter(|_| G::HAS_CUBE) else {
            return Ok(None);
        };
        fault::catch(|| {
            self.game
                .cubeful_ranking(net, state, moves, self.plies, wanted)
        })?
        .transpose()
    }
}

fn find<M: Copy + Eq>(ranking: &[RankedMove<M>], mv: M) -> RankedMove<M> {
    *ranking
        .iter()
        .find(|ranked| ranked.mv == mv)
        .expect("every move is ranked")
}

impl<G: Playable> Player<G> for CubePlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        if cube::is_answer(&self.game, state) {
            return Ok(self
                .equities(state)
                .map_or(cube::ALWAYS_TAKE, Equities::answers)
                .into());
        }
        let Some(mut ranking) = self.ranking(state, moves, None)? else {
            return self.checkers.scores(state, moves);
        };
        // A move that was not searched must not outscore one that was.
        for rank in 1..ranking.len() {
            ranking[rank].equity = ranking[rank]
                .equity
                .min(ranking[rank - 1].equity.next_down());
        }
        Ok(moves.iter().map(|&mv| find(&ranking, mv).equity).collect())
    }

    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        if cube::is_answer(&self.game, state) {
            return Ok(self
                .scores(state, moves)?
                .into_iter()
                .map(Judgement::from)
                .collect());
        }
        let Some(ranking) = self.ranking(state, moves, wanted)? else {
            return self.checkers.judge(state, moves, wanted);
        };
        let ranked = moves.iter().map(|&mv| find(&ranking, mv));
        Ok(ranked
            .map(|ranked| Judgement {
                score: ranked.equity,
                plies: Some(ranked.plies),
            })
            .collect())
    }

    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        if cube::is_answer(&self.game, state) {
            return Ok(first_best(self.scores(state, moves)?));
        }
        match self.ranking(state, moves, None)? {
            Some(ranking) => Ok(moves
                .iter()
                .position(|&mv| mv == ranking[0].mv)
                .expect("it is one of the moves")),
            None => self.checkers.choose(state, moves, stream),
        }
    }

    fn doubles(&mut self, state: &G::State) -> Result<bool> {
        Ok(self.equities(state).is_some_and(Equities::should_double))
    }

    fn handicap(&self, side: Side) -> Option<G::Move> {
        self.checkers.handicap(side)
    }

    fn remembers(&self) -> bool {
        self.checkers.remembers()
    }

    fn review(&mut self, moves: &[G::Move]) {
        self.checkers.review(moves);
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(Self::new(
            &self.game,
            self.checkers.fork(),
            self.net.clone(),
            self.plies,
        ))
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Game;
    use tdlab_games::backgammon::{Backgammon, Move, Position};

    use crate::load_player;

    #[test]
    fn a_player_doubles_takes_and_drops_by_its_equities() {
        // The last roll wins in 19 ways of 36, in 34 and in 17.
        for (id, doubles, answer) in [
            ("AQAAiAAAAAAAAA", true, 0),
            ("AQAAQAAAAAAAAA", true, 1),
            ("AQAAEAEAAAAAAA", false, 0),
        ] {
            let mut player = load_player(&Backgammon, "champion@1").unwrap();
            let position = Position::from_id(id).unwrap();
            assert_eq!(player.doubles(&position).unwrap(), doubles, "{id}");
            let scores = player
                .scores(
                    &Backgammon.after(&position, Move::Double),
                    &[Move::Take, Move::Drop],
                )
                .unwrap();
            assert_eq!(usize::from(scores[1] > scores[0]), answer, "{id}");
        }
    }
}
