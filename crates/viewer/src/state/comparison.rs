//! How two networks differ over one game.

use tdlab_core::Result;
use tdlab_play::advice::Advisor;

use super::Timeline;
use crate::scene::Viewable;

/// Whatever has two entries here lists the contenders in the order in which the user named them.
pub struct Comparison {
    pub titles: [String; 2],
    /// For each turn, the probability that `First` wins after the move played.
    pub wins: [Vec<(f64, f64)>; 2],
    pub disagreements: Vec<Disagreement>,
}

/// A turn in which the two would move differently.
pub struct Disagreement {
    pub turn: usize,
    pub moves: [GradedMove; 2],
    /// The judge's own move, if it is neither.
    pub better: Option<String>,
}

pub struct GradedMove {
    /// Its place among the legal moves.
    pub index: usize,
    pub text: String,
    /// What it gives away, by the judge's scores.
    pub loss: f32,
}

impl Comparison {
    pub fn new<G: Viewable>(
        timeline: &Timeline<G>,
        mut contenders: [Box<dyn Advisor<G>>; 2],
        judge: &mut dyn Advisor<G>,
        titles: [String; 2],
    ) -> Result<Self> {
        let mut comparison = Self {
            titles,
            wins: Default::default(),
            disagreements: Vec::new(),
        };
        for turn in 1..=timeline.head.turns() {
            let (state, played) = timeline.turn(turn);
            let mut chosen = [0; 2];
            for (at, contender) in contenders.iter_mut().enumerate() {
                let ranked = contender.rank(&timeline.game, state, Some(played))?;
                let own = ranked.iter().find(|choice| choice.mv == played);
                let win = own.and_then(|choice| choice.win);
                comparison.wins[at].extend(win.map(|win| (turn as f64, f64::from(win))));
                chosen[at] = contender.choose(&timeline.game, state)?;
            }
            if chosen[0] != chosen[1] {
                let disagreement = Disagreement::new(timeline, turn, chosen, judge)?;
                comparison.disagreements.push(disagreement);
            }
        }
        Ok(comparison)
    }

    pub fn at(&self, turn: usize) -> Option<&Disagreement> {
        self.disagreements.iter().find(|each| each.turn == turn)
    }

    /// What each gives away in all the disagreements together.
    pub fn losses(&self) -> [f32; 2] {
        let all = || self.disagreements.iter();
        [0, 1].map(|at| all().fold(0.0, |sum, each| sum + each.moves[at].loss))
    }

    /// The turn in which the judge finds the two furthest apart.
    pub fn widest(&self) -> Option<usize> {
        let gap = |each: &Disagreement| (each.moves[0].loss - each.moves[1].loss).abs();
        let all = self.disagreements.iter();
        Some(all.max_by(|a, b| gap(a).total_cmp(&gap(b)))?.turn)
    }
}

impl Disagreement {
    fn new<G: Viewable>(
        timeline: &Timeline<G>,
        turn: usize,
        chosen: [usize; 2],
        judge: &mut dyn Advisor<G>,
    ) -> Result<Self> {
        let (state, _) = timeline.turn(turn);
        let moves = chosen.map(|index| timeline.legal_move(turn, index));
        // A ranking is sure to search only the one move that it is asked about.
        let rankings = [
            judge.rank(&timeline.game, state, Some(moves[0]))?,
            judge.rank(&timeline.game, state, Some(moves[1]))?,
        ];
        let best = &rankings[usize::from(rankings[1][0].score > rankings[0][0].score)][0];
        let grade = |at: usize| {
            let own = rankings[at].iter().find(|choice| choice.mv == moves[at]);
            let own = own.expect("every move is ranked");
            GradedMove {
                index: chosen[at],
                text: own.text.clone(),
                loss: best.score - own.score,
            }
        };
        let moves = [grade(0), grade(1)];
        let is_neither = moves[0].loss > 0.0 && moves[1].loss > 0.0;
        Ok(Self {
            turn,
            moves,
            better: is_neither.then(|| best.text.clone()),
        })
    }
}
