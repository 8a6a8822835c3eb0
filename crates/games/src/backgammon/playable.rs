//! What backgammon offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use tdlab_core::Result;
use tdlab_core::game::{
    Baseline, Encoder, Launcher, Outcome, OwnedOracle, Playable, Player, ReferenceDecision,
    Transcript,
};

use super::formats::{match_file, notation};
use super::inputs::encoding::Encoding;
use super::inputs::expert::Expert;
use super::players::cube_player::CubePlayer;
use super::players::{gnubg, heuristic, pubeval};
use super::reference;
use super::rules::{Backgammon, Move, Position};

impl Playable for Backgammon {
    const NAME: &'static str = "backgammon";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const HAS_DRAWS: bool = false;
    const MATCH_GAMES: u64 = 10_000;
    const FILE_EXTENSION: Option<&'static str> = Some("mat");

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

    fn read_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::read_move(position, text)
    }

    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &reference::DECISIONS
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

    fn outcome_of(&self, last_move: Move) -> Outcome {
        match last_move {
            Move::Drop => Outcome::Dropped,
            _ => Outcome::PlayedOut,
        }
    }

    fn write_start(&self, position: &Position) -> Option<String> {
        position.is_cubeful().then(|| position.terms.to_string())
    }

    fn read_start(&self, text: &str) -> Result<Position> {
        Ok(Position::start().under(text.parse()?))
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        Some(match_file::write(games))
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        match_file::read(text)
    }
}
