//! What backgammon offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use tdlab_core::Result;
use tdlab_core::game::{
    Baseline, Encoder, GradedOffer, Launcher, Oracle, Outcome, OwnedOracle, Picture, Playable,
    Player, ReferenceDecision, ReferenceValue, Side, Transcript, read_moves,
};

use super::formats::pasted_text::Pasted;
use super::formats::{match_file, notation};
use super::inputs::encoding::Encoding;
use super::inputs::expert::Expert;
use super::match_play::analysis::grade_doubles;
use super::players::cube_player::CubePlayer;
use super::players::{gnubg, heuristic, pubeval};
use super::reference;
use super::rules::{Backgammon, Move, Position};

/// After the XGID of a set-up position, which cannot say this itself.
const NO_CUBE: &str = ", no cube";

fn is_set_up(start: &Position) -> bool {
    start.cubeless() != Position::start()
}

impl Playable for Backgammon {
    const NAME: &'static str = "backgammon";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const HAS_DRAWS: bool = false;
    const MATCH_GAMES: u64 = 10_000;
    const FILE_EXTENSION: Option<&'static str> = Some("mat");
    const BLUNDER: f32 = 0.08;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("tesauro", Arc::new(Encoding::Tesauro)),
            ("mover", Arc::new(Encoding::Mover)),
            ("expert", Arc::new(Expert)),
        ]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        let mut pubeval = Baseline::new("pubeval", pubeval::score_move);
        pubeval.shortcut = Some(pubeval::best_move);
        let minimax = Baseline::new("minimax", heuristic::score_move);
        vec![pubeval.searching(0), minimax.searching(1)]
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        notation::write_move(position, mv)
    }

    fn diagram(&self, position: &Position) -> String {
        position.diagram()
    }

    fn picture(&self, position: &Position) -> Picture {
        position.picture()
    }

    fn read_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::read_move(position, text)
    }

    /// An ID's cube and score are dropped, since networks learn the game without them.
    fn read_position(&self, text: &str) -> Result<Position> {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        if Self::SIDES
            .iter()
            .any(|side| side.eq_ignore_ascii_case(first_word))
        {
            return Ok(read_moves(self, text)?.bare());
        }
        let position = match Pasted::find(text) {
            Some(pasted) if pasted.rest.is_empty() => pasted.position(),
            Some(pasted) => pasted.position()?.with_dice(pasted.rest.parse()?),
            None if text.contains(',') => read_moves(self, text),
            None => Position::from_any_id(text),
        };
        Ok(position?.bare())
    }

    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &reference::DECISIONS
    }

    fn reference_values(&self) -> &[ReferenceValue<Self>] {
        &reference::VALUES
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("data/champion.safetensors"))
    }

    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        vec![("gnubg", gnubg::launch)]
    }

    fn complete_player(
        &self,
        checkers: Box<dyn Player<Self>>,
        net: Option<Box<dyn OwnedOracle<Self>>>,
        plies: u32,
    ) -> Box<dyn Player<Self>> {
        Box::new(CubePlayer {
            checkers,
            net,
            plies,
        })
    }

    fn check_can_be_judged(&self, position: &Position) -> Result<()> {
        position.terms.check_can_be_judged()
    }

    fn grade_offers(
        &self,
        game: &Transcript<Self>,
        net: &mut dyn Oracle<Self>,
        plies: u32,
    ) -> Vec<GradedOffer> {
        grade_doubles(game, net, plies)
    }

    fn outcome_of(&self, last_move: Move) -> Outcome {
        match last_move {
            Move::Drop => Outcome::Dropped,
            _ => Outcome::PlayedOut,
        }
    }

    fn write_start(&self, position: &Position) -> Option<String> {
        if is_set_up(position) {
            let suffix = if position.terms.has_cube { "" } else { NO_CUBE };
            return Some(position.xgid() + suffix);
        }
        position.is_cubeful().then(|| position.terms.to_string())
    }

    fn read_start(&self, text: &str) -> Result<Position> {
        if !text.starts_with("XGID=") {
            return Ok(Position::start().under(text.parse()?));
        }
        let position = match text.strip_suffix(NO_CUBE) {
            Some(id) => Position::from_any_id(id)?.cubeless(),
            None => Position::from_any_id(text)?.with_cube(),
        };
        // Reading an ID makes White of the side on roll, but a record's moves keep their sides.
        Ok(match text.split(':').nth(3).map(str::trim) {
            Some("-1") => position.seen_by(Side::Second),
            _ => position,
        })
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        let has_set_up = games.iter().any(|game| is_set_up(&game.start(self)));
        (!has_set_up).then(|| match_file::write(games))
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        match_file::read(text)
    }
}
