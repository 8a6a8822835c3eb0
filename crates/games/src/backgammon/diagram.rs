//! The board as text, from the side that is X.

use std::fmt;

use tdlab_core::game::Side;

use super::position::mirror;
use super::{BAR, OFF, Position};

const ROWS: u8 = 5;

/// From the side on roll.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let halves = [
            [13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24],
            [12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1],
        ];
        let line = |points: [u8; 12], edge: char, cell: &dyn Fn(u8) -> String| {
            let [left, right] = [&points[..6], &points[6..]]
                .map(|six| six.iter().map(|&point| cell(point)).collect::<String>());
            format!("{edge}{left} {edge}{right} {edge}")
        };
        let stack = |row: u8| {
            move |point: u8| {
                let (own, opposing) = (self.own()[point], self.opposing()[mirror(point)]);
                match own + opposing {
                    count if row == ROWS && count > ROWS => format!("{count:>3}"),
                    count if count >= row => format!("{:>3}", if own > 0 { 'X' } else { 'O' }),
                    _ => format!("{:>3}", if row == 1 { '.' } else { ' ' }),
                }
            }
        };
        let numbers = |points, mark: char, side| {
            let pips = self.pips(side);
            let bar = self.checkers(side, BAR);
            let off = self.checkers(side, OFF);
            format!(
                "{}  {mark}: {pips} pips, {bar} on the bar, {off} off",
                line(points, '+', &|point| format!("{point:>3}"))
            )
        };
        writeln!(f, "{}", numbers(halves[0], 'O', self.on_roll.opponent()))?;
        (1..=ROWS).try_for_each(|row| writeln!(f, "{}", line(halves[0], '|', &stack(row))))?;
        writeln!(f, "{}", line(halves[0], '|', &|_| "   ".into()))?;
        (1..=ROWS)
            .rev()
            .try_for_each(|row| writeln!(f, "{}", line(halves[1], '|', &stack(row))))?;
        write!(f, "{}", numbers(halves[1], 'X', self.on_roll))
    }
}

impl Position {
    pub(super) fn diagram(&self, reader: Side) -> String {
        let board = Self {
            on_roll: reader,
            ..*self
        }
        .to_string();
        match self.cube.owner {
            Some(owner) => format!(
                "{board}\n{} owns the cube at {}",
                if owner == reader { 'X' } else { 'O' },
                self.cube.value()
            ),
            None => board,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_diagram_shows_every_checker_where_it_stands() {
        let diagram = Position::from_id("4HPwAVDQ5+ADIA").unwrap().to_string();
        let lines: Vec<&str> = diagram.lines().collect();
        assert_eq!(
            lines[0],
            "+ 13 14 15 16 17 18 + 19 20 21 22 23 24 +  O: 168 pips, 1 on the bar, 0 off"
        );
        assert_eq!(lines[1], "|  X  .  .  .  O  . |  O  .  .  .  .  X |");
        assert_eq!(
            [diagram.matches('X').count(), diagram.matches('O').count()],
            [15 + 1, 14 + 1]
        );
    }
}
