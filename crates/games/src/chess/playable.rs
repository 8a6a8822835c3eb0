//! What chess offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use cozy_chess::{Color, File, Rank, Square, util};
use tdlab_core::Result;
use tdlab_core::game::{Baseline, Encoder, Game, Launcher, Playable, Transcript};

use super::{Chess, Move, Position, encoding, notation, pgn, players, uci};

impl Playable for Chess {
    const NAME: &'static str = "chess";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");
    const MATCH_GAMES: u64 = 200;
    const FILE_EXTENSION: Option<&'static str> = Some("pgn");

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("pieces", Arc::new(encoding::Pieces))]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        players::all()
    }

    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        vec![
            ("stockfish", uci::launch_stockfish),
            ("uci", uci::launch_any),
        ]
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("champion.safetensors"))
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        util::display_san_move(&position.board, mv.0).to_string()
    }

    fn read_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::read_move(position, text)
    }

    fn write_start(&self, position: &Position) -> Option<String> {
        Some(position.written()).filter(|text| *text != self.start().written())
    }

    fn read_start(&self, text: &str) -> Result<Position> {
        Position::from_written(text)
    }

    /// White's pieces are capitals.
    fn diagram(&self, Position { board, .. }: &Position) -> String {
        let letter = |square| match (board.piece_on(square), board.color_on(square)) {
            (Some(piece), Some(Color::White)) => format!(" {piece}").to_uppercase(),
            (Some(piece), _) => format!(" {piece}"),
            _ => " .".into(),
        };
        let row = |&rank: &Rank| {
            let letters = File::ALL.map(|file| letter(Square::new(file, rank)));
            format!("{rank} {}\n", letters.concat())
        };
        Rank::ALL.iter().rev().map(row).collect::<String>() + "   a b c d e f g h"
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        pgn::read(text)
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        Some(games.iter().map(pgn::write).collect())
    }
}
