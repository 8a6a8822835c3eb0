//! A whole game, kept until it is learnt from, and its steps.

use tdlab_core::game::{InputRows, Positions, Side};
use tdlab_net::{Head, Outputs};

use crate::rule_api::valuer::EncodedPosition;
use crate::self_play::Transition;
use crate::state::replay::StepTarget;

#[derive(Default)]
pub struct Episode {
    pub positions: InputRows,
    pub viewpoints: Vec<Side>,
    /// How the game got to each position, and then to its end.
    pub transitions: Vec<Transition>,
    /// As targets for `First`.
    pub result: Outputs,
}

/// What the network said of a position, from that position's viewpoint.
#[derive(Clone, Copy)]
pub struct TimeStep {
    pub time: usize,
    pub viewpoint: Side,
    pub outputs: Outputs,
}

/// A step between two of some positions, or from one of them to the end.
#[derive(Clone, Copy)]
pub struct LastFirstStep<'a> {
    pub positions: Positions<'a>,
    pub from: TimeStep,
    pub to: Option<TimeStep>,
    /// The inputs of the position that it leads to, which replay has even without `to`.
    pub next: Option<EncodedPosition<'a>>,
    pub target: StepTarget,
}

impl Episode {
    #[inline(always)]
    pub fn time_step(&self, time: usize, outputs: Outputs) -> TimeStep {
        TimeStep {
            time,
            viewpoint: self.viewpoints[time],
            outputs,
        }
    }

    #[inline(always)]
    pub fn step(&self, head: Head, from: TimeStep, to: Option<TimeStep>) -> LastFirstStep<'_> {
        let target = StepTarget {
            viewpoint: from.viewpoint,
            next_value: to.map_or(self.result, |to| head.reorient(to.outputs, to.viewpoint)),
            correction: self.transitions[from.time + 1].correction,
            is_last: to.is_none(),
        };
        LastFirstStep {
            positions: self.positions.all(),
            from,
            to,
            next: to.map(|to| EncodedPosition {
                inputs: self.positions.row(to.time),
                viewpoint: to.viewpoint,
            }),
            target,
        }
    }
}
