//! The scripted players. None of them looks at Left's pending choice.

use tdlab_core::game::Baseline;

use super::rules::{MIDDLE, Move, Pong, Rally};

pub fn all() -> Vec<Baseline<Pong>> {
    let tracker = |name| Baseline::new(name, |_, rally, mv| is(mv, track(rally)));
    vec![
        tracker("tracker"),
        tracker("tracker-2").handicapped(|side| Move::Slow(side, 2)),
        tracker("tracker-1").handicapped(|side| Move::Slow(side, 1)),
        Baseline::new("predictor", |game, rally, mv| is(mv, predict(game, rally))),
        Baseline::new("still", |_, _, mv| is(mv, 0)),
    ]
}

fn is(mv: Move, choice: i16) -> f32 {
    f32::from(u8::from(mv == Move::Steer(choice)))
}

/// Heads for `target`, and rests within `slack` of it.
fn towards(rally: &Rally, target: i16, slack: i16) -> i16 {
    let distance = target - rally.paddles[rally.mover().index()];
    let is_near = distance.abs() <= slack;
    if is_near { 0 } else { distance.signum() }
}

/// Follows the ball as it comes, and returns to the middle as it leaves.
fn track(rally: &Rally) -> i16 {
    if rally.defender() == rally.mover() {
        towards(rally, rally.ball[1], 0)
    } else {
        towards(rally, MIDDLE, 1)
    }
}

/// Goes to where the ball will arrive.
fn predict(game: &Pong, rally: &Rally) -> i16 {
    if rally.defender() == rally.mover() {
        let slack = rally.speeds[rally.mover().index()] * game.repeat / 2;
        towards(rally, rally.intercept().0, slack)
    } else {
        track(rally)
    }
}
