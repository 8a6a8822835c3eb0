//! Backgammon in the viewer.

mod board;
mod checkers;
mod dice;
mod entry;
mod layout;
mod scene;

use super::scene::Viewable;
use crate::game::backgammon::{Backgammon, Move, Play, Position};
use crate::game::{Playable, Side};

const ROLL_SECONDS: f32 = 1.0;
const PASS_SECONDS: f32 = 1.6;
/// A breath after each play, so that it can be taken in.
const REST_SECONDS: f32 = 0.35;

impl Viewable for Backgammon {
    type Scene = scene::BoardScene;
    type Entry = entry::PlayEntry;
    const TRAINING: &'static [&'static str] = &[
        "network.inputs=mover",
        "network.outputs=points",
        "learner.method=lambda-return",
        "learner.lambda=0.3",
        "learner.loss=cross-entropy",
        "learner.alpha=0.08",
        "learner.final_alpha=0.004",
        "evaluation.games=1000",
        "evaluation.final_games=4000",
    ];

    fn seconds(&self, _: &Position, mv: Move) -> f32 {
        match mv {
            Move::Roll(..) | Move::Double | Move::Take | Move::Drop => ROLL_SECONDS,
            Move::Play(Play::PASS) => PASS_SECONDS,
            Move::Play(play) => play.steps().map(checkers::step_seconds).sum::<f32>() + REST_SECONDS,
        }
    }

    fn caption(&self, position: &Position, mv: Move) -> String {
        let dice = position.dice().map(|dice| format!("{dice}: ")).unwrap_or_default();
        dice + &if mv == Move::Play(Play::PASS) { "blocked".into() } else { self.write_move(position, mv) }
    }

    fn announcement(&self, position: &Position, mv: Move) -> Option<String> {
        let (side, dice) = (Self::SIDES[position.on_roll().index()], position.dice()?);
        (mv == Move::Play(Play::PASS)).then(|| format!("{side} rolls {dice} and cannot move"))
    }

    fn standing(&self, position: &Position, side: Side) -> String {
        format!("{} pips", position.pips(side))
    }

    fn verdict(&self, points: i8) -> String {
        let how = ["", ": 1 point", " a gammon: 2 points", " a backgammon: 3 points"]
            [usize::from(points.unsigned_abs())];
        format!("{} wins{how}", Self::SIDES[usize::from(points < 0)])
    }
}
