//! Expectiminimax over any player's scores, with a move filter.
//!
//! At 0 plies a move is scored by the position that it leaves, and at 1 by the mean, over the
//! opponent's rolls, of the best reply's score.

use tdlab_core::game::{
    Best, Decision, Game, Judgement, Player, Side, Turn, list_moves, total_weight,
};
use tdlab_core::{Result, Stream, stop};

use super::history::History;
use super::move_filter::{Filter, Shortlist};
use crate::further_rolls;

/// With less of the weight than this, the common events are no ground for dropping a move, so none
/// counts as rare.
const LEAST_COMMON_SHARE: f32 = 0.8;

/// Which of a chance state's events are searched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Events {
    All,
    /// Those of the greatest weight.
    Common,
    /// The rest. In backgammon they are the pairs, which have a sixth of the weight but half of the
    /// plays.
    Rare,
}

impl Events {
    /// Drops the others from a list of all the events.
    fn select<Move>(self, chances: &mut Vec<(Move, u32)>) {
        let weights = || chances.iter().map(|&(_, weight)| weight);
        let greatest = weights().max();
        let common: u32 = weights().filter(|&weight| Some(weight) == greatest).sum();
        let has_rare_events = common as f32 >= LEAST_COMMON_SHARE * total_weight(chances) as f32;
        let is_rare = |weight| has_rare_events && Some(weight) != greatest;
        chances.retain(|&(_, weight)| self == Self::All || is_rare(weight) == (self == Self::Rare));
    }
}

/// How far a search goes.
#[derive(Clone, Copy)]
struct Depth {
    plies: u32,
    /// The events that are left out count for what the judge made of the position before them.
    last_roll: Events,
}

impl Depth {
    fn new(plies: u32, last_roll: Events) -> Self {
        Self { plies, last_roll }
    }

    fn whole(plies: u32) -> Self {
        Self::new(plies, Events::All)
    }
}

pub struct Expectimax<G: Game> {
    game: G,
    judge: Box<dyn Player<G>>,
    plies: u32,
    filter: Filter,
    /// Working memory: one for each level of the deepest search so far.
    spare: Vec<Rolls<G>>,
    /// One for each event of the last roll, over the replies to one move.
    histories: Vec<History<G::Move>>,
}

/// What some events add to a mean, and their share of its weight.
struct PartialMean {
    value: f32,
    share: f32,
}

/// The events of one chance state.
struct Rolls<G: Game> {
    chances: Vec<(G::Move, u32)>,
    /// The decisions that they lead to, and the weight and the best move of each. Decisions past
    /// the last weight are kept for their memory.
    decisions: Vec<Decision<G>>,
    weights: Vec<f32>,
    bests: Vec<Best>,
}

impl<G: Game> Expectimax<G> {
    pub fn new(game: &G, judge: Box<dyn Player<G>>, plies: u32, filter: Filter) -> Self {
        Self {
            game: game.clone(),
            judge,
            plies,
            filter,
            spare: Vec::new(),
            histories: Vec::new(),
        }
    }

    fn shortlist(&mut self, state: &G::State, moves: &[G::Move], most: usize) -> Result<Shortlist> {
        let (game, scores) = (&self.game, self.judge.scores(state, moves)?);
        let goes_on = |at: usize| game.turn(&game.after(state, moves[at])).result().is_none();
        Ok(Shortlist::of(scores, most, self.filter.margin, &goes_on))
    }

    /// Replaces the kept moves' scores with those of a search.
    fn deepen(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        list: &mut Shortlist,
        depth: Depth,
    ) -> Result<()> {
        for &at in &list.kept {
            list.scores[at] = self.search(state, moves[at], list.scores[at], depth)?;
        }
        Ok(())
    }

    /// What a search makes of a move to which the judge gives this score.
    fn search(&mut self, state: &G::State, mv: G::Move, score: f32, depth: Depth) -> Result<f32> {
        let mover = match self.game.turn(state) {
            Turn::Decide(mover) if depth.plies > 0 => mover,
            _ => return Ok(score),
        };
        // The replies to this move are the positions that share a history.
        if depth.plies == 2 {
            self.histories.clear();
        }
        let next = self.game.after(state, mv);
        let shorter = Depth::new(depth.plies - 1, depth.last_roll);
        match self.game.turn(&next) {
            // The judge has already scored the end of a game, on its own scale.
            Turn::Over(_) => Ok(score),
            Turn::Chance(_) if shorter.plies == 0 => {
                let searched = self.partial_mean(&next, mover, shorter)?;
                Ok(searched.value + (1.0 - searched.share) * score)
            }
            // A decision with no roll before it counts as common.
            Turn::Decide(_) if shorter.plies == 0 && depth.last_roll == Events::Rare => Ok(score),
            _ => self.value(&next, mover, shorter),
        }
    }

    /// A state's worth to `side`, if the next decision is searched to `depth`.
    fn value(&mut self, state: &G::State, side: Side, depth: Depth) -> Result<f32> {
        match self.game.turn(state) {
            Turn::Over(points) => Ok(f32::from(points * side.sign())),
            Turn::Chance(_) => Ok(self.partial_mean(state, side, depth)?.value),
            Turn::Decide(mover) => {
                let mut moves = Vec::new();
                self.game.moves(state, &mut moves);
                let best = if depth.plies == 0 {
                    let scores = self.judge.scores(state, &moves)?;
                    scores.into_iter().fold(f32::NEG_INFINITY, f32::max)
                } else {
                    let mut list = self.shortlist(state, &moves, self.filter.most_below)?;
                    self.deepen(state, &moves, &mut list, depth)?;
                    list.kept_scores().fold(f32::NEG_INFINITY, f32::max)
                };
                Ok(if mover == side { best } else { -best })
            }
        }
    }

    /// What a chance state's searched events add to its [`Expectimax::value`]. Where only the best
    /// move of each roll counts, the judge is given all the rolls at once, since they have much of
    /// their work in common.
    fn partial_mean(&mut self, state: &G::State, side: Side, depth: Depth) -> Result<PartialMean> {
        stop::check()?;
        let mut rolls = self.spare.pop().unwrap_or_else(|| Rolls {
            chances: Vec::new(),
            decisions: Vec::new(),
            weights: Vec::new(),
            bests: Vec::new(),
        });
        self.game.chances(state, &mut rolls.chances);
        let total = total_weight(&rolls.chances) as f32;
        if depth.plies == 0 {
            depth.last_roll.select(&mut rolls.chances);
        }

        let only_the_best_counts = depth.plies == 0 || self.filter.most_below == 1;
        // Only a search in stages leaves out events, and only it may cut this corner too.
        let is_staged = depth.last_roll != Events::All;
        let uses_history = G::SELECTIVE_SEARCH && is_staged && depth.plies == 0 && self.plies >= 2;
        let mut sum = 0.0;
        rolls.weights.clear();
        for (number, &(event, weight)) in rolls.chances.iter().enumerate() {
            let (state, weight) = (self.game.after(state, event), weight as f32);
            match self.game.turn(&state) {
                Turn::Chance(_) => {
                    let ends = further_rolls::outcomes(&self.game, state, number, weight / total);
                    for (end, share) in ends {
                        sum += weight * share * self.value(&end, side, depth)?;
                    }
                }
                Turn::Decide(mover) if uses_history => {
                    let best = self.best_by_history(&state, number)?;
                    sum += weight * if mover == side { best } else { -best };
                }
                Turn::Decide(_) if only_the_best_counts => {
                    let (place, moves) = (rolls.weights.len(), Vec::new());
                    match rolls.decisions.get_mut(place) {
                        Some(used) => used.state = state,
                        None => rolls.decisions.push(Decision { state, moves }),
                    }
                    let Decision { state, moves } = &mut rolls.decisions[place];
                    list_moves(&self.game, state, moves);
                    rolls.weights.push(weight);
                }
                _ => sum += weight * self.value(&state, side, depth)?,
            }
        }
        let decisions = &rolls.decisions[..rolls.weights.len()];
        self.judge.best_of_each(decisions, &mut rolls.bests)?;
        for (place, Decision { state, moves }) in decisions.iter().enumerate() {
            let best = rolls.bests[place];
            let score = self.search(state, moves[best.index], best.score, depth)?;
            let is_own = self.game.turn(state) == Turn::Decide(side);
            sum += rolls.weights[place] * if is_own { score } else { -score };
        }
        let (value, share) = (sum / total, total_weight(&rolls.chances) as f32 / total);
        self.spare.push(rolls);
        Ok(PartialMean { value, share })
    }

    /// The mover's best score, or nearly, after the last roll's event with this number.
    fn best_by_history(&mut self, state: &G::State, event: usize) -> Result<f32> {
        let count = self.histories.len().max(event + 1);
        self.histories.resize_with(count, History::new);
        let mut legal = Vec::new();
        list_moves(&self.game, state, &mut legal);
        let scores_of = |moves: &[G::Move]| self.judge.scores(state, moves);
        self.histories[event].best_score(&legal, scores_of)
    }

    /// Like [`Expectimax::deepen`], but in stages: one ply after another, and the last roll's rare
    /// events after its common ones. The moves that fall behind are dropped on the way.
    fn deepen_in_stages(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        list: &mut Shortlist,
    ) -> Result<()> {
        let (plies, late_margin) = (self.plies, self.filter.late_margin);
        let unsearched = list.scores.clone();
        let mut search = |at: usize, depth| self.search(state, moves[at], unsearched[at], depth);
        for ply in 1..plies {
            let before = list.scores.clone();
            list.rescore(|at, _| search(at, Depth::whole(ply)))?;
            if G::SELECTIVE_SEARCH {
                list.narrow_after_a_ply(&before);
            }
        }
        let shorter = list.scores.clone();
        list.rescore(|at, _| search(at, Depth::new(plies, Events::Common)))?;
        list.narrow(late_margin);
        // Below the root one line is followed at any depth, so the stages add up: the whole search
        // = the common events + the rare ones − the search that is one ply shorter.
        list.rescore(|at, common| {
            Ok(common + (search(at, Depth::new(plies, Events::Rare))? - shorter[at]))
        })
    }
}

impl<G: Game> Player<G> for Expectimax<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let mut list = self.shortlist(state, moves, self.filter.most_at_root)?;
        let old_top = list.scores[list.kept[0]];
        self.deepen(state, moves, &mut list, Depth::whole(self.plies))?;
        Ok(list.into_scores(old_top))
    }

    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        let mut list = self.shortlist(state, moves, self.filter.most_at_root)?;
        let wanted = moves.iter().position(|&mv| Some(mv) == wanted);
        let left_out = wanted.filter(|at| !list.kept.contains(at));
        list.kept.extend(left_out);
        self.deepen(state, moves, &mut list, Depth::whole(self.plies))?;
        Ok(list.judgements(self.plies))
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        let mut list = self.shortlist(state, moves, self.filter.most_at_root)?;
        if list.kept.len() == 1 || self.plies == 0 || self.judge.looks_up(state) {
            return Ok(list.kept[0]);
        }
        if self.filter.late_margin.is_finite() {
            self.deepen_in_stages(state, moves, &mut list)?;
        } else {
            self.deepen(state, moves, &mut list, Depth::whole(self.plies))?;
        }
        Ok(list.best())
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
        Box::new(Self::new(&self.game, judge, self.plies, self.filter))
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Playable, ReferenceDecision, first_best, listed};
    use tdlab_games::backgammon::samples::rolled;
    use tdlab_games::backgammon::{Backgammon, Move, Position};

    use super::*;
    use crate::NetPlayer;
    use crate::grading::reference_error;
    use crate::tests::{net, player};

    const EVERYTHING: Filter = Filter {
        most_at_root: usize::MAX,
        most_below: usize::MAX,
        ..Filter::UNSCALED
    };

    fn searcher(plies: u32, filter: Filter) -> Expectimax<Backgammon> {
        Expectimax::new(&Backgammon, Box::new(net()), plies, filter)
    }

    /// Every play's score by the definition, over all 36 rolls and every reply.
    fn enumerate(net: &mut NetPlayer<Backgammon>, position: &Position, plies: u32) -> Vec<f32> {
        let plays = listed(&Backgammon, position);
        let mut scores = net.scores(position, &plays).unwrap();
        for (score, &play) in scores.iter_mut().zip(&plays).filter(|_| plies > 0) {
            let next = Backgammon.after(position, play);
            if let Turn::Chance(opponent) = Backgammon.turn(&next) {
                let rolls = (1..=6).flat_map(|a| (1..=6).map(move |b| format!("{a}{b}")));
                let best_reply = |dice: String| {
                    let roll = Move::Roll(opponent, dice.parse().unwrap());
                    let replies = enumerate(net, &Backgammon.after(&next, roll), plies - 1);
                    replies.into_iter().fold(f32::MIN, f32::max)
                };
                *score = -rolls.map(best_reply).sum::<f32>() / 36.0;
            }
        }
        scores
    }

    #[test]
    fn an_unfiltered_search_equals_plain_enumeration() {
        for (id, dice, plies) in [
            ("4HPwAVDQ5+ADIA", "65", 1),
            ("8N4ZAAbg/xMAIA", "21", 2),
            ("AwAAEAEAAAAAAA", "21", 3),
        ] {
            let position = rolled(id, dice);
            let plays = listed(&Backgammon, &position);
            let found = searcher(plies, EVERYTHING).scores(&position, &plays);
            let expected = enumerate(&mut net(), &position, plies);
            for (found, expected) in found.unwrap().into_iter().zip(expected) {
                assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
            }
        }
    }

    #[test]
    fn each_play_is_judged_by_its_own_score_at_its_own_depth() {
        let position = rolled("4HPwATDgc/ABMA", "43");
        let by_depth = [0, 1].map(|plies| enumerate(&mut net(), &position, plies));
        let plays = listed(&Backgammon, &position);
        let worst = first_best(by_depth[0].iter().map(|score| -score));
        let mut search = searcher(1, Filter::POINTS);
        let judged = search.judge(&position, &plays, Some(plays[worst])).unwrap();
        assert!(judged[worst].plies == Some(1) && judged.iter().any(|play| play.plies == Some(0)));
        for (at, play) in judged.iter().enumerate() {
            assert!((play.score - by_depth[play.plies.unwrap() as usize][at]).abs() < 1e-4);
        }
    }

    #[test]
    fn searching_in_stages_gives_up_next_to_nothing() {
        // The loss comes from a few large misses, so a hundred decisions are too few.
        for (plies, count) in [(1, 1000), (2, 600)] {
            let mut search = searcher(plies, Filter::POINTS);
            let (mut loss, mut stream) = (0.0, Stream::from_seed(1));
            for ReferenceDecision { state, .. } in &Backgammon.reference_decisions()[..count] {
                let plays = listed(&Backgammon, state);
                let scores = search.scores(state, &plays).unwrap();
                let chosen = search.choose(state, &plays, &mut stream).unwrap();
                let best = first_best(scores.iter().copied());
                loss += (scores[best] - scores[chosen]) / count as f32;
            }
            assert!(loss < 3e-4, "{loss} at {plies}");
        }
    }

    #[test]
    fn a_search_in_stages_owes_nothing_to_the_one_before() {
        let mut used = searcher(2, Filter::POINTS);
        for ReferenceDecision { state, .. } in &Backgammon.reference_decisions()[..20] {
            let plays = listed(&Backgammon, state);
            let [again, afresh] = [&mut used, &mut searcher(2, Filter::POINTS)].map(|search| {
                let mut list = search.shortlist(state, &plays, 6).unwrap();
                search.deepen_in_stages(state, &plays, &mut list).unwrap();
                list.scores
            });
            assert_eq!(again, afresh);
        }
        assert!(!used.histories.is_empty());
    }

    #[test]
    fn a_filtered_search_makes_the_champion_stronger() {
        let error = |name| reference_error(&Backgammon, &mut *player(name)).unwrap();
        let (shallow, deep) = (error("champion"), error("champion@1"));
        assert!(deep < 0.75 * shallow, "{deep} against {shallow}");
    }
}
