//! The moves of some decisions, encoded for a network to rank.

use std::ops::Range;

use crate::game::{Input, InputRows, Side};

/// Where a move leads.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Candidate {
    /// The game goes on, and the inputs are from this side's viewpoint.
    Open(Side),
    /// The game ends with these points for `First`. The network's opinion is not used.
    Over(i8),
}

/// The moves of one or more decisions, encoded for ranking.
#[derive(Clone, Default, Debug)]
pub struct Candidates {
    #[doc(hidden)]
    pub shared: InputRows,
    #[doc(hidden)]
    pub changes: InputRows,
    #[doc(hidden)]
    pub kinds: Vec<Candidate>,
    firsts: Vec<usize>,
}

/// A position that a move leads to. Its inputs are the sum of two lists.
#[derive(Clone, Copy)]
pub struct OpenCandidate<'a> {
    pub number: usize,
    pub shared: &'a [Input],
    pub changes: &'a [Input],
}

impl Candidates {
    /// Starts a decision. `shared` appends the inputs that all its candidates start from.
    #[inline]
    pub fn begin_decision(&mut self, shared: impl FnOnce(&mut Vec<Input>)) {
        self.firsts.push(self.kinds.len());
        self.shared.push(shared);
    }

    /// Adds a candidate to the latest decision. `changes` appends what it adds to the shared
    /// inputs.
    #[inline]
    pub fn push(&mut self, kind: Candidate, changes: impl FnOnce(&mut Vec<Input>)) {
        self.kinds.push(kind);
        self.changes.push(changes);
    }

    /// Adds a decision with the same shared inputs as one of `source`'s, and with only these of its
    /// candidates.
    #[doc(hidden)]
    pub fn push_subset(
        &mut self,
        source: &Self,
        decision: usize,
        numbers: impl Iterator<Item = usize>,
    ) {
        self.begin_decision(|inputs| inputs.extend_from_slice(source.shared.row(decision)));
        for number in numbers {
            let copy = |inputs: &mut Vec<_>| inputs.extend_from_slice(source.changes.row(number));
            self.push(source.kinds[number], copy);
        }
    }

    #[doc(hidden)]
    pub fn clear(&mut self) {
        self.shared.clear();
        self.changes.clear();
        self.kinds.clear();
        self.firsts.clear();
    }

    /// Those after which the game goes on.
    #[doc(hidden)]
    pub fn open(&self) -> Vec<OpenCandidate<'_>> {
        let decisions = 0..self.shared.len();
        decisions.flat_map(|at| self.open_of(at)).collect()
    }

    /// The same for one decision.
    #[doc(hidden)]
    pub fn open_of(&self, decision: usize) -> impl Iterator<Item = OpenCandidate<'_>> {
        let shared = self.shared.row(decision);
        let is_open = |&number: &usize| matches!(self.kinds[number], Candidate::Open(_));
        let numbers = self.of(decision).filter(is_open);
        numbers.map(move |number| OpenCandidate {
            number,
            shared,
            changes: self.changes.row(number),
        })
    }

    /// The numbers of one decision's candidates.
    #[inline]
    #[doc(hidden)]
    pub fn of(&self, decision: usize) -> Range<usize> {
        let next = self.firsts.get(decision + 1).copied();
        self.firsts[decision]..next.unwrap_or(self.kinds.len())
    }
}
