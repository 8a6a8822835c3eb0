//! The board as a picture. Pieces that are out gather in the middle.

use tdlab_core::game::{Colour, IVORY_AND_EBONY, Picture, Side};

use super::Position;
use super::board::{CHAINS, STOPS, place};

const RADIUS: f32 = 8.0;
const MIDDLE: f32 = RADIUS + 1.2;
const COLOURS: [Colour; 5] = [
    [247, 247, 247],
    [56, 120, 242],
    [230, 51, 43],
    [250, 209, 38],
    [46, 179, 82],
];
const NIGHT: Colour = [52, 64, 98];
const TRACK: Colour = [107, 102, 107];
const STOP: Colour = [204, 189, 153];
const BLOCKS: [Colour; 2] = [[18, 18, 20], [148, 153, 161]];

fn centre_of(stop: u8) -> [f32; 2] {
    place(stop).map(|along| MIDDLE + RADIUS * along)
}

pub fn draw(position: &Position) -> Picture {
    let mut picture = Picture::board([2.0 * MIDDLE; 2], NIGHT);
    picture.spot([MIDDLE; 2], RADIUS + 0.12, TRACK);
    picture.spot([MIDDLE; 2], RADIUS - 0.12, NIGHT);
    for chain in &CHAINS[5..] {
        let [from, to] = chain.ends.map(|end| centre_of(end as u8));
        picture.line(from, to, 0.24, TRACK);
    }
    for stop in 0..STOPS {
        let (centre, own) = (centre_of(stop), COLOURS[usize::from(stop % 5)]);
        // A corner is a ring of its colour, and a goal is filled with it.
        match stop {
            0..5 => {
                picture.spot(centre, 0.95, own);
                picture.spot(centre, 0.8, STOP);
            }
            5..10 => picture.spot(centre, 0.55, own),
            _ => picture.spot(centre, 0.33, STOP),
        }
        picture.text(centre, 0.36, stop, IVORY_AND_EBONY[1]);
    }
    for (stops, colour) in position.blocks().into_iter().zip(BLOCKS) {
        for stop in stops {
            picture.block(centre_of(stop), [0.6; 2], colour);
        }
    }
    for (side, emblem) in Side::BOTH.into_iter().zip(['★', '☾']) {
        let sign = f32::from(side.sign());
        for (colour, body) in COLOURS.into_iter().enumerate() {
            let centre = match position.piece(side, colour) {
                None => [MIDDLE + 0.8 * (colour as f32 - 2.0), MIDDLE + 0.5 * sign],
                // Both sides begin on the corners.
                Some(stop @ 0..5) => [centre_of(stop)[0] - 0.42 * sign, centre_of(stop)[1]],
                Some(stop) => centre_of(stop),
            };
            picture.disc(centre, 0.4, body);
            picture.text(centre, 0.6, emblem, IVORY_AND_EBONY[1]);
        }
    }
    picture
}
