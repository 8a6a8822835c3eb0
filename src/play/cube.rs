//! Gives a player of checkers the doubling cube.

use super::{Judgement, NetPlayer, Player};
use crate::game::cube::{self, Equities};
use crate::game::{Playable, Side};
use crate::net::Head;
use crate::net::first_best;
use crate::{Result, Stream};

/// Without a network that knows about gammons, it never doubles and always takes. In a game with no cube it is
/// never asked.
pub(super) struct CubePlayer<G: Playable> {
    game: G,
    checkers: Box<dyn Player<G>>,
    net: Option<NetPlayer<G>>,
    plies: u32,
}

impl<G: Playable> CubePlayer<G> {
    pub fn new(game: &G, checkers: Box<dyn Player<G>>, net: Option<NetPlayer<G>>, plies: u32) -> Self {
        Self { game: game.clone(), checkers, net: net.filter(|net| net.head() == Head::Points), plies }
    }

    fn equities(&mut self, state: &G::State) -> Option<Equities> {
        Equities::of(&self.game, self.net.as_mut()?, state, self.plies)
    }
}

impl<G: Playable> Player<G> for CubePlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        if !cube::is_answer(&self.game, state) {
            return self.checkers.scores(state, moves);
        }
        Ok(self.equities(state).map_or(cube::ALWAYS_TAKE, Equities::answers).into())
    }

    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        if !cube::is_answer(&self.game, state) {
            return self.checkers.judge(state, moves, wanted);
        }
        Ok(self.scores(state, moves)?.into_iter().map(Judgement::from).collect())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], stream: &mut Stream) -> Result<usize> {
        if cube::is_answer(&self.game, state) {
            Ok(first_best(self.scores(state, moves)?))
        } else {
            self.checkers.choose(state, moves, stream)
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
        Box::new(Self::new(&self.game, self.checkers.fork(), self.net.clone(), self.plies))
    }
}

#[cfg(test)]
mod tests {
    use crate::game::Game;
    use crate::game::backgammon::cube::{Owner, equities};
    use crate::game::backgammon::{Backgammon, Move, Position};
    use crate::play::{load_net, load_player};

    /// The mean of what the doubler's and the taker's decisions give away, by GNU Backgammon's 2-ply equities.
    fn mean_loss(plies: u32) -> f32 {
        let mut net = load_net(&Backgammon, "champion").unwrap();
        let loss = |row: &str| {
            let fields: Vec<&str> = row.split('\t').collect();
            let [no_double, take, pass] = [2, 3, 4].map(|field| fields[field].parse::<f32>().unwrap());
            let ours = equities(&mut net, &Position::from_id(fields[0]).unwrap(), Owner::Nobody, plies);
            let doubled = take.min(pass);
            let doublers = no_double.max(doubled) - if ours.doubles() { doubled } else { no_double };
            doublers + (if ours.takes() { take } else { pass }) - doubled
        };
        include_str!("../../tests/data/cube.tsv").lines().skip(1).map(loss).sum::<f32>() / 800.0
    }

    #[test]
    fn the_champions_cube_decisions_are_close_to_gnubgs() {
        let losses = [0, 1].map(mean_loss);
        assert!(losses[0] < 0.008 && losses[1] < 0.005, "{losses:?}");
    }

    #[test]
    fn a_last_roll_is_doubled_and_taken_by_its_exact_odds() {
        // Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent wins.
        let mut net = load_net(&Backgammon, "champion").unwrap();
        let position = Position::from_id("AQAAiAAAAAAAAA").unwrap();
        let ours = equities(&mut net, &position, Owner::Nobody, 2);
        assert!(
            (ours.no_double - 2.0 / 36.0).abs() < 1e-5 && (ours.double_take - 4.0 / 36.0).abs() < 1e-5,
            "{ours:?}"
        );
        assert!(ours.doubles() && ours.takes());
    }

    #[test]
    fn a_player_doubles_takes_and_drops_by_its_equities() {
        // The last roll wins in 19 ways of 36, in 34 and in 17.
        for (id, doubles, answer) in
            [("AQAAiAAAAAAAAA", true, 0), ("AQAAQAAAAAAAAA", true, 1), ("AQAAEAEAAAAAAA", false, 0)]
        {
            let mut player = load_player(&Backgammon, "champion@1").unwrap();
            let position = Position::from_id(id).unwrap();
            assert_eq!(player.doubles(&position).unwrap(), doubles, "{id}");
            let scores =
                player.scores(&Backgammon.after(&position, Move::Double), &[Move::Take, Move::Drop]).unwrap();
            assert_eq!(usize::from(scores[1] > scores[0]), answer, "{id}");
        }
    }
}
