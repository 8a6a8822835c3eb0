//! The board as text. Stars are capitals and Moons small letters, by the initials of their colours.

use tdlab_core::game::Side;

use super::board::{STOPS, place};
use super::{COLOURS, Position};

/// Rows and columns from the middle to the ring. They must be enough for no two stops to share a
/// cell.
const RADIUS: [f32; 2] = [14.0, 34.0];

fn text_of(position: &Position, stop: u8) -> String {
    let mut initials = String::new();
    for side in Side::BOTH {
        for colour in (0..5).filter(|&colour| position.piece(side, colour) == Some(stop)) {
            let initial = &COLOURS[colour][..1];
            match side {
                Side::First => initials += &initial.to_uppercase(),
                Side::Second => initials += initial,
            }
        }
    }
    match stop {
        _ if !initials.is_empty() => initials,
        _ if position.black >> stop & 1 == 1 => "#".into(),
        _ if position.grey >> stop & 1 == 1 => "+".into(),
        ..10 => "o".into(),
        _ => ".".into(),
    }
}

pub fn draw(position: &Position) -> String {
    let mut rows = vec![vec![' '; 2 * RADIUS[1] as usize + 2]; 2 * RADIUS[0] as usize + 1];
    for stop in 0..STOPS {
        let text = text_of(position, stop);
        let [x, y] = place(stop);
        let row = ((1.0 + y) * RADIUS[0]).round() as usize;
        let column = ((1.0 + x) * RADIUS[1]).round() as usize;
        for (cell, letter) in rows[row][column..].iter_mut().zip(text.chars()) {
            *cell = letter;
        }
    }
    let mut board = String::new();
    for row in rows {
        board += String::from_iter(row).trim_end();
        board.push('\n');
    }
    let [stars, moons] = Side::BOTH.map(|side| position.exits(side));
    let exits = format!("Stars: {stars} out (capitals). Moons: {moons} out.");
    let board = board.trim_end();
    format!("{board}\n{exits} # is a black block and + a grey one.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stop_has_a_cell_of_its_own() {
        let text = draw(&Position::start());
        let board = text.rsplit_once('\n').unwrap().0;
        let counts = [".", "#", "Ww", "Gg"].map(|mark| board.matches(mark).count());
        assert_eq!(counts, [90, 5, 1, 1]);
    }
}
