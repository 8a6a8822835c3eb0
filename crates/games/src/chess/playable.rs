//! What chess offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use cozy_chess::{BitBoard, Color, File, Piece, Rank, Square, util};
use tdlab_core::Result;
use tdlab_core::game::{
    Baseline, Encoder, Game, IVORY_AND_EBONY, Launcher, Picture, Playable, Transcript, read_moves,
};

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

    fn read_position(&self, text: &str) -> Result<Position> {
        if text.contains('/') {
            text.parse()
        } else {
            read_moves(self, text)
        }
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

    fn picture(&self, Position { board, .. }: &Position) -> Picture {
        let mut picture = Picture::board([9.0; 2], [110, 72, 44]);
        let centre = |square: Square| {
            [
                1.0 + square.file() as u8 as f32,
                8.0 - square.rank() as u8 as f32,
            ]
        };
        for square in Square::ALL {
            let is_light = BitBoard::LIGHT_SQUARES.has(square);
            let colour = if is_light {
                [222, 200, 160]
            } else {
                [160, 116, 78]
            };
            picture.tile(centre(square), [1.0; 2], colour);
        }
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            let [x, y] = centre(Square::new(file, rank));
            picture.text([x, 8.75], 0.32, file, IVORY_AND_EBONY[0]);
            picture.text([0.25, y], 0.32, rank, IVORY_AND_EBONY[0]);
        }
        for (side, colour) in Color::ALL.into_iter().enumerate() {
            // The mark after the pawn keeps it from becoming an emoji.
            for (piece, sign) in Piece::ALL
                .into_iter()
                .zip(["♟\u{fe0e}", "♞", "♝", "♜", "♛", "♚"])
            {
                for square in board.colored_pieces(colour, piece) {
                    picture.disc(centre(square), 0.43, IVORY_AND_EBONY[side]);
                    picture.text(centre(square), 0.72, sign, IVORY_AND_EBONY[1 - side]);
                }
            }
        }
        picture
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        pgn::read(text)
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        Some(games.iter().map(pgn::write).collect())
    }
}
