//! Backgammon in the viewer.

mod board;
mod checkers;
mod cube;
mod dice;
mod entry;
pub mod layout;
mod scene;
mod stakes;

use egui_macroquad::egui::Key;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, Side};
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::backgammon::formats::pasted_text::Pasted;
use tdlab_games::backgammon::match_play::stakes::Stakes;
use tdlab_games::backgammon::{Backgammon, Move, Play, Position, Terms};

use crate::scene::{Prospects, Viewable};
use crate::state::player_title;

const ROLL_SECONDS: f32 = 1.0;
const PASS_SECONDS: f32 = 1.6;
/// A breath after each play, so that it can be taken in.
const REST_SECONDS: f32 = 0.35;

impl Viewable for Backgammon {
    type Scene = scene::BoardScene;
    type Entry = entry::PlayEntry;
    type Terms = Stakes;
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
    const OFFER_BUTTON: Option<(&'static str, Key)> = Some(("Double", Key::D));

    fn seconds(&self, _: &Position, mv: Move) -> f32 {
        match mv {
            Move::Roll(..) => ROLL_SECONDS,
            Move::Double | Move::Beaver | Move::Raccoon => PASS_SECONDS,
            Move::Take | Move::Drop | Move::Play(Play::PASS) => PASS_SECONDS,
            Move::Play(play) => {
                play.steps().map(checkers::step_seconds).sum::<f32>() + REST_SECONDS
            }
        }
    }

    fn caption(&self, position: &Position, mv: Move) -> String {
        let text = self.write_move(position, mv);
        match (mv, position.dice()) {
            (Move::Play(Play::PASS), Some(dice)) => format!("{dice}: blocked"),
            (_, Some(dice)) => format!("{dice}: {text}"),
            (Move::Double | Move::Beaver | Move::Raccoon, None) => {
                format!("{text}s to {}", position.raised_cube())
            }
            (_, None) => format!("{text}s the double to {}", 2 * position.cube().value()),
        }
    }

    fn announcement(&self, position: &Position, mv: Move) -> Option<String> {
        let side = Self::SIDES[self.turn(position).side()?.index()];
        match mv {
            Move::Play(Play::PASS) => {
                Some(format!("{side} rolls {} and cannot move", position.dice()?))
            }
            Move::Double | Move::Beaver | Move::Raccoon => {
                let verb = self.write_move(position, mv);
                Some(format!("{side} {verb}s to {}", position.raised_cube()))
            }
            Move::Take | Move::Drop => Some(format!("{side} {}s", self.write_move(position, mv))),
            _ => None,
        }
    }

    fn offer(&self, position: &Position) -> Option<Move> {
        position.could_double().then_some(Move::Double)
    }

    fn question(&self, position: &Position) -> Option<&'static str> {
        position.is_doubled().then_some("Take the cube, or drop?")
    }

    fn prospects(&self, position: &Position, advisor: &str) -> Result<Prospects> {
        let (loaded, advisor) = (tdlab_games::load::<Self>(advisor)?, player_title(advisor));
        let Some(mut net) = loaded.net.filter(|net| net.has_five_outputs()) else {
            let reason = "that takes a network that knows about gammons";
            return Ok(Prospects {
                title: format!("{advisor} cannot judge the cube: {reason}."),
                rows: Vec::new(),
            });
        };
        let decision = CubeDecision::of(&mut net, position, loaded.plies);
        Ok(stakes::cube_hint(&advisor, decision.equities()))
    }

    fn standing(&self, position: &Position, side: Side) -> String {
        format!("{} pips", position.pips(side))
    }

    fn ids(&self, position: &Position) -> Vec<(&'static str, String)> {
        vec![("XGID", position.xgid()), ("GNU ID", position.gnu_id())]
    }

    /// White is whoever has to act.
    fn read_id(&self, text: &str) -> Option<Result<Position>> {
        let read = |pasted: Pasted| {
            let mut position = pasted.position()?;
            // An ID may be followed by its dice, or by any remark.
            if let Ok(dice) = pasted.rest.parse() {
                position = position.with_dice(dice)?;
            }
            let Some(side) = self.turn(&position).side() else {
                refuse!("the game is over in that position")
            };
            self.check_can_be_judged(&position)?;
            Ok(position.seen_by(side))
        };
        Pasted::find(text).map(read)
    }

    fn is_later_in_series(&self, position: &Position) -> bool {
        let first = self.start().under(Terms::match_to(position.terms.length));
        position.terms.is_match() && *position != first
    }

    fn next_game(&self, position: &Position, points: i32) -> Option<Position> {
        Some(self.start().under(position.terms.after(points)?))
    }

    fn score(&self, position: &Position) -> Option<String> {
        let terms = position.terms;
        if !terms.is_match() {
            let line = "For money, with the Jacoby rule";
            return terms.has_jacoby_rule.then(|| line.into());
        }
        let result = self.turn(position).result();
        let points = result.map_or(0, |result| self.points(position, result));
        let [white, black] = terms.score_after(points);
        let mut line = format!("Match to {}: White {white}, Black {black}", terms.length);
        if terms.is_crawford_game && points == 0 {
            line += ", Crawford";
        }
        Some(line)
    }

    fn verdict(&self, position: &Position, points: i8) -> String {
        let how = ["", "", " a gammon", " a backgammon"][usize::from(points.unsigned_abs())];
        let worth = self.points(position, points);
        let ends_match = position.terms.is_match() && position.terms.after(worth).is_none();
        format!(
            "{} wins{how}: {} point{}{}",
            Self::SIDES[usize::from(points < 0)],
            worth.abs(),
            if worth.abs() > 1 { "s" } else { "" },
            if ends_match { " and the match" } else { "" }
        )
    }
}
