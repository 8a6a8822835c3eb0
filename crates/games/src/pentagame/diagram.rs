//! The board as text. Stars are capitals and Moons small letters, by the initials of their colours.

use tdlab_core::game::{Playable, Side};

use super::board::{STOPS, place};
use super::{COLOURS, Pentagame, Position};

/// Rows and columns from the middle to the ring. They must be enough for no two stops to share a
/// cell.
const RADIUS: [f32; 2] = [14.0, 34.0];

pub fn draw(position: &Position) -> String {
    let initial = |side: Side, colour: usize| match side {
        Side::First => COLOURS[colour][..1].to_uppercase(),
        Side::Second => COLOURS[colour][..1].to_owned(),
    };
    let mut rows = vec![vec![' '; 2 * RADIUS[1] as usize + 2]; 2 * RADIUS[0] as usize + 1];
    for stop in 0..STOPS {
        let pieces = Side::BOTH
            .into_iter()
            .flat_map(|side| (0..5).map(move |colour| (side, colour)));
        let here = pieces.filter(|&(side, colour)| position.piece(side, colour) == Some(stop));
        let text = match here
            .map(|(side, colour)| initial(side, colour))
            .collect::<String>()
        {
            text if !text.is_empty() => text,
            _ if position.black >> stop & 1 == 1 => "#".into(),
            _ if position.grey >> stop & 1 == 1 => "+".into(),
            _ => if stop < 10 { "o" } else { "." }.into(),
        };
        let [x, y] = place(stop);
        let [row, column] =
            [(1.0 + y) * RADIUS[0], (1.0 + x) * RADIUS[1]].map(|at| at.round() as usize);
        for (cell, letter) in rows[row][column..].iter_mut().zip(text.chars()) {
            *cell = letter;
        }
    }
    let lines: Vec<String> = rows
        .iter()
        .map(|row| row.iter().collect::<String>().trim_end().into())
        .collect();
    let [stars, moons] = Side::BOTH.map(|side| {
        format!(
            "{}: {} out",
            Pentagame::SIDES[side.index()],
            position.exits(side)
        )
    });
    format!(
        "{}\n{stars} (capitals). {moons}. # is a black block and + a grey one.",
        lines.join("\n").trim_end()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stop_has_a_cell_of_its_own() {
        let text = draw(&Position::start());
        let board = text.rsplit_once('\n').unwrap().0;
        assert_eq!(
            [".", "#", "Ww", "Gg"].map(|mark| board.matches(mark).count()),
            [90, 5, 1, 1]
        );
    }
}
