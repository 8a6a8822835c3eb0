//! How two networks differ over one game.

use tdlab_core::Result;

use super::{Advisor, Timeline};
use crate::scene::Viewable;

/// Whatever has two entries here lists the contenders in the order in which the user named them.
pub struct Comparison<M> {
    pub titles: [String; 2],
    /// For each turn, the probability that `First` wins after the move played.
    pub wins: [Vec<(f64, f64)>; 2],
    pub disagreements: Vec<Disagreement<M>>,
}

/// A turn in which the two would move differently.
pub struct Disagreement<M> {
    pub turn: usize,
    pub moves: [GradedMove<M>; 2],
    /// The judge's own move, if it is neither.
    pub better: Option<String>,
}

pub struct GradedMove<M> {
    pub mv: M,
    pub text: String,
    /// What it gives away, by the judge's scores.
    pub loss: f32,
}

impl<M: Copy + PartialEq> Comparison<M> {
    pub fn new<G: Viewable<Move = M>>(
        timeline: &Timeline<G>,
        mut contenders: [Advisor<G>; 2],
        judge: &mut Advisor<G>,
        titles: [String; 2],
    ) -> Result<Self> {
        let mut comparison = Self {
            titles,
            wins: Default::default(),
            disagreements: Vec::new(),
        };
        for turn in 1..=timeline.turns() {
            let (_, state, played) = timeline.turn(turn);
            let mut moves = [played; 2];
            for (at, contender) in contenders.iter_mut().enumerate() {
                let ranked = contender.rank(state, Some(played))?;
                let win = ranked
                    .iter()
                    .find(|choice| choice.mv == played)
                    .and_then(|choice| choice.win);
                comparison.wins[at].extend(win.map(|win| (turn as f64, f64::from(win))));
                moves[at] = contender.choose(state)?;
            }
            if moves[0] != moves[1] {
                comparison
                    .disagreements
                    .push(Disagreement::new(turn, state, moves, judge)?);
            }
        }
        Ok(comparison)
    }

    pub fn at(&self, turn: usize) -> Option<&Disagreement<M>> {
        self.disagreements
            .iter()
            .find(|disagreement| disagreement.turn == turn)
    }

    /// What each gives away in all the disagreements together.
    pub fn losses(&self) -> [f32; 2] {
        [0, 1].map(|at| {
            self.disagreements
                .iter()
                .fold(0.0, |sum, each| sum + each.moves[at].loss)
        })
    }

    /// The turn in which the judge finds the two furthest apart.
    pub fn widest(&self) -> Option<usize> {
        let gap = |each: &Disagreement<M>| (each.moves[0].loss - each.moves[1].loss).abs();
        self.disagreements
            .iter()
            .max_by(|a, b| gap(a).total_cmp(&gap(b)))
            .map(|each| each.turn)
    }
}

impl<M: Copy + PartialEq> Disagreement<M> {
    fn new<G: Viewable<Move = M>>(
        turn: usize,
        state: &G::State,
        moves: [M; 2],
        judge: &mut Advisor<G>,
    ) -> Result<Self> {
        // A ranking is sure to search only the one move that it is asked about.
        let rankings = [
            judge.rank(state, Some(moves[0]))?,
            judge.rank(state, Some(moves[1]))?,
        ];
        let best = &rankings[usize::from(rankings[1][0].score > rankings[0][0].score)][0];
        let grade = |at: usize| {
            let own = rankings[at]
                .iter()
                .find(|choice| choice.mv == moves[at])
                .expect("every move is ranked");
            GradedMove {
                mv: own.mv,
                text: own.text.clone(),
                loss: best.score - own.score,
            }
        };
        let moves = [grade(0), grade(1)];
        let better = moves
            .iter()
            .all(|graded| graded.loss > 0.0)
            .then(|| best.text.clone());
        Ok(Self {
            turn,
            moves,
            better,
        })
    }
}
