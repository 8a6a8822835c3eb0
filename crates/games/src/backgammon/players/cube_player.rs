//! Gives a player of checkers the doubling cube.

use tdlab_core::game::{Judgement, OwnedOracle, Player, Side, first_best};
use tdlab_core::{Result, Stream, fault};

use crate::backgammon::cube::outlook::Rated;
use crate::backgammon::cube::{CubeDecision, Equities, outlook};
use crate::backgammon::rules::{Backgammon, Move, Position};

/// The scores of taking and of dropping, for a player that cannot judge a double.
const ALWAYS_TAKE: [f32; 2] = [0.0, -1.0];

/// Where the cube is in play, a network that knows about gammons also moves its checkers for the
/// cube and the score. Any other player never doubles, and always takes.
pub struct CubePlayer {
    pub checkers: Box<dyn Player<Backgammon>>,
    pub net: Option<Box<dyn OwnedOracle<Backgammon>>>,
    pub plies: u32,
}

impl CubePlayer {
    fn equities(&mut self, position: &Position) -> Option<Equities> {
        Some(CubeDecision::of(self.net.as_deref_mut()?, position, self.plies).equities())
    }

    /// Best first. `None` where the player of checkers decides.
    fn ranking(
        &mut self,
        position: &Position,
        plays: &[Move],
        wanted: Option<Move>,
    ) -> Result<Option<Vec<Rated>>> {
        let Some(net) = self.net.as_deref_mut().filter(|_| position.is_cubeful()) else {
            return Ok(None);
        };
        fault::catch(|| outlook::ranking(net, position, plays, self.plies, wanted)).map(Some)
    }
}

fn find(ranking: &[Rated], play: Move) -> &Rated {
    let found = ranking.iter().find(|rated| rated.play == play);
    found.expect("every play is ranked")
}

impl Player<Backgammon> for CubePlayer {
    fn scores(&mut self, position: &Position, moves: &[Move]) -> Result<Vec<f32>> {
        if position.is_doubled() {
            let answers = |equities: Equities| [-equities.taken, -equities.passed];
            return Ok(self.equities(position).map_or(ALWAYS_TAKE, answers).into());
        }
        let Some(mut ranking) = self.ranking(position, moves, None)? else {
            return self.checkers.scores(position, moves);
        };
        // A play that was not searched must not outscore one that was.
        for rank in 1..ranking.len() {
            let ceiling = ranking[rank - 1].equity.next_down();
            ranking[rank].equity = ranking[rank].equity.min(ceiling);
        }
        Ok(moves.iter().map(|&mv| find(&ranking, mv).equity).collect())
    }

    fn judge(
        &mut self,
        position: &Position,
        moves: &[Move],
        wanted: Option<Move>,
    ) -> Result<Vec<Judgement>> {
        if position.is_doubled() {
            let scores = self.scores(position, moves)?;
            return Ok(scores.into_iter().map(Judgement::from).collect());
        }
        let Some(ranking) = self.ranking(position, moves, wanted)? else {
            return self.checkers.judge(position, moves, wanted);
        };
        let rated = moves.iter().map(|&mv| find(&ranking, mv));
        let judgement = |rated: &Rated| Judgement {
            score: rated.equity,
            plies: Some(rated.plies),
        };
        Ok(rated.map(judgement).collect())
    }

    fn choose(
        &mut self,
        position: &Position,
        moves: &[Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        if position.is_doubled() {
            return Ok(first_best(self.scores(position, moves)?));
        }
        let Some(ranking) = self.ranking(position, moves, None)? else {
            return self.checkers.choose(position, moves, stream);
        };
        let best = moves.iter().position(|&mv| mv == ranking[0].play);
        Ok(best.expect("it is one of the moves"))
    }

    fn before_chance(&mut self, position: &Position) -> Result<Option<Move>> {
        let doubles =
            position.may_double() && self.equities(position).is_some_and(Equities::should_double);
        Ok(doubles.then_some(Move::Double))
    }

    fn handicap(&self, side: Side) -> Option<Move> {
        self.checkers.handicap(side)
    }

    fn remembers(&self) -> bool {
        self.checkers.remembers()
    }

    fn review(&mut self, moves: &[Move]) {
        self.checkers.review(moves);
    }

    fn fork(&self) -> Box<dyn Player<Backgammon>> {
        Box::new(Self {
            checkers: self.checkers.fork(),
            net: self.net.as_ref().map(|net| net.fork()),
            plies: self.plies,
        })
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Game;
    use tdlab_play::load_player;

    use crate::backgammon::rules::{Backgammon, Move, Position};

    #[test]
    fn a_player_doubles_takes_and_drops_by_its_equities() {
        // The last roll wins in 19 ways of 36, in 34 and in 17.
        for (id, doubles, answer) in [
            ("AQAAiAAAAAAAAA", true, 0),
            ("AQAAQAAAAAAAAA", true, 1),
            ("AQAAEAEAAAAAAA", false, 0),
        ] {
            let mut player = load_player(&Backgammon, "champion@1").unwrap();
            let cubeless = Position::from_id(id).unwrap();
            assert!(!cubeless.may_double() && player.before_chance(&cubeless).unwrap().is_none());
            let position = cubeless.with_cube();
            let action = player.before_chance(&position).unwrap();
            assert_eq!(action.is_some(), doubles, "{id}");
            let doubled = Backgammon.after(&position, Move::Double);
            let scores = player.scores(&doubled, &[Move::Take, Move::Drop]).unwrap();
            assert_eq!(usize::from(scores[1] > scores[0]), answer, "{id}");
        }
    }
}
