//! What the network's outputs mean: how a result becomes targets, and how outputs become one score.

use serde::{Deserialize, Serialize};
use tdlab_core::game::Side;

pub const MAX_OUTPUTS: usize = 5;

/// One number for each output. A head with fewer outputs ignores the rest.
pub type Outputs = [f32; MAX_OUTPUTS];

/// What the network predicts, for the side that its encoder names.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Head {
    /// One sigmoid: the probability of a win. It ignores by how many points.
    Win,
    /// Five sigmoids, cumulative: a win, a win of 2 points or more, a win of 3, a loss of 2 or
    /// more, a loss of 3.
    Points,
    /// One tanh: +1 for a win, 0 for a draw and −1 for a loss.
    Equity,
    /// One output with no squashing: the expected points themselves.
    Linear,
}

/// One side's prospects.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Estimate {
    /// The probability of a win, with a draw as a half.
    pub win: f32,
    pub points: f32,
}

impl Estimate {
    pub fn of_result(points: i8) -> Self {
        Self {
            win: (f32::from(points.signum()) + 1.0) / 2.0,
            points: points.into(),
        }
    }

    /// From `First`'s prospects.
    #[must_use]
    pub fn for_side(self, side: Side) -> Self {
        match side {
            Side::First => self,
            Side::Second => Self {
                win: 1.0 - self.win,
                points: -self.points,
            },
        }
    }
}

impl Head {
    #[inline]
    #[doc(hidden)]
    pub fn outputs(self) -> usize {
        if self == Self::Points { MAX_OUTPUTS } else { 1 }
    }

    /// Whether its one output is zero for an even game, and changes its sign with the side.
    #[inline]
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Equity | Self::Linear)
    }

    /// Good first biases for the logits. Results of 2 or 3 points are rare, and starting near their
    /// true rates spares the hidden units from learning that.
    pub fn initial_biases(self) -> &'static [f32] {
        &[0.0, -2.0, -4.0, -2.0, -4.0][..self.outputs()]
    }

    /// The outputs that would be exactly right for a side that has won `points`.
    #[inline]
    #[doc(hidden)]
    pub fn targets(self, points: i8) -> Outputs {
        let win = Estimate::of_result(points).win;
        let is = |fact: bool| f32::from(u8::from(fact));
        match self {
            Self::Win => [win, 0.0, 0.0, 0.0, 0.0],
            Self::Points => [
                win,
                is(points >= 2),
                is(points >= 3),
                is(points <= -2),
                is(points <= -3),
            ],
            Self::Equity => [points.signum().into(), 0.0, 0.0, 0.0, 0.0],
            Self::Linear => [points.into(), 0.0, 0.0, 0.0, 0.0],
        }
    }

    /// Turns `side`'s outputs into `First`'s or, since doing it twice changes nothing, back.
    #[inline]
    #[doc(hidden)]
    pub fn reorient(self, outputs: Outputs, side: Side) -> Outputs {
        let [win, win_by_2, win_by_3, loss_by_2, loss_by_3] = outputs;
        let others_win = if self.is_signed() { -win } else { 1.0 - win };
        match side {
            Side::First => outputs,
            Side::Second => [others_win, loss_by_2, loss_by_3, win_by_2, win_by_3],
        }
    }

    /// Which of `side`'s outputs [`Head::reorient`] turns into this one of `First`'s, and with what
    /// sign.
    #[inline]
    #[doc(hidden)]
    pub fn counterpart(output: usize, side: Side) -> (usize, f32) {
        const FOR_SECOND: [(usize, f32); MAX_OUTPUTS] =
            [(0, -1.0), (3, 1.0), (4, 1.0), (1, 1.0), (2, 1.0)];
        match side {
            Side::First => (output, 1.0),
            Side::Second => FOR_SECOND[output],
        }
    }

    /// The expected points that these outputs stand for.
    #[inline]
    #[doc(hidden)]
    pub fn points(self, y: &Outputs) -> f32 {
        match self {
            Self::Win => 2.0 * y[0] - 1.0,
            Self::Points => 2.0 * y[0] - 1.0 + (y[1] + y[2]) - (y[3] + y[4]),
            Self::Equity | Self::Linear => y[0],
        }
    }

    #[doc(hidden)]
    pub fn estimate(self, y: &Outputs) -> Estimate {
        let points = self.points(y);
        let win = match self {
            Self::Win | Self::Points => y[0],
            Self::Equity | Self::Linear => (y[0] + 1.0) / 2.0,
        };
        Estimate { win, points }
    }

    /// The output of a logit.
    #[inline]
    pub(crate) fn squash(self, logit: f32) -> f32 {
        match self {
            Self::Win | Self::Points => 1.0 / (1.0 + (-logit).exp()),
            Self::Equity => logit.tanh(),
            Self::Linear => logit,
        }
    }

    /// An output's derivative by its logit.
    #[inline]
    #[doc(hidden)]
    pub fn slope(self, y: f32) -> f32 {
        match self {
            Self::Win | Self::Points => y * (1.0 - y),
            Self::Equity => 1.0 - y * y,
            Self::Linear => 1.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_five_outputs_are_cumulative() {
        assert_eq!(Head::Points.targets(3), [1.0, 1.0, 1.0, 0.0, 0.0]);
        assert_eq!(Head::Points.targets(-2), [0.0, 0.0, 0.0, 1.0, 0.0]);
        for points in -3..=3 {
            let targets = Head::Points.targets(points);
            assert_eq!(Head::Points.points(&targets), f32::from(points));
        }
    }

    #[test]
    fn one_sides_win_is_the_others_loss() {
        for head in [Head::Win, Head::Points, Head::Equity, Head::Linear] {
            for points in -3..=3 {
                let others = head.reorient(head.targets(points), Side::Second);
                assert_eq!(others, head.targets(-points));
            }
        }
    }
}
