//! The board as text, from the side that is X.

use std::fmt;

use tdlab_core::game::Side;

use crate::backgammon::rules::{BAR, OFF, Position, mirror};

const ROWS: u8 = 5;
const TOP: [u8; 12] = [13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24];
const BOTTOM: [u8; 12] = [12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];

fn line(points: [u8; 12], edge: char, cell: &dyn Fn(u8) -> String) -> String {
    let cells = points.map(|point| format!("{:>3}", cell(point)));
    let (left, right) = (cells[..6].concat(), cells[6..].concat());
    format!("{edge}{left} {edge}{right} {edge}")
}

/// From the side on roll.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let top = self.border(TOP, 'O', self.on_roll.opponent());
        writeln!(f, "{top}")?;
        for row in 1..=ROWS {
            writeln!(f, "{}", self.row(TOP, row))?;
        }
        writeln!(f, "{}", line(TOP, '|', &|_| String::new()))?;
        for row in (1..=ROWS).rev() {
            writeln!(f, "{}", self.row(BOTTOM, row))?;
        }
        write!(f, "{}", self.border(BOTTOM, 'X', self.on_roll))
    }
}

impl Position {
    /// The points' numbers, and how one side stands.
    fn border(&self, points: [u8; 12], mark: char, side: Side) -> String {
        let (numbers, pips) = (
            line(points, '+', &|point| point.to_string()),
            self.pips(side),
        );
        let (bar, off) = (self.checkers(side, BAR), self.checkers(side, OFF));
        format!("{numbers}  {mark}: {pips} pips, {bar} on the bar, {off} off")
    }

    fn row(&self, points: [u8; 12], row: u8) -> String {
        line(points, '|', &|point| {
            let (own, opposing) = (self.own()[point], self.opposing()[mirror(point)]);
            match own + opposing {
                count if row == ROWS && count > ROWS => count.to_string(),
                count if count >= row => if own > 0 { "X" } else { "O" }.into(),
                _ => if row == 1 { "." } else { " " }.into(),
            }
        })
    }

    /// With White as X, and the cube.
    pub(crate) fn diagram(mut self) -> String {
        self.on_roll = Side::First;
        let Some(owner) = self.cube.owner else {
            return self.to_string();
        };
        let mark = if owner == Side::First { 'X' } else { 'O' };
        format!("{self}\n{mark} owns the cube at {}", self.cube.value())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_diagram_shows_every_checker_where_it_stands() {
        let diagram = Position::from_id("4HPwAVDQ5+ADIA").unwrap().to_string();
        let lines: Vec<&str> = diagram.lines().collect();
        let top = "+ 13 14 15 16 17 18 + 19 20 21 22 23 24 +  O: 168 pips, 1 on the bar, 0 off";
        assert_eq!(lines[0], top);
        assert_eq!(lines[1], "|  X  .  .  .  O  . |  O  .  .  .  .  X |");
        assert_eq!(diagram.matches('X').count(), 15 + 1);
        assert_eq!(diagram.matches('O').count(), 14 + 1);
    }
}
