//! The board as a picture, in checker diameters. White's home is at the bottom right.

use tdlab_core::game::{Colour, IVORY_AND_EBONY, Picture, Side};

use crate::backgammon::rules::{BAR, OFF, Position};

const SIZE: [f32; 2] = [15.8, 13.4];
const MIDDLE: [f32; 2] = [SIZE[0] / 2.0, SIZE[1] / 2.0];
/// From the middle to the top and the bottom of the field.
const FIELD: f32 = 5.7;
/// From the middle to the cube's place, and to the trays.
const TRAY: f32 = 7.2;
/// A point shows this many checkers, and the last of them says how many there are.
const MOST_SHOWN: u8 = 5;
const WOOD: Colour = [139, 94, 58];
const FELT: Colour = [31, 104, 82];
const POINTS: [Colour; 2] = [[214, 182, 126], [178, 66, 48]];

/// The place that lies so far to the right of the middle, and so far below it.
fn from_middle(right: f32, down: f32) -> [f32; 2] {
    [MIDDLE[0] + right, MIDDLE[1] + down]
}

/// How far one of White's points lies to the right of the middle, and 1 if it is at the bottom or
/// −1 at the top.
fn place_of(point: u8) -> (f32, f32) {
    let (column, half) = match point {
        ..=12 => (point - 1, 1.0),
        _ => (24 - point, -1.0),
    };
    let past_the_bar = f32::from(column >= 6);
    (6.0 - f32::from(column) - past_the_bar, half)
}

/// Each side's numbers for the points are in its colour.
fn empty_board() -> Picture {
    let mut picture = Picture::board(SIZE, WOOD);
    for right in [-3.5, 3.5] {
        picture.tile(from_middle(right, 0.0), [6.0, 2.0 * FIELD], FELT);
    }
    for point in 1..BAR {
        let (right, half) = place_of(point);
        let corners = [(-0.47, FIELD), (0.47, FIELD), (0.0, 1.0)];
        let corners = corners.map(|(aside, down)| from_middle(right + aside, half * down));
        picture.polygon(&corners, POINTS[usize::from(point % 2)]);
        let numbers = [(point, 0.28), (BAR - point, 0.72)];
        for ((number, beyond), colour) in numbers.into_iter().zip(IVORY_AND_EBONY) {
            let centre = from_middle(right, half * (FIELD + beyond));
            picture.text(centre, 0.42, number, colour);
        }
    }
    picture
}

fn add_die(picture: &mut Picture, [x, y]: [f32; 2], number: u8, roller: Side) {
    picture.tile([x, y], [0.9; 2], IVORY_AND_EBONY[roller.index()]);
    let mut pips = Vec::from_iter((number % 2 == 1).then_some((0.0, 0.0)));
    for (right, down) in &[(0.25, -0.25), (0.25, 0.25), (0.25, 0.0)][..usize::from(number / 2)] {
        pips.extend([(*right, *down), (-right, -down)]);
    }
    let ink = IVORY_AND_EBONY[roller.opponent().index()];
    for (right, down) in pips {
        picture.spot([x + right, y + down], 0.085, ink);
    }
}

impl Position {
    pub(crate) fn picture(&self) -> Picture {
        let mut picture = empty_board();
        for side in Side::BOTH {
            for point in OFF..=BAR {
                self.add_checkers(&mut picture, side, point);
            }
        }
        if self.cube.owner.is_some() || self.terms.has_cube {
            let owner = self.cube.owner.map_or(0, Side::sign);
            let centre = from_middle(-TRAY, 5.0 * f32::from(owner));
            let [body, ink] = IVORY_AND_EBONY;
            picture.block(centre, [0.95; 2], body);
            picture.text(centre, 0.5, self.cube.value(), ink);
        }
        if let Some(dice) = self.dice() {
            let right = 3.5 * f32::from(self.on_roll.sign());
            for (number, aside) in [(dice.high(), -0.6), (dice.low(), 0.6)] {
                let centre = from_middle(right + aside, 0.0);
                add_die(&mut picture, centre, number, self.on_roll);
            }
        }
        picture
    }

    fn add_checkers(&self, picture: &mut Picture, side: Side, point: u8) {
        let (count, own_half) = (self.checkers(side, point), f32::from(side.sign()));
        let [body, ink] = [side, side.opponent()].map(|it| IVORY_AND_EBONY[it.index()]);
        let (right, half) = match (point, side) {
            (OFF, _) => {
                for number in 0..count {
                    let down = own_half * (FIELD - 0.15 - 0.33 * f32::from(number));
                    picture.block(from_middle(TRAY, down), [0.9, 0.27], body);
                }
                return;
            }
            (BAR, _) => (0.0, -own_half),
            (_, Side::First) => place_of(point),
            (_, Side::Second) => place_of(BAR - point),
        };
        // A point fills from the edge, and the bar from the middle.
        let (first, step) = if point == BAR {
            (1.0, 1.0)
        } else {
            (FIELD - 0.5, -1.0)
        };
        let centre = |row: u8| from_middle(right, half * (first + step * f32::from(row)));
        for row in 0..count.min(MOST_SHOWN) {
            picture.disc(centre(row), 0.47, body);
        }
        if count > MOST_SHOWN {
            picture.text(centre(MOST_SHOWN - 1), 0.55, count, ink);
        }
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Form;

    use super::*;

    #[test]
    fn every_checker_stands_by_its_points_number_and_the_dice_have_their_pips() {
        let rolled = Position::from_id("4HPwATDgc/ABMA").unwrap();
        let picture = rolled.with_dice("63".parse().unwrap()).unwrap().picture();
        let shapes = || picture.shapes.iter();
        for colour in IVORY_AND_EBONY {
            let own = || shapes().filter(|shape| shape.colour == colour);
            let on_point = |number: &str| {
                let is_it = |form: &Form| matches!(form, Form::Text { text, .. } if text == number);
                let [x, y] = own().find(|shape| is_it(&shape.form)).unwrap().centre;
                let discs = own().filter(|shape| matches!(shape.form, Form::Disc { .. }));
                let is_near = |at: [f32; 2]| at[0] == x && (at[1] - y).abs() < FIELD;
                discs.filter(|disc| is_near(disc.centre)).count()
            };
            let counts = ["24", "13", "8", "6", "1"].map(on_point);
            assert_eq!(counts, [2, 5, 3, 5, 0]);
        }
        let pips = shapes().filter(|shape| matches!(shape.form, Form::Spot { .. }));
        assert_eq!(pips.count(), 9);
    }
}
