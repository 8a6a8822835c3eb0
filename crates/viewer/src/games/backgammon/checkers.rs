//! Where all thirty checkers are at any moment of a play.

use tdlab_core::game::Side;
use tdlab_games::backgammon::{BAR, Position, Step};

use super::layout::{Pose, all_points};

const FLIGHT_SECONDS: f32 = 0.5;
/// A hit checker takes off this far into the hitter's flight, just before that one lands.
const KNOCKED_AT: f32 = 0.8;

pub fn step_seconds(step: Step) -> f32 {
    FLIGHT_SECONDS * if step.hits { 1.0 + KNOCKED_AT } else { 1.0 }
}

#[derive(Clone, Copy)]
pub struct Checker {
    pub side: Side,
    /// Where it rests, in its side's numbering; `None` in the air.
    pub point: Option<u8>,
    /// Whether it is the one on its point that would move next.
    pub is_top: bool,
    pub pose: Pose,
}

/// The checkers `seconds` into playing `steps` from `position`, and the steps that are over.
pub fn arrange<'a>(
    position: &Position,
    steps: &'a [Step],
    seconds: f32,
) -> (Vec<Checker>, &'a [Step]) {
    let (mut position, mut left, mut done) = (*position, seconds, 0);
    while done < steps.len() && left + 1e-4 >= step_seconds(steps[done]) {
        position.take_step(steps[done]);
        left -= step_seconds(steps[done]);
        done += 1;
    }
    let mut checkers = Vec::new();
    for (side, point) in all_points() {
        let count = position.checkers(side, point);
        let resting = |index| Checker {
            side,
            point: Some(point),
            is_top: index + 1 == count,
            pose: Pose::of(side, point, index),
        };
        checkers.extend((0..count).map(resting));
    }
    let mut fly = |side: Side, from: u8, to: u8, progress: f32| {
        let leaving = checkers
            .iter_mut()
            .find(|checker| checker.is_top && (checker.side, checker.point) == (side, Some(from)));
        if let Some(checker) = leaving.filter(|_| progress > 0.0) {
            let goal = Pose::of(side, to, position.checkers(side, to));
            checker.pose = checker.pose.flying(goal, progress.min(1.0));
            checker.point = None;
            checker.is_top = false;
        }
    };
    if let Some(step) = steps.get(done) {
        let (mover, progress) = (position.on_roll(), left / FLIGHT_SECONDS);
        fly(mover, step.from, step.to, progress);
        if step.hits {
            fly(mover.opponent(), BAR - step.to, BAR, progress - KNOCKED_AT);
        }
    }
    (checkers, &steps[..done])
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Playable;
    use tdlab_games::backgammon::samples::rolled;
    use tdlab_games::backgammon::{Backgammon, Move};

    use super::*;

    #[test]
    fn checkers_never_jump_and_a_hit_one_ends_on_the_bar() {
        let position = rolled("AwAgAAIAAAAAAA", "61");
        let Ok(Move::Play(play)) = Backgammon.read_move(&position, "6/5*/off") else {
            panic!("the play is legal")
        };
        let steps: Vec<Step> = play.steps().collect();
        let frames: Vec<_> = (0..=300)
            .map(|frame| arrange(&position, &steps, frame as f32 / 200.0).0)
            .collect();
        let is_near = |a: &Checker, b: &Checker| {
            a.side == b.side && a.pose.centre.distance(b.pose.centre) < 0.2
        };
        for pair in frames.windows(2) {
            let stays_near = |a| pair[1].iter().any(|b| is_near(a, b));
            assert!(pair[1].len() == 30 && pair[0].iter().all(stays_near));
        }
        let is_high = |hit: &Checker| hit.side == Side::Second && hit.pose.centre.y > 1.5;
        let is_on_bar = |hit: &Checker| hit.side == Side::Second && hit.point == Some(BAR);
        assert!(frames.iter().flatten().any(is_high) && frames[300].iter().any(is_on_bar));
    }
}
