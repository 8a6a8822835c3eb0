//! What Ultimate Tic-Tac-Toe offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use tdlab_core::game::{Baseline, Encoder, IVORY_AND_EBONY, Launcher, Picture, Playable, Side};

use super::{Position, Ultimate, blacklist, encoding, weighted};

impl Playable for Ultimate {
    const NAME: &'static str = "ultimate";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["X", "O"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("threats", Arc::new(encoding::Threats))]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        weighted::players()
    }

    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        vec![("learning", blacklist::launch)]
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("champion.safetensors"))
    }

    fn write_move(&self, _: &Position, mv: u8) -> String {
        mv.to_string()
    }

    /// Empty cells that can be played are stars, and the boards' owners stand on the right.
    fn diagram(&self, position: &Position) -> String {
        let name = |side: Option<Side>, otherwise| {
            side.map_or(otherwise, |side| Self::SIDES[side.index()])
        };
        let third = |board: usize, row: usize| {
            let is_playable = position.is_playable(board);
            let empty = if is_playable { "*" } else { "." };
            let first = (9 * board + 3 * row) as u8;
            let marks = [first, first + 1, first + 2].map(|place| position.mark(place));
            marks.map(|mark| name(mark, empty)).join(" ")
        };
        let band = |boards: [usize; 3]| {
            let line = |row| boards.map(|board| third(board, row)).join(" | ");
            let owners = boards.map(|board| name(position.owner(board), "."));
            let (top, middle, bottom) = (line(0), line(1), line(2));
            format!("{top}\n{middle}    {}\n{bottom}", owners.join(" "))
        };
        let bands = [[0, 1, 2], [3, 4, 5], [6, 7, 8]].map(band);
        bands.join("\n------+-------+------\n")
    }

    /// The boards that can be played in are lit, and a won one has its owner's colour.
    fn picture(&self, position: &Position) -> Picture {
        let mut picture = Picture::board([10.4; 2], [28, 34, 42]);
        let centre = |place: u8| {
            let (board, cell) = (place / 9, place % 9);
            let along = |board: u8, cell: u8| 0.9 + 3.3 * f32::from(board) + f32::from(cell);
            [along(board % 3, cell % 3), along(board / 3, cell / 3)]
        };
        for place in 0..81 {
            let board = usize::from(place / 9);
            let colour = match position.owner(board) {
                Some(Side::First) => [190, 184, 168],
                Some(Side::Second) => [70, 70, 82],
                None if position.is_playable(board) => [214, 160, 66],
                None => [56, 118, 118],
            };
            picture.tile(centre(place), [0.94; 2], colour);
            picture.text(centre(place), 0.3, place, IVORY_AND_EBONY[1]);
        }
        for place in 0..81 {
            if let Some(side) = position.mark(place).map(Side::index) {
                picture.disc(centre(place), 0.38, IVORY_AND_EBONY[side]);
                picture.text(
                    centre(place),
                    0.5,
                    Self::SIDES[side],
                    IVORY_AND_EBONY[1 - side],
                );
            }
        }
        picture
    }
}
