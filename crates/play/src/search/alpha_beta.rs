//! Alpha-beta search with quiescence, for games without dice. Players and the TD-Leaf learner share
//! it.
//!
//! The judge scores all of a position's moves at once, which is what a network does fastest. The
//! same scores order the moves, and stand for the positions at the horizon. A side may move several
//! times running.

use tdlab_core::game::{Game, Pick, Player, Side, Turn};
use tdlab_core::{Result, Stream, stop};

use crate::players::choosing::without_stalling;

/// How much sooner wins, and later losses, are preferred for each ply.
const HASTE: f32 = 1e-4;
/// The most forcing moves followed past the horizon.
const QUIESCENCE: i32 = 8;
/// How many positions are judged past each one at the horizon, before the line under way is ended
/// and no other tried. A trained network seldom needs so many. One that finds all moves alike
/// prunes nothing, and would need millions.
const QUIESCENCE_BUDGET: u32 = 24;

/// Gives each move's expected points for the side that makes it, with no search.
pub type Judge<'a, G> =
    dyn FnMut(&<G as Game>::State, &[<G as Game>::Move]) -> Result<Vec<f32>> + 'a;

/// Where best play leads.
pub struct Line<G: Game> {
    pub points: f32,
    /// The position whose score `points` is.
    pub leaf: G::State,
}

impl<G: Game> Line<G> {
    fn ending_in(leaf: G::State, points: f32) -> Self {
        Self { points, leaf }
    }
}

/// Each move's index and score, best first.
fn best_first(scores: Vec<f32>) -> Vec<(usize, f32)> {
    // A diverged network must still get a move.
    let finite = |score: f32| if score.is_finite() { score } else { 0.0 };
    let mut order: Vec<_> = scores.into_iter().map(finite).enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order
}

pub struct AlphaBeta<'a, G: Game> {
    game: &'a G,
    judge: &'a mut Judge<'a, G>,
    /// The side whose points are counted.
    side: Side,
    budget: u32,
    /// The positions judged since the search last passed the horizon.
    spent: u32,
}

impl<'a, G: Game> AlphaBeta<'a, G> {
    pub fn new(game: &'a G, judge: &'a mut Judge<'a, G>, side: Side) -> Self {
        Self {
            game,
            judge,
            side,
            budget: QUIESCENCE_BUDGET,
            spent: 0,
        }
    }

    /// The index of `side`'s best move, and its line, looking `plies` past the move.
    pub fn best(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        plies: u32,
    ) -> Result<(usize, Line<G>)> {
        let window = [f32::NEG_INFINITY, f32::INFINITY];
        let found = self.search(state, self.side, moves, plies as i32, window)?;
        Ok(found.expect("some move is better than an infinite loss"))
    }

    /// The best of `moves` for `mover`, if any beats its own bound of the window; both bounds are
    /// `side`'s points.
    fn search(
        &mut self,
        state: &G::State,
        mover: Side,
        moves: &[G::Move],
        plies: i32,
        mut window: [f32; 2],
    ) -> Result<Option<(usize, Line<G>)>> {
        let own = usize::from(mover != self.side);
        let sign = if mover == self.side { 1.0 } else { -1.0 };
        let order = best_first((self.judge)(state, moves)?);
        self.spent += 1;
        let mut best = None;
        for (index, score) in order {
            // An unsquashed output can exceed a win, and must not be preferred to one.
            let score = score.clamp(-f32::from(G::MAX_POINTS), f32::from(G::MAX_POINTS));
            let next = self.game.after(state, moves[index]);
            if plies == 0 {
                self.spent = 0;
            }
            let line = self.line(next, sign * score, plies, window)?;
            if sign * line.points > sign * window[own] {
                window[own] = line.points;
                best = Some((index, line));
            }
            if window[0] >= window[1] || (plies < 0 && self.spent >= self.budget) {
                break;
            }
        }
        Ok(best)
    }

    /// The line from `state`, which the judge scores as `points`. Outside the window its points are
    /// only a bound.
    fn line(
        &mut self,
        state: G::State,
        points: f32,
        plies: i32,
        mut window: [f32; 2],
    ) -> Result<Line<G>> {
        let mover = match self.game.turn(&state) {
            Turn::Decide(mover) if plies > -QUIESCENCE => mover,
            Turn::Over(result) => {
                let points = f32::from(result * self.side.sign());
                let haste = 1.0 + HASTE * (plies + QUIESCENCE) as f32;
                return Ok(Line::ending_in(state, points * haste));
            }
            _ => return Ok(Line::ending_in(state, points)),
        };
        let (own, mut moves) = (usize::from(mover != self.side), Vec::new());
        if plies > 0 {
            self.game.moves(&state, &mut moves);
        } else {
            // Past the horizon the mover may also leave things as they are.
            if mover == self.side {
                window[0] = window[0].max(points);
            } else {
                window[1] = window[1].min(points);
            }
            if window[0] < window[1] {
                self.game.forcing_moves(&state, &mut moves);
            }
        }
        if !moves.is_empty()
            && let Some((_, line)) = self.search(&state, mover, &moves, plies - 1, window)?
        {
            return Ok(line);
        }
        Ok(Line::ending_in(state, window[own]))
    }
}

/// Any player whose scores are expected points, made to search.
pub struct SearchPlayer<G: Game> {
    game: G,
    judge: Box<dyn Player<G>>,
    plies: u32,
    /// Unless it is [`Pick::FirstBest`], the first of equally good moves is left to chance.
    pick: Pick,
}

impl<G: Game> SearchPlayer<G> {
    pub fn new(game: &G, judge: Box<dyn Player<G>>, plies: u32, pick: Pick) -> Self {
        Self {
            game: game.clone(),
            judge,
            plies,
            pick,
        }
    }

    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> Result<(usize, Line<G>)> {
        let side = self.game.turn(state).side().unwrap_or(Side::First);
        let judge = &mut |state: &G::State, moves: &[G::Move]| {
            stop::check()?;
            self.judge.scores(state, moves)
        };
        AlphaBeta::new(&self.game, judge, side).best(state, moves, self.plies)
    }
}

impl<G: Game> Player<G> for SearchPlayer<G> {
    /// Each move's exact points, which costs more than finding the best.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let points = |&mv| Ok(self.best(state, &[mv])?.1.points);
        moves.iter().map(points).collect()
    }

    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        let mut order: Vec<usize> = (0..moves.len()).collect();
        if self.pick != Pick::FirstBest {
            for at in 1..order.len() {
                order.swap(at, stream.below(at + 1));
            }
        }
        let moves: Vec<_> = order.iter().map(|&at| moves[at]).collect();
        let game = self.game.clone();
        let best = without_stalling(&game, state, &moves, |moves| Ok(self.best(state, moves)?.0))?;
        Ok(order[best])
    }

    fn handicap(&self, side: Side) -> Option<G::Move> {
        self.judge.handicap(side)
    }

    fn remembers(&self) -> bool {
        self.judge.remembers()
    }

    fn review(&mut self, moves: &[G::Move]) {
        self.judge.review(moves);
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        let judge = self.judge.fork();
        Box::new(Self::new(&self.game, judge, self.plies, self.pick))
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Oracle, Playable, Transcript, listed};
    use tdlab_games::chess::Chess;
    use tdlab_games::pentagame::Pentagame;
    use tdlab_games::ultimate::Ultimate;

    use super::*;
    use crate::{NetPlayer, Table, load_net, load_player};

    /// The best of `moves` for the mover, by the definition: no pruning, and every forcing move
    /// followed.
    fn minimax<G: Game>(
        game: &G,
        net: &mut NetPlayer<G>,
        state: &G::State,
        moves: &[G::Move],
        plies: i32,
    ) -> f32 {
        let mover = game.turn(state).side().unwrap();
        let scores = net.scores(state, moves).unwrap();
        let value = |(&mv, score): (&G::Move, f32)| {
            let (next, mut replies) = (game.after(state, mv), Vec::new());
            let sign = match game.turn(&next) {
                Turn::Decide(side) if plies > -QUIESCENCE => f32::from(side.sign() * mover.sign()),
                _ => return score,
            };
            let mut best = f32::MIN;
            if plies > 0 {
                game.moves(&next, &mut replies);
            } else {
                game.forcing_moves(&next, &mut replies);
                best = sign * score;
            }
            if !replies.is_empty() {
                best = best.max(minimax(game, net, &next, &replies, plies - 1));
            }
            sign * best
        };
        moves.iter().zip(scores).map(value).fold(f32::MIN, f32::max)
    }

    fn agrees_with_minimax<G: Playable>(game: &G, plies: u32, turns: impl Iterator<Item = usize>) {
        let mut net = load_net(game, "champion").unwrap();
        let random = load_player(game, "random").unwrap();
        let moves = Table::new(game, [&*random; 2]).record(1, 1).unwrap();
        let transcript = Transcript::new(Default::default(), moves);
        for (state, _) in turns.filter_map(|turn| transcript.steps(game).nth(turn)) {
            let (moves, side) = (listed(game, &state), game.turn(&state).side().unwrap());
            let expected = minimax(game, &mut net, &state, &moves, plies as i32);
            let judge = &mut |state: &G::State, moves: &[G::Move]| net.scores(state, moves);
            let mut unbounded = AlphaBeta::new(game, judge, side);
            unbounded.budget = u32::MAX;
            let (_, Line { points, leaf }) = unbounded.best(&state, &moves, plies).unwrap();
            let is_near = |other: f32| (points - other).abs() < 20.0 * HASTE;
            assert!(is_near(expected), "{}: {points} for {expected}", G::NAME);
            // TD-Leaf relies on the leaf being the position that the points belong to.
            assert!(is_near(net.outputs(&leaf)[0] * f32::from(side.sign())));
        }
    }

    #[test]
    fn no_judge_can_make_a_search_explode() {
        // Nearly every piece can take another, and the judge has whoever takes last ahead.
        let fen = "r2qk2r/1bnppnb1/1pp2pp1/pPPPPPPp/P1N2N1P/1B4B1/3Q4/R3K2R w - - 0 1";
        let state = fen.parse().unwrap();
        let moves = listed(&Chess, &state);
        let [bounded, unbounded] = [QUIESCENCE_BUDGET, 1_000].map(|budget| {
            let (mut calls, mut noise) = (0, Stream::from_seed(1));
            let judge = &mut |_: &_, moves: &[_]| {
                calls += 1;
                Ok(moves.iter().map(|_| noise.fraction() as f32).collect())
            };
            let mut search = AlphaBeta::new(&Chess, judge, Side::First);
            search.budget = budget;
            for &mv in &moves {
                search.best(&state, &[mv], 0).unwrap();
            }
            calls
        });
        let most = moves.len() as u32 * (1 + QUIESCENCE_BUDGET + QUIESCENCE as u32);
        assert!(bounded <= most, "{bounded} for {most}");
        assert!(unbounded > 2 * most, "{unbounded} for {most}");
    }

    #[test]
    fn pruning_changes_no_value() {
        agrees_with_minimax(&Ultimate, 3, (2..70).step_by(3));
        agrees_with_minimax(&Pentagame, 1, (0..60).step_by(7));
        agrees_with_minimax(&Chess, 1, [2, 6, 150, 200].into_iter());
    }
}
