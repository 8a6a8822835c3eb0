//! The pentagram, with its pieces and blocks. Pieces that are out gather in the middle.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use tdlab_core::game::{Game, Side};
use tdlab_games::pentagame::board::{CHAINS, STOPS, place};
use tdlab_games::pentagame::{Move, Pentagame, Phase, Position};

use crate::render::props::{BASE, EBONY, GOLD, IVORY, Shadow, TARGET, WALNUT, arc, at};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, props, textures};
use crate::scene::{Scene, Shot};
use crate::spots::Spotted;

const RADIUS: f32 = 8.0;
const CLOTH: f32 = RADIUS + 1.15;
const OUTER: f32 = CLOTH + 0.5;
const COLOURS: [Color; 5] = [
    Color::new(0.97, 0.97, 0.97, 1.0),
    Color::new(0.22, 0.47, 0.95, 1.0),
    Color::new(0.90, 0.20, 0.17, 1.0),
    Color::new(0.98, 0.82, 0.15, 1.0),
    Color::new(0.18, 0.70, 0.32, 1.0),
];
const NIGHT: Color = Color::new(0.17, 0.21, 0.33, 1.0);
const TRACK: Color = Color::new(0.42, 0.40, 0.42, 1.0);
const STOP: Color = Color::new(0.80, 0.74, 0.60, 1.0);
const BLOCKS: [Color; 2] = [
    Color::new(0.07, 0.07, 0.08, 1.0),
    Color::new(0.58, 0.60, 0.63, 1.0),
];
/// Where a block waits to be set down.
const HAND: Vec3 = vec3(0.0, 1.8, 0.0);

fn centre_of(stop: u8) -> Vec3 {
    let [x, z] = place(stop);
    RADIUS * vec3(x, 0.0, z)
}

fn radius_of(stop: u8) -> f32 {
    if stop < 5 {
        0.95
    } else if stop < 10 {
        0.55
    } else {
        0.3
    }
}

/// Two pieces on one corner stand side by side.
fn piece_place(position: &Position, side: Side, colour: usize) -> Vec3 {
    let Some(stop) = position.piece(side, colour) else {
        return vec3(
            0.72 * (colour as f32 - 2.0),
            0.0,
            0.1 + 0.85 * f32::from(side.sign()),
        );
    };
    let all = Side::BOTH
        .into_iter()
        .flat_map(|side| (0..5).map(move |colour| (side, colour)));
    let here: Vec<_> = all
        .filter(|&(side, colour)| position.piece(side, colour) == Some(stop))
        .collect();
    centre_of(stop)
        + Vec3::X
            * if here.len() == 1 {
                0.0
            } else if here[0] == (side, colour) {
                -0.45
            } else {
                0.45
            }
}

/// The five blocks of each shade: on the board, in hand, or in the supply inside the ring.
fn block_places(position: &Position) -> [Vec<Vec3>; 2] {
    let [black, grey] = position.blocks();
    let lifted = if let Phase::Grey(lifted) = position.phase() {
        lifted
    } else {
        None
    };
    let on_board =
        |&stop: &u8| centre_of(stop) + Vec3::Y * if lifted == Some(stop) { 0.9 } else { 0.0 };
    let supply = |number: usize| match position.phase() {
        Phase::Grey(None) if number == grey.len() => HAND,
        _ => 0.68 * RADIUS * centre_of(5 + number as u8).normalize(),
    };
    [
        black
            .iter()
            .map(on_board)
            .chain((black.len() < 5).then_some(HAND))
            .collect(),
        grey.iter()
            .map(on_board)
            .chain((grey.len()..5).map(supply))
            .collect(),
    ]
}

pub struct Pentagram {
    wood: Texture2D,
    lettering: Lettering,
    board: Model,
    numbers: Model,
    rim: Model,
    /// For each side, the part in the piece's colour and the part in the side's.
    pieces: [[Model; 2]; 2],
    block: Model,
    halo: Model,
    disc: Model,
    shadow: Shadow,
}

fn board() -> Model {
    let mut board = props::pool_of_light([OUTER; 2]);
    board.add(
        &Model::ring(
            &[
                (OUTER - 0.2, BLACK.with_alpha(0.7)),
                (OUTER + 0.8, BLACK.with_alpha(0.0)),
            ],
            64,
        ),
        at(vec3(0.2, -BASE, -0.1), 1.0),
        WHITE,
    );
    board.join(
        &Model::ring(&[(0.0, WHITE), (CLOTH + 0.1, LIGHTGRAY)], 64),
        NIGHT,
    );
    board.join(
        &Model::ring(&[(RADIUS - 0.12, WHITE), (RADIUS + 0.12, WHITE)], 96),
        TRACK,
    );
    for chain in &CHAINS[5..] {
        let [from, to] = chain.ends.map(|end| centre_of(end as u8));
        let side = 0.12 * (to - from).cross(Vec3::Y).normalize();
        board.join(
            &Model::quad([from - side, from + side, to - side, to + side]),
            TRACK,
        );
    }
    for stop in 0..STOPS {
        let (place, radius) = (at(centre_of(stop), 1.0), radius_of(stop));
        board.add(
            &props::disc(radius),
            place,
            if stop < 10 {
                COLOURS[usize::from(stop % 5)]
            } else {
                STOP
            },
        );
        // A corner is a ring of its colour, and a goal is filled with it.
        (stop < 5).then(|| board.add(&props::disc(radius - 0.13), place, STOP));
    }
    board
}

/// The numbers by which moves name the stops. A corner or a goal is usually covered, so its number
/// stands beside it.
fn numbers(lettering: &Lettering) -> Model {
    let mut numbers = Model::default();
    for stop in 0..STOPS {
        let (label, centre) = (lettering.label(&stop.to_string()), centre_of(stop));
        match stop {
            0..5 => numbers.add(
                &label,
                at(
                    centre + 1.65 * centre.normalize().cross(Vec3::Y) + 0.07 * centre,
                    0.9,
                ),
                IVORY,
            ),
            5..10 => numbers.add(&label, at(centre + 1.25 * centre.normalize(), 0.9), IVORY),
            _ => numbers.add(&label, at(centre, 0.6), EBONY),
        }
    }
    numbers
}

/// A Star has a pale foot and a star on top; a Moon has a dark foot and a dark ball.
fn pieces() -> [[Model; 2]; 2] {
    let body = Model::lathe(
        &[
            (0.33, 0.1),
            (0.31, 0.2),
            (0.2, 0.5),
            (0.12, 0.85),
            (0.0, 0.9),
        ],
        18,
    )
    .glossed(0.5);
    let foot = Model::lathe(
        &[
            (0.0, 0.0),
            (0.39, 0.0),
            (0.39, 0.1),
            (0.35, 0.14),
            (0.0, 0.14),
        ],
        18,
    );
    let point = Model::loft(
        &[
            ([-0.13, 0.0], [0.13, 0.0], 0.11),
            ([-0.07, 0.2], [0.07, 0.2], 0.06),
            ([-0.001, 0.42], [0.001, 0.42], 0.001),
        ],
        6,
    );
    let (mut star, mut moon) = (foot.clone(), foot);
    for number in 0..5u8 {
        let turn =
            Mat4::from_rotation_x(-0.75) * Mat4::from_rotation_z(TAU * f32::from(number) / 5.0);
        star.add(&point, at(Vec3::Y * 1.05, 1.0) * turn, WHITE);
    }
    moon.add(&props::sphere(0.25), at(Vec3::Y * 1.0, 1.0), WHITE);
    [
        [body.clone(), star.painted(|_| IVORY, 0.5)],
        [body, moon.painted(|_| EBONY, 0.9)],
    ]
}

impl Scene<Pentagame> for Pentagram {
    const EXTENT: [f32; 2] = [0.85 * OUTER, 1.03 * OUTER];

    fn new() -> Self {
        let profile = [
            (OUTER, -BASE),
            (OUTER, 0.1),
            (OUTER - 0.1, 0.2),
            (CLOTH + 0.1, 0.2),
            (CLOTH, 0.1),
            (CLOTH, -0.05),
        ];
        let lettering = Lettering::new("0123456789");
        Self {
            wood: textures::wood(),
            numbers: numbers(&lettering),
            lettering,
            board: board(),
            rim: Model::lathe(&profile, 96)
                .painted(|_| WALNUT, 0.3)
                .mapped(|at| at.xz() / OUTER / 2.0 + 0.5),
            pieces: pieces(),
            block: Model::rounded_box(Vec3::splat(0.29), 0.06, 1)
                .glossed(0.6)
                .moved(at(Vec3::Y * 0.29, 1.0)),
            halo: props::halo(),
            disc: props::disc(1.0),
            shadow: Shadow::new(),
        }
    }

    fn draw(&self, shot: &Shot<Pentagame>, canvas: &mut Canvas) {
        let (before, next) = (&shot.state, shot.next(&Pentagame));
        let progress = shot.action.map_or(1.0, |(_, progress)| progress / 0.85);
        let (mut ground, mut solids) = (Model::default(), Model::default());
        if let Some(entry) = &shot.entry {
            let is_picking =
                entry.clicked.is_empty() && matches!(next.phase(), Phase::Piece | Phase::Lift);
            for stop in if is_picking {
                entry.next_spots()
            } else {
                entry.clicked.clone()
            } {
                ground.add(
                    &self.halo,
                    at(centre_of(stop), 2.7 * radius_of(stop).max(0.45)),
                    GOLD,
                );
            }
            for stop in entry.next_spots().into_iter().filter(|_| !is_picking) {
                let (mark, size) = if stop < 10 {
                    (&self.halo, 2.7 * radius_of(stop))
                } else {
                    (&self.disc, 0.36)
                };
                ground.add(mark, at(centre_of(stop), size), TARGET);
            }
        }
        let chosen = shot
            .entry
            .as_ref()
            .and_then(|entry| entry.clicked.first().copied());
        let held_piece = (Pentagame.turn(&next).side().zip(chosen)).and_then(|(mover, stop)| {
            Some((
                mover,
                (0..5).find(|&colour| next.piece(mover, colour) == Some(stop))?,
            ))
        });
        for (side, colour) in Side::BOTH
            .into_iter()
            .flat_map(|side| (0..5).map(move |colour| (side, colour)))
        {
            let [from, to] = [before, &next].map(|position| piece_place(position, side, colour));
            // A piece that goes out touches its goal on the way.
            let goes_out =
                next.piece(side, colour).is_none() && before.piece(side, colour).is_some();
            let goal = centre_of(5 + colour as u8);
            let centre = match shot.action {
                Some((Move::Go { .. } | Move::Swap { .. }, _)) if goes_out && progress < 0.55 => {
                    arc(from, goal, progress / 0.55, 1.5)
                }
                Some((Move::Go { .. } | Move::Swap { .. }, _)) if goes_out => {
                    arc(goal, to, (progress - 0.55) / 0.45, 1.0)
                }
                _ => arc(from, to, progress, (0.3 * from.distance(to)).min(1.8)),
            };
            let centre = shot
                .held
                .filter(|_| held_piece == Some((side, colour)))
                .unwrap_or(centre);
            self.shadow.cast(&mut ground, centre, 0.0, 0.75);
            let [body, trim] = &self.pieces[side.index()];
            solids.add(body, at(centre, 1.1), COLOURS[colour]);
            solids.add(trim, at(centre, 1.1), WHITE);
        }
        for ((old, new), colour) in block_places(before)
            .into_iter()
            .zip(block_places(&next))
            .zip(BLOCKS)
        {
            let mut vacated = old.iter().filter(|place| !new.contains(place));
            for &to in &new {
                let from = if old.contains(&to) {
                    to
                } else {
                    *vacated.next().unwrap_or(&to)
                };
                let centre = arc(from, to, progress, 0.8);
                self.shadow.cast(&mut ground, centre, 0.0, 0.7);
                solids.add(&self.block, at(centre, 1.0), colour);
            }
        }
        canvas.draw(Layer::Ground, &self.board, None);
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Ground, &self.numbers, Some(&self.lettering.texture));
        canvas.draw(Layer::Solid, &self.rim, Some(&self.wood));
        canvas.draw(Layer::Solid, &solids, None);
    }

    /// A piece or block under the pointer counts for its stop.
    fn pick(&self, shot: &Shot<Pentagame>, ray: Ray) -> Option<u8> {
        let position = shot.next(&Pentagame);
        let is_over = |place: Vec3, top: u8| {
            (1..=top)
                .filter_map(|step| ray.at_height(0.15 * f32::from(step)))
                .any(|spot| (spot - place).xz().length() < 0.28)
        };
        let pieces = Side::BOTH
            .into_iter()
            .flat_map(|side| (0..5).map(move |colour| (side, colour)));
        let piece = pieces
            .filter(|&(side, colour)| is_over(piece_place(&position, side, colour), 9))
            .find_map(|(side, colour)| position.piece(side, colour));
        let block = position
            .blocks()
            .concat()
            .into_iter()
            .find(|&stop| is_over(centre_of(stop), 4));
        let spot = ray.at_height(0.0)?;
        let gap = |stop: u8| centre_of(stop).distance(spot) - radius_of(stop);
        let nearest = (0..STOPS)
            .min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
            .filter(|&stop| gap(stop) < 0.3);
        let wanted = shot
            .entry
            .as_ref()
            .map(|entry| entry.next_spots())
            .unwrap_or_default();
        [piece, block, nearest]
            .into_iter()
            .flatten()
            .min_by_key(|stop| !wanted.contains(stop))
    }

    fn paths(&self, shot: &Shot<Pentagame>, mv: Move) -> Vec<[Vec3; 2]> {
        let stops = &Pentagame.clicks(&shot.next(&Pentagame), mv)[0];
        stops
            .first()
            .zip(stops.last())
            .map(|(&from, &to)| [centre_of(from), centre_of(to)])
            .into_iter()
            .collect()
    }
}
