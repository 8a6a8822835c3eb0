//! The decision to double, and the decision to take.

use serde::Serialize;
use tdlab_core::game::Oracle;

use super::Chances;
use super::outlook::Outlook;
use crate::backgammon::rules::{Backgammon, OFF, Phase, Position};

/// Who may double next, as the side on roll sees it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    Nobody,
    Roller,
    Opponent,
}

impl Owner {
    pub fn of(position: &Position) -> Self {
        match position.cube.owner {
            None => Self::Nobody,
            Some(owner) if owner == position.on_roll => Self::Roller,
            Some(_) => Self::Opponent,
        }
    }
}

/// What each outcome of a cube decision is worth to the doubler.
#[derive(Clone, Copy, Debug)]
pub struct Equities {
    pub no_double: f32,
    pub taken: f32,
    pub passed: f32,
}

impl Equities {
    pub fn should_double(self) -> bool {
        // A double that must be passed is a sure point. Playing on has to be worth more by more
        // than a rounding error.
        const ROUNDING: f32 = 1e-4;
        let cashes = self.taken > self.passed + ROUNDING && self.no_double < self.passed + ROUNDING;
        cashes || self.taken.min(self.passed) > self.no_double
    }
}

/// The roller's equities for its choices. They are normalised, so that a double that is passed is
/// worth 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CubeDecision {
    pub no_double: f32,
    pub double_take: f32,
    pub double_pass: f32,
    /// Only where the rules allow a beaver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub double_beaver: Option<f32>,
    owner: Owner,
    /// The roller's, without the cube.
    #[serde(skip)]
    pub chances: Chances,
    /// The action, if there is no choice to make.
    #[serde(skip)]
    forced_action: Option<&'static str>,
}

impl CubeDecision {
    /// For a position before the roll, or one with a double waiting for its answer.
    pub fn of(net: &mut dyn Oracle<Backgammon>, position: &Position, plies: u32) -> Self {
        let (terms, cube, roller) = (position.with_cube().terms, position.cube, position.on_roll);
        let outlook = Outlook::of(net, position, plies);
        let equity = |place| terms.normalise(roller, cube, outlook.without_doubling(terms, place));
        let owner = Owner::of(position);
        let forced_action = match owner {
            _ if position.phase == Phase::Doubled => None,
            _ if terms.is_crawford_game => Some("no double: this is the Crawford game"),
            Owner::Opponent => Some("no double: the opponent owns the cube"),
            _ if terms.doublings_left(cube) == 0 => Some("no double: the cube is at its limit"),
            _ if !terms.is_cube_live_for(roller, cube) => Some("no double: the cube is dead"),
            _ => None,
        };
        // Only a gammon can bring more than a double that is passed, whatever a network estimates.
        let can_score_gammon =
            terms.counts_gammons(cube) && position.checkers(roller.opponent(), OFF) == 0;
        let taken = cube.taken_by(roller.opponent());
        let may_beaver = terms.allows_beavers && terms.doublings_left(taken) > 0;
        let mut no_double = equity(cube);
        if !can_score_gammon {
            no_double = no_double.min(1.0);
        }
        Self {
            no_double,
            double_take: equity(taken),
            double_pass: 1.0,
            double_beaver: may_beaver.then(|| equity(taken.taken_by(roller.opponent()))),
            owner,
            chances: outlook.chances(roller),
            forced_action,
        }
    }

    /// Against an opponent who never beavers, as our players never do.
    pub fn equities(&self) -> Equities {
        Equities {
            no_double: self.no_double,
            taken: self.double_take,
            passed: self.double_pass,
        }
    }

    pub fn is_open(&self) -> bool {
        self.forced_action.is_none()
    }

    /// The equity of a double that is taken, with a beaver if that is better for the taker.
    fn accepted(&self) -> f32 {
        let taken = self.double_take;
        self.double_beaver.map_or(taken, |beaver| beaver.min(taken))
    }

    /// The equity of a double that is answered rightly.
    pub fn doubled(&self) -> f32 {
        self.accepted().min(self.double_pass)
    }

    pub fn doubles(&self) -> bool {
        let mut equities = self.equities();
        equities.taken = self.accepted();
        self.is_open() && equities.should_double()
    }

    pub fn takes(&self) -> bool {
        self.double_take < self.double_pass
    }

    pub fn action(&self) -> &'static str {
        let beavers = self.accepted() < self.double_take;
        self.forced_action
            .unwrap_or(match (self.doubles(), self.takes()) {
                (true, true) if beavers => "double, beaver",
                (false, true) if beavers => "no double, beaver",
                (true, true) => "double, take",
                (true, false) => "double, pass",
                (false, true) => "no double, take",
                (false, false) => "too good to double, pass",
            })
    }
}
