//! Expectiminimax over any player's scores, with a move filter.
//!
//! Plies are counted as GNU Backgammon counts them: at 0 a move is scored by the position that it
//! leaves, and at 1 by the mean, over the opponent's rolls, of the best reply's score.

use tdlab_core::game::{
    Best, Decision, Game, Judgement, Player, Side, Turn, first_best, list_moves,
};
use tdlab_core::{Result, Stream, stop};

use super::further_rolls;

/// With less of the weight than this, the common events are no ground for dropping a move, so none
/// counts as rare.
const LEAST_COMMON_SHARE: f32 = 0.8;

/// Which moves are searched: those that look best without any search.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    /// The most moves at the root, and the most below it.
    pub most: [usize; 2],
    /// How far behind the best a move may be.
    pub margin: f32,
    /// The same once only the last roll's rare events are left to search, if all that is wanted is
    /// the move to play.
    pub late_margin: f32,
}

/// Which of a chance state's events are searched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Events {
    All,
    /// Those of the greatest weight.
    Common,
    /// The rest. In backgammon they are the doubles, which have a sixth of the weight but half of
    /// the plays.
    Rare,
}

impl Events {
    /// Drops the others from a list of all the events.
    fn select<Move>(self, chances: &mut Vec<(Move, u32)>) {
        let weights = || chances.iter().map(|&(_, weight)| weight);
        let greatest = weights().max();
        let common: u32 = weights().filter(|&weight| Some(weight) == greatest).sum();
        let has_rare_events = common as f32 >= LEAST_COMMON_SHARE * weights().sum::<u32>() as f32;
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
    fn whole(plies: u32) -> Self {
        Self {
            plies,
            last_roll: Events::All,
        }
    }
}

impl Filter {
    /// For scores that are expected points.
    pub const POINTS: Self = Self {
        most: [6, 1],
        margin: 0.15,
        late_margin: 0.03,
    };
    /// For scores with no unit.
    pub const UNSCALED: Self = Self {
        most: [8, 2],
        margin: f32::INFINITY,
        late_margin: f32::INFINITY,
    };
}

pub(super) struct Expectimax<G: Game> {
    game: G,
    judge: Box<dyn Player<G>>,
    plies: u32,
    filter: Filter,
    /// Working memory: one for each level of the deepest search so far.
    spare: Vec<Rolls<G>>,
}

/// What some events add to a mean, and their share of its weight.
struct PartOfMean {
    value: f32,
    share: f32,
}

/// The events of one chance state.
struct Rolls<G: Game> {
    chances: Vec<(G::Move, u32)>,
    /// The decisions that they lead to, and the weight and the best move of each.
    decisions: Vec<Decision<G>>,
    weights: Vec<u32>,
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
        }
    }

    /// The judge's scores, and the moves that pass the filter, best first.
    fn filtered(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        most: usize,
    ) -> Result<(Vec<f32>, Vec<usize>)> {
        let scores = self.judge.scores(state, moves)?;
        let mut kept: Vec<usize> = (0..moves.len()).collect();
        // The judge's scores tie with an outright win at best, and then the win must come first.
        let goes_on = |at: usize| {
            !matches!(
                self.game.turn(&self.game.after(state, moves[at])),
                Turn::Over(_)
            )
        };
        kept.sort_by(|&a, &b| {
            scores[b]
                .total_cmp(&scores[a])
                .then_with(|| goes_on(a).cmp(&goes_on(b)))
        });
        let least = scores[kept[0]] - self.filter.margin;
        kept.truncate(if goes_on(kept[0]) { most } else { 1 });
        kept.retain(|&at| scores[at] >= least);
        Ok((scores, kept))
    }

    /// Replaces the kept moves' scores with those of a search.
    fn deepen(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        scores: &mut [f32],
        kept: &[usize],
        depth: Depth,
    ) -> Result<()> {
        for &at in kept {
            scores[at] = self.searched_score(state, moves[at], scores[at], depth)?;
        }
        Ok(())
    }

    /// What a search makes of a move to which the judge gives this score.
    fn searched_score(
        &mut self,
        state: &G::State,
        mv: G::Move,
        score: f32,
        depth: Depth,
    ) -> Result<f32> {
        let (Turn::Decide(mover), 1..) = (self.game.turn(state), depth.plies) else {
            return Ok(score);
        };
        let next = self.game.after(state, mv);
        match (self.game.turn(&next), depth.plies) {
            // The judge has already scored the end of a game, on its own scale.
            (Turn::Over(_), _) => Ok(score),
            (Turn::Chance(_), 1) => {
                let searched = self.part_of_mean(&next, mover, Depth::whole(0), depth.last_roll)?;
                Ok(searched.value + (1.0 - searched.share) * score)
            }
            // A decision with no roll before it counts as common.
            (Turn::Decide(_), 1) if depth.last_roll == Events::Rare => Ok(score),
            _ => self.value(
                &next,
                mover,
                Depth {
                    plies: depth.plies - 1,
                    ..depth
                },
            ),
        }
    }

    /// A state's worth to `side`, if the next decision is searched to `depth`.
    fn value(&mut self, state: &G::State, side: Side, depth: Depth) -> Result<f32> {
        match self.game.turn(state) {
            Turn::Over(points) => Ok(f32::from(points * side.sign())),
            Turn::Chance(_) => Ok(self.part_of_mean(state, side, depth, Events::All)?.value),
            Turn::Decide(mover) => {
                let mut moves = Vec::new();
                self.game.moves(state, &mut moves);
                let best = if depth.plies == 0 {
                    self.judge
                        .scores(state, &moves)?
                        .into_iter()
                        .fold(f32::NEG_INFINITY, f32::max)
                } else {
                    let (mut scores, kept) = self.filtered(state, &moves, self.filter.most[1])?;
                    self.deepen(state, &moves, &mut scores, &kept, depth)?;
                    kept.iter()
                        .map(|&at| scores[at])
                        .fold(f32::NEG_INFINITY, f32::max)
                };
                Ok(if mover == side { best } else { -best })
            }
        }
    }

    /// What some of a chance state's events add to its [`Expectimax::value`]. Where only the best
    /// move of each roll counts, the judge is given all the rolls at once, since they have much of
    /// their work in common.
    fn part_of_mean(
        &mut self,
        state: &G::State,
        side: Side,
        depth: Depth,
        events: Events,
    ) -> Result<PartOfMean> {
        stop::check()?;
        let empty = || Rolls {
            chances: Vec::new(),
            decisions: Vec::new(),
            weights: Vec::new(),
            bests: Vec::new(),
        };
        let mut rolls = self.spare.pop().unwrap_or_else(empty);
        let Rolls {
            chances,
            decisions,
            weights,
            bests,
        } = &mut rolls;
        self.game.chances(state, chances);
        let weight_of = |chances: &[(G::Move, u32)]| {
            chances.iter().map(|&(_, weight)| weight).sum::<u32>() as f32
        };
        let total = weight_of(chances);
        events.select(chances);

        let only_the_best_counts = depth.plies == 0 || self.filter.most[1] == 1;
        let mut sum = 0.0;
        weights.clear();
        for (number, &(event, weight)) in chances.iter().enumerate() {
            let state = self.game.after(state, event);
            let turn = self.game.turn(&state);
            if let Turn::Chance(_) = turn {
                let probability = weight as f32 / total;
                for (outcome, share) in
                    further_rolls::outcomes(&self.game, state, number, probability)
                {
                    sum += weight as f32 * share * self.value(&outcome, side, depth)?;
                }
                continue;
            }
            if !(only_the_best_counts && matches!(turn, Turn::Decide(_))) {
                sum += weight as f32 * self.value(&state, side, depth)?;
                continue;
            }
            match decisions.get_mut(weights.len()) {
                Some(used) => used.state = state,
                None => decisions.push(Decision {
                    state,
                    moves: Vec::new(),
                }),
            }
            let Decision { state, moves } = &mut decisions[weights.len()];
            list_moves(&self.game, state, moves);
            weights.push(weight);
        }
        self.judge
            .best_of_each(&decisions[..weights.len()], bests)?;
        for ((Decision { state, moves }, &weight), best) in
            decisions.iter().zip(&*weights).zip(&*bests)
        {
            let Turn::Decide(mover) = self.game.turn(state) else {
                continue;
            };
            let score = self.searched_score(state, moves[best.index], best.score, depth)?;
            sum += weight as f32 * if mover == side { score } else { -score };
        }
        let share = weight_of(chances) / total;
        self.spare.push(rolls);
        Ok(PartOfMean {
            value: sum / total,
            share,
        })
    }

    /// Like [`Expectimax::deepen`], but the last roll's rare events are searched only for the moves
    /// that are still in the running after its common ones. The others are dropped from `kept`.
    fn deepen_in_stages(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        scores: &mut [f32],
        kept: &mut Vec<usize>,
    ) -> Result<()> {
        let (plies, unsearched) = (self.plies, scores.to_vec());
        self.deepen(
            state,
            moves,
            scores,
            kept,
            Depth {
                plies,
                last_roll: Events::Common,
            },
        )?;
        let best = kept[first_best(kept.iter().map(|&at| scores[at]))];
        kept.retain(|&at| at == best || scores[best] - scores[at] <= self.filter.late_margin);
        if kept.len() == 1 {
            return Ok(());
        }
        for &at in &*kept {
            // Below the root one line is followed at any depth, so the parts add up: the whole
            // search = the common events + the rare ones − the search that is one ply shorter.
            let mut search = |depth| self.searched_score(state, moves[at], unsearched[at], depth);
            scores[at] += search(Depth {
                plies,
                last_roll: Events::Rare,
            })? - search(Depth::whole(plies - 1))?;
        }
        Ok(())
    }
}

impl<G: Game> Player<G> for Expectimax<G> {
    /// A move that was not searched keeps its distance from the best, and ranks below all that
    /// were.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let (shallow, kept) = self.filtered(state, moves, self.filter.most[0])?;
        let mut scores = shallow.clone();
        self.deepen(state, moves, &mut scores, &kept, Depth::whole(self.plies))?;
        let searched = || kept.iter().map(|&at| scores[at]);
        let shift = searched().fold(f32::MIN, f32::max) - shallow[kept[0]];
        let ceiling = searched().fold(f32::MAX, f32::min).next_down();
        Ok((0..moves.len())
            .map(|at| {
                if kept.contains(&at) {
                    scores[at]
                } else {
                    (shallow[at] + shift).min(ceiling)
                }
            })
            .collect())
    }

    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        let (mut scores, mut kept) = self.filtered(state, moves, self.filter.most[0])?;
        let also = moves
            .iter()
            .position(|&mv| Some(mv) == wanted)
            .filter(|at| !kept.contains(at));
        kept.extend(also);
        self.deepen(state, moves, &mut scores, &kept, Depth::whole(self.plies))?;
        let judgement = |(at, score)| Judgement {
            score,
            plies: Some(if kept.contains(&at) { self.plies } else { 0 }),
        };
        Ok(scores.into_iter().enumerate().map(judgement).collect())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        let (mut scores, mut kept) = self.filtered(state, moves, self.filter.most[0])?;
        if kept.len() == 1 || self.plies == 0 || self.judge.looks_up(state) {
            return Ok(kept[0]);
        }
        if self.filter.late_margin.is_finite() {
            self.deepen_in_stages(state, moves, &mut scores, &mut kept)?;
        } else {
            self.deepen(state, moves, &mut scores, &kept, Depth::whole(self.plies))?;
        }
        Ok(kept[first_best(kept.iter().map(|&at| scores[at]))])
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
        Box::new(Self::new(
            &self.game,
            self.judge.fork(),
            self.plies,
            self.filter,
        ))
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Playable, ReferenceDecision};
    use tdlab_games::backgammon::samples::{briefly_trained, rolled};
    use tdlab_games::backgammon::{Backgammon, Dice, Move, Position};

    use super::*;
    use crate::grading::reference_error;
    use crate::{NetPlayer, load_player};

    const EVERYTHING: Filter = Filter {
        most: [usize::MAX; 2],
        margin: f32::INFINITY,
        late_margin: f32::INFINITY,
    };

    /// Every play's score by the definition, over all 36 rolls and every reply.
    fn enumerate(
        net: &mut NetPlayer<Backgammon>,
        position: &Position,
        plies: u32,
    ) -> (Vec<Move>, Vec<f32>) {
        let mut plays = Vec::new();
        Backgammon.moves(position, &mut plays);
        let mut scores = net.scores(position, &plays).unwrap();
        for (score, &play) in scores.iter_mut().zip(&plays).filter(|_| plies > 0) {
            let next = Backgammon.after(position, play);
            if let Turn::Chance(opponent) = Backgammon.turn(&next) {
                let rolls = (1..=6)
                    .flat_map(|a| (1..=6).map(move |b| format!("{a}{b}").parse::<Dice>().unwrap()));
                let best_reply = |dice| {
                    enumerate(
                        net,
                        &Backgammon.after(&next, Move::Roll(opponent, dice)),
                        plies - 1,
                    )
                    .1
                    .into_iter()
                    .fold(f32::MIN, f32::max)
                };
                *score = -rolls.map(best_reply).sum::<f32>() / 36.0;
            }
        }
        (plays, scores)
    }

    #[test]
    fn an_unfiltered_search_equals_plain_enumeration() {
        let mut net = NetPlayer::new(&Backgammon, briefly_trained());
        for (id, dice, plies) in [
            ("4HPwAVDQ5+ADIA", "65", 1),
            ("8N4ZAAbg/xMAIA", "21", 2),
            ("AwAAEAEAAAAAAA", "21", 3),
        ] {
            let position = rolled(id, dice);
            let (plays, expected) = enumerate(&mut net, &position, plies);
            let found = Expectimax::new(&Backgammon, net.fork(), plies, EVERYTHING)
                .scores(&position, &plays)
                .unwrap();
            assert!(
                found
                    .iter()
                    .zip(&expected)
                    .all(|(a, b)| (a - b).abs() < 1e-4),
                "{found:?} for {expected:?}"
            );
        }
    }

    #[test]
    fn each_play_is_judged_by_its_own_score_at_its_own_depth() {
        let mut net = NetPlayer::new(&Backgammon, briefly_trained());
        let position = rolled("4HPwATDgc/ABMA", "43");
        let by_depth = [0, 1].map(|plies| enumerate(&mut net, &position, plies).1);
        let (plays, _) = enumerate(&mut net, &position, 0);
        let worst = first_best(by_depth[0].iter().map(|score| -score));
        let mut search = Expectimax::new(&Backgammon, net.fork(), 1, Filter::POINTS);
        let judged = search.judge(&position, &plays, Some(plays[worst])).unwrap();
        assert!(judged[worst].plies == Some(1) && judged.iter().any(|play| play.plies == Some(0)));
        for (at, play) in judged.iter().enumerate() {
            assert!((play.score - by_depth[play.plies.unwrap() as usize][at]).abs() < 1e-4);
        }
    }

    #[test]
    fn searching_in_stages_gives_up_next_to_nothing() {
        let net = NetPlayer::new(&Backgammon, briefly_trained());
        for (plies, count) in [(1, 1000), (2, 100)] {
            let mut search = Expectimax::new(&Backgammon, net.fork(), plies, Filter::POINTS);
            let (mut loss, mut plays) = (0.0, Vec::new());
            for ReferenceDecision { state, .. } in &Backgammon.reference_decisions()[..count] {
                Backgammon.moves(state, &mut plays);
                let scores = search.scores(state, &plays).unwrap();
                let chosen = search
                    .choose(state, &plays, &mut Stream::from_seed(1))
                    .unwrap();
                loss +=
                    (scores[first_best(scores.iter().copied())] - scores[chosen]) / count as f32;
            }
            assert!(loss < 3e-4, "{loss} at {plies}");
        }
    }

    #[test]
    fn a_filtered_search_makes_the_champion_stronger() {
        let [shallow, deep] = ["champion", "champion@1"].map(|name| {
            reference_error(&Backgammon, &mut *load_player(&Backgammon, name).unwrap()).unwrap()
        });
        assert!(deep < 0.75 * shallow, "{deep} against {shallow}");
    }
}
