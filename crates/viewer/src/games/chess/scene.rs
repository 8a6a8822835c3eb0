//! The chessboard, seen from the side of whoever is playing.

use cozy_chess::{Board, Color as Colour, File, Piece, Rank, Square};
use macroquad::prelude::*;
use tdlab_core::game::Side;
use tdlab_games::chess::{Chess, Move};

use super::pieces;
use crate::games::spots::likeliest;
use crate::render::props::{GOLD, HAIR, IVORY, Shadow, TARGET, arc};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, at, props, textures};
use crate::scene::{Scene, Shot};

const RIM: f32 = 0.6;
const RIM_TOP: f32 = 0.06;
const SQUARES: [Color; 2] = [
    Color::new(0.60, 0.40, 0.26, 1.0),
    Color::new(0.93, 0.80, 0.60, 1.0),
];
/// Lighter than ebony, so that the shapes can be told apart.
const DARK: Color = Color::new(0.21, 0.19, 0.21, 1.0);
const CHECK: Color = Color::new(0.95, 0.15, 0.1, 0.7);

pub struct ChessScene {
    wood: Texture2D,
    lettering: Lettering,
    floor: Model,
    squares: Model,
    rim: Model,
    /// Without colour.
    pieces: [Model; 6],
    dot: Model,
    halo: Model,
    shadow: Shadow,
}

/// 1 if White is in front, or else −1.
fn facing(shot: &Shot<Chess>) -> f32 {
    shot.reader.unwrap_or(Side::First).sign().into()
}

fn centre_of(square: Square, facing: f32) -> Vec3 {
    let (file, rank) = (square.file() as u8 as f32, square.rank() as u8 as f32);
    facing * vec3(file - 3.5, 0.0, 3.5 - rank)
}

fn tile(square: Square, facing: f32) -> Model {
    Model::rectangle(centre_of(square, facing), Vec2::splat(0.5))
}

/// The square that each piece that moves is going to: two of them when castling.
fn journeys(board: &Board, mv: Move) -> Vec<[Square; 2]> {
    let landing = mv.destination(board);
    let mut journeys = vec![[mv.0.from, landing]];
    if landing != mv.0.to {
        let is_short = landing.file() == File::G;
        let file = if is_short { File::F } else { File::D };
        journeys.push([mv.0.to, Square::new(file, landing.rank())]);
    }
    journeys
}

impl ChessScene {
    fn labels(&self, facing: f32) -> Model {
        let (mut labels, edge) = (Model::default(), 4.0 + RIM / 2.0);
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            let centre = centre_of(Square::new(file, rank), facing);
            let mut write = |text: String, x, z| {
                let place = vec3(x, RIM_TOP + 2.0 * HAIR, z);
                labels.put(&self.lettering.label(&text), place, 0.5, IVORY);
            };
            write(file.to_string(), centre.x, edge);
            write(rank.to_string(), -edge, centre.z);
        }
        labels
    }

    /// The latest move, a king in check, and what can be clicked.
    fn highlights(&self, shot: &Shot<Chess>, board: &Board) -> Model {
        let (mut ground, facing) = (Model::default(), facing(shot));
        if let Some((mv, _)) = shot.action {
            for square in journeys(&shot.state.board, mv)[0] {
                ground.join(&tile(square, facing), GOLD.with_alpha(0.42));
            }
        }
        if !board.checkers().is_empty() {
            ground.join(&tile(board.king(board.side_to_move()), facing), CHECK);
        }
        if let Some(entry) = &shot.entry
            && !entry.clicked.is_empty()
        {
            for &spot in &entry.clicked {
                let chosen = tile(Square::index(spot.into()), facing);
                ground.join(&chosen, TARGET.with_alpha(0.6));
            }
            for spot in entry.next_spots() {
                let square = Square::index(spot.into());
                let takes = board.occupied().has(square);
                let mark = if takes { &self.halo } else { &self.dot };
                ground.put(mark, centre_of(square, facing), 1.0, TARGET);
            }
        }
        ground
    }
}

impl Scene<Chess> for ChessScene {
    const EXTENT: [f32; 2] = [4.0 + RIM, 4.3 + RIM];

    fn new(_: &Chess) -> Self {
        let mut squares = Model::default();
        for square in Square::ALL {
            // The grain of neighbouring squares runs crosswise.
            let shade = (square.file() as usize + square.rank() as usize) % 2;
            let centre = centre_of(square, 1.0);
            let grain = |at: Vec3| {
                let offset = at - centre;
                let within = if shade == 0 { offset.xz() } else { offset.zx() };
                0.5 + centre.xz() / 12.0 + within / vec2(9.0, 3.0)
            };
            squares.join(&tile(square, 1.0).mapped(grain), SQUARES[shade]);
        }
        Self {
            wood: textures::wood(),
            lettering: Lettering::new("abcdefgh12345678"),
            floor: props::floor([4.0 + RIM; 2]),
            squares,
            rim: props::rim([3.97; 2], RIM, RIM_TOP),
            pieces: Piece::ALL.map(|piece| pieces::model(piece).glossed(0.7)),
            dot: props::disc(0.16),
            halo: props::halo(),
            shadow: Shadow::new(),
        }
    }

    fn draw(&self, shot: &Shot<Chess>, canvas: &mut Canvas) {
        let (next, facing) = (shot.next(&Chess), facing(shot));
        let progress = shot.action.map_or(1.0, |(_, progress)| progress / 0.7);
        let (board, journeys) = match shot.action {
            Some((mv, _)) if progress < 1.0 => (&shot.state.board, journeys(&shot.state.board, mv)),
            _ => (&next.board, Vec::new()),
        };
        let mut ground = self.highlights(shot, board);
        let mut armies = [Model::default(), Model::default()];
        for square in board.occupied() {
            let (Some(piece), Some(colour)) = (board.piece_on(square), board.color_on(square))
            else {
                continue;
            };
            let journey = journeys.iter().find(|[from, _]| *from == square);
            let goal = journey.map_or(square, |[_, to]| *to);
            let height = if piece == Piece::Knight { 1.1 } else { 0.25 };
            let (from, to) = (centre_of(square, facing), centre_of(goal, facing));
            let centre = match (&shot.entry, shot.held) {
                (Some(entry), Some(held)) if entry.clicked == [square as u8] => held,
                _ => arc(from, to, progress, height),
            };
            // A piece that is being taken dwindles as its captor arrives.
            let is_taken = goal == square && next.board.color_on(square) != Some(colour);
            let left = (3.0 * (1.0 - progress)).min(1.0);
            let size = if is_taken { left } else { 1.0 };
            let is_near = (colour == Colour::White) == (facing > 0.0);
            let turn = match piece {
                Piece::Knight if is_near => -0.45,
                Piece::Knight => 0.45,
                _ => 0.0,
            };
            self.shadow.cast(&mut ground, centre, 0.0, 0.68 * size);
            let pose = at(centre, size) * Mat4::from_rotation_y(turn);
            let army = colour as usize;
            armies[army].add(&self.pieces[piece as usize], pose, [IVORY, DARK][army]);
        }
        canvas.draw(Layer::Ground, &self.floor, None);
        canvas.draw(Layer::Ground, &self.squares, Some(&self.wood));
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Decal, &props::lid([4.1; 2]), None);
        canvas.draw(Layer::Solid, &self.rim, Some(&self.wood));
        for army in armies.iter() {
            canvas.draw(Layer::Solid, army, None);
        }
        let labels = self.labels(facing);
        canvas.draw(Layer::Decal, &labels, Some(&self.lettering.texture));
    }

    /// A piece under the pointer counts for its square, unless it hides a square to which the
    /// chosen piece can go.
    fn pick(&self, shot: &Shot<Chess>, ray: Ray) -> Option<u8> {
        let (board, facing) = (shot.next(&Chess).board, facing(shot));
        let offset = |square, spot: Vec3| (centre_of(square, facing) - spot).xz();
        let square_at = |spot: Vec3| {
            let mut all = Square::ALL.into_iter();
            all.find(|&square| offset(square, spot).abs().max_element() <= 0.5)
        };
        let piece_at = |step: u8| {
            let height = 0.1 * f32::from(step);
            let spot = ray.at_height(height)?;
            let square = square_at(spot)?;
            let tallest = [0.85, 1.1, 1.25, 1.0, 1.45, 1.7][board.piece_on(square)? as usize];
            (height < tallest && offset(square, spot).length() < 0.24).then_some(square as u8)
        };
        let piece = (1..17).rev().find_map(piece_at);
        let square = ray.at_height(0.0).and_then(square_at);
        likeliest(shot, &[piece, square.map(|square| square as u8)])
    }

    fn paths(&self, shot: &Shot<Chess>, mv: Move) -> Vec<[Vec3; 2]> {
        let path = |squares: [Square; 2]| squares.map(|square| centre_of(square, facing(shot)));
        let journeys = journeys(&shot.next(&Chess).board, mv);
        journeys.into_iter().map(path).collect()
    }
}
