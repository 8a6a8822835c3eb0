//! The pentagram, with its pieces and blocks. Pieces that are out gather in the middle.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use tdlab_core::game::{Game, Side};
use tdlab_games::pentagame::board::{CHAINS, STOPS, place};
use tdlab_games::pentagame::{Move, Pentagame, Phase, Position};

use crate::games::spots::{Spotted, likeliest};
use crate::render::props::{BASE, EBONY, GOLD, IVORY, Shadow, TARGET, WALNUT, arc};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, at, props, textures};
use crate::scene::{Scene, Shot};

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
    match stop {
        0..5 => 0.95,
        5..10 => 0.55,
        _ => 0.3,
    }
}

/// Each piece's side and colour.
fn all_pieces() -> impl Iterator<Item = (Side, usize)> {
    let pieces_of = |side| (0..5).map(move |colour| (side, colour));
    Side::BOTH.into_iter().flat_map(pieces_of)
}

/// Two pieces on one corner stand side by side.
fn piece_place(position: &Position, side: Side, colour: usize) -> Vec3 {
    let Some(stop) = position.piece(side, colour) else {
        let z = 0.1 + 0.85 * f32::from(side.sign());
        return vec3(0.72 * (colour as f32 - 2.0), 0.0, z);
    };
    let is_here = |&(side, colour): &(Side, usize)| position.piece(side, colour) == Some(stop);
    let aside = match all_pieces().filter(is_here).collect::<Vec<_>>()[..] {
        [_] => 0.0,
        [first, ..] if first == (side, colour) => -0.45,
        _ => 0.45,
    };
    centre_of(stop) + Vec3::X * aside
}

/// The five blocks of each shade: on the board, in hand, or in the supply inside the ring.
fn block_places(position: &Position) -> [Vec<Vec3>; 2] {
    let [black, grey] = position.blocks();
    let on_board = |&stop: &u8| match position.phase() {
        Phase::Grey(Some(lifted)) if lifted == stop => centre_of(stop) + Vec3::Y * 0.9,
        _ => centre_of(stop),
    };
    let supply = |number: usize| match position.phase() {
        Phase::Grey(None) if number == grey.len() => HAND,
        _ => 0.68 * RADIUS * centre_of(5 + number as u8).normalize(),
    };
    let blacks = black.iter().map(on_board);
    let blacks = blacks.chain((black.len() < 5).then_some(HAND));
    let greys = grey.iter().map(on_board).chain((grey.len()..5).map(supply));
    [blacks.collect(), greys.collect()]
}

pub struct Pentagram {
    wood: Texture2D,
    lettering: Lettering,
    board: Model,
    numbers: Model,
    rim: Model,
    /// For each side, the body in the piece's colour and the trim in the side's.
    pieces: [[Model; 2]; 2],
    block: Model,
    halo: Model,
    disc: Model,
    shadow: Shadow,
}

fn board() -> Model {
    let mut board = props::pool_of_light([OUTER; 2]);
    let shadow = props::fading_ring(BLACK, &[OUTER - 0.2, OUTER + 0.8], &[0.7, 0.0], 64);
    board.put(&shadow, vec3(0.2, -BASE, -0.1), 1.0, WHITE);
    let cloth = Model::ring(&[(0.0, WHITE), (CLOTH + 0.1, LIGHTGRAY)], 64);
    board.join(&cloth, NIGHT);
    let circle = Model::ring(&[(RADIUS - 0.12, WHITE), (RADIUS + 0.12, WHITE)], 96);
    board.join(&circle, TRACK);
    for chain in &CHAINS[5..] {
        let [from, to] = chain.ends.map(|end| centre_of(end as u8));
        let side = 0.12 * (to - from).cross(Vec3::Y).normalize();
        let line = Model::quad([from - side, from + side, to - side, to + side]);
        board.join(&line, TRACK);
    }
    for stop in 0..STOPS {
        let (place, radius) = (at(centre_of(stop), 1.0), radius_of(stop));
        let own = COLOURS[usize::from(stop % 5)];
        let colour = if stop < 10 { own } else { STOP };
        board.add(&props::disc(radius), place, colour);
        // A corner is a ring of its colour, and a goal is filled with it.
        if stop < 5 {
            board.add(&props::disc(radius - 0.13), place, STOP);
        }
    }
    board
}

/// The numbers by which moves name the stops. A corner or a goal is usually covered, so its number
/// stands beside it.
fn numbers(lettering: &Lettering) -> Model {
    let mut numbers = Model::default();
    for stop in 0..STOPS {
        let (label, centre) = (lettering.label(&stop.to_string()), centre_of(stop));
        let beside = centre + 1.65 * centre.normalize().cross(Vec3::Y) + 0.07 * centre;
        match stop {
            0..5 => numbers.put(&label, beside, 0.9, IVORY),
            5..10 => numbers.put(&label, centre + 1.25 * centre.normalize(), 0.9, IVORY),
            _ => numbers.put(&label, centre, 0.6, EBONY),
        }
    }
    numbers
}

/// A Star has a pale foot and a star on top; a Moon has a dark foot and a dark ball.
fn pieces() -> [[Model; 2]; 2] {
    let turned = |radii: [f32; 5], heights: [f32; 5]| {
        Model::lathe(&radii.into_iter().zip(heights).collect::<Vec<_>>(), 18)
    };
    let body = turned([0.33, 0.31, 0.2, 0.12, 0.0], [0.1, 0.2, 0.5, 0.85, 0.9]).glossed(0.5);
    let foot = turned([0.0, 0.39, 0.39, 0.35, 0.0], [0.0, 0.0, 0.1, 0.14, 0.14]);
    let sections = [
        ([-0.13, 0.0], [0.13, 0.0], 0.11),
        ([-0.07, 0.2], [0.07, 0.2], 0.06),
        ([-0.001, 0.42], [0.001, 0.42], 0.001),
    ];
    let point = Model::loft(&sections, 6);
    let (mut star, mut moon) = (foot.clone(), foot);
    for number in 0..5u8 {
        let turn =
            Mat4::from_rotation_x(-0.75) * Mat4::from_rotation_z(TAU * f32::from(number) / 5.0);
        star.add(&point, at(Vec3::Y * 1.05, 1.0) * turn, WHITE);
    }
    moon.put(&props::sphere(0.25), Vec3::Y * 1.0, 1.0, WHITE);
    [
        [body.clone(), star.painted(|_| IVORY, 0.5)],
        [body, moon.painted(|_| EBONY, 0.9)],
    ]
}

/// The mover's piece on the stop that was clicked first.
fn chosen_piece(shot: &Shot<Pentagame>, position: &Position) -> Option<(Side, usize)> {
    let stop = *shot.entry.as_ref()?.clicked.first()?;
    let mover = Pentagame.turn(position).side()?;
    all_pieces().find(|&(side, colour)| side == mover && position.piece(side, colour) == Some(stop))
}

impl Scene<Pentagame> for Pentagram {
    const EXTENT: [f32; 2] = [0.85 * OUTER, 1.03 * OUTER];

    fn new(_: &Pentagame) -> Self {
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
            let next_spots = entry.next_spots();
            let (ringed, targets) = if is_picking {
                (&next_spots, &[][..])
            } else {
                (&entry.clicked, &next_spots[..])
            };
            for &stop in ringed {
                let size = 2.7 * radius_of(stop).max(0.45);
                ground.put(&self.halo, centre_of(stop), size, GOLD);
            }
            for &stop in targets {
                match stop {
                    0..10 => ground.put(&self.halo, centre_of(stop), 2.7 * radius_of(stop), TARGET),
                    _ => ground.put(&self.disc, centre_of(stop), 0.36, TARGET),
                }
            }
        }
        let held_piece = chosen_piece(shot, &next);
        for (side, colour) in all_pieces() {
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
            let held = shot.held.filter(|_| held_piece == Some((side, colour)));
            let centre = held.unwrap_or(centre);
            self.shadow.cast(&mut ground, centre, 0.0, 0.75);
            let [body, trim] = &self.pieces[side.index()];
            solids.put(body, centre, 1.1, COLOURS[colour]);
            solids.put(trim, centre, 1.1, WHITE);
        }
        let (olds, news) = (block_places(before), block_places(&next));
        for ((old, new), colour) in olds.into_iter().zip(news).zip(BLOCKS) {
            let mut vacated = old.iter().filter(|place| !new.contains(place));
            for &to in &new {
                let from = if old.contains(&to) {
                    to
                } else {
                    *vacated.next().unwrap_or(&to)
                };
                let centre = arc(from, to, progress, 0.8);
                self.shadow.cast(&mut ground, centre, 0.0, 0.7);
                solids.put(&self.block, centre, 1.0, colour);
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
        let piece = all_pieces()
            .filter(|&(side, colour)| is_over(piece_place(&position, side, colour), 9))
            .find_map(|(side, colour)| position.piece(side, colour));
        let mut blocks = position.blocks().concat().into_iter();
        let block = blocks.find(|&stop| is_over(centre_of(stop), 4));
        let spot = ray.at_height(0.0)?;
        let gap = |stop: u8| centre_of(stop).distance(spot) - radius_of(stop);
        let nearest = (0..STOPS).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let nearest = nearest.filter(|&stop| gap(stop) < 0.3);
        likeliest(shot, &[piece, block, nearest])
    }

    fn paths(&self, shot: &Shot<Pentagame>, mv: Move) -> Vec<[Vec3; 2]> {
        let stops = &Pentagame.clicks(&shot.next(&Pentagame), mv)[0];
        match (stops.first(), stops.last()) {
            (Some(&from), Some(&to)) => vec![[centre_of(from), centre_of(to)]],
            _ => Vec::new(),
        }
    }
}
