//! The chessboard, seen from the side of whoever is playing.

use cozy_chess::{Board, Color as Colour, File, Piece, Rank, Square};
use macroquad::prelude::*;
use tdlab_core::game::Side;
use tdlab_games::chess::{Chess, Move};

use super::pieces;
use crate::render::props::{GOLD, HAIR, IVORY, Shadow, TARGET, arc, at};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, props, textures};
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
    facing
        * vec3(
            square.file() as u8 as f32 - 3.5,
            0.0,
            3.5 - square.rank() as u8 as f32,
        )
}

fn tile(square: Square, facing: f32) -> Model {
    Model::rectangle(centre_of(square, facing), Vec2::splat(0.5))
}

/// The square that each piece that moves is going to: two of them when castling.
fn journeys(board: &Board, mv: Move) -> Vec<[Square; 2]> {
    let landing = mv.destination(board);
    let rook = Square::new(
        if landing.file() == File::G {
            File::F
        } else {
            File::D
        },
        landing.rank(),
    );
    [[mv.0.from, landing]]
        .into_iter()
        .chain((landing != mv.0.to).then_some([mv.0.to, rook]))
        .collect()
}

impl ChessScene {
    fn labels(&self, facing: f32) -> Model {
        let (mut labels, edge) = (Model::default(), 4.0 + RIM / 2.0);
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            let centre = centre_of(Square::new(file, rank), facing);
            for (text, x, z) in [
                (file.to_string(), centre.x, edge),
                (rank.to_string(), -edge, centre.z),
            ] {
                labels.add(
                    &self.lettering.label(&text),
                    at(vec3(x, RIM_TOP + 2.0 * HAIR, z), 0.5),
                    IVORY,
                );
            }
        }
        labels
    }

    /// The latest move, a king in check, and what can be clicked.
    fn highlights(&self, shot: &Shot<Chess>, board: &Board) -> Model {
        let (mut ground, facing) = (Model::default(), facing(shot));
        for square in shot
            .action
            .iter()
            .flat_map(|&(mv, _)| journeys(&shot.state.board, mv)[0])
        {
            ground.join(&tile(square, facing), GOLD.with_alpha(0.42));
        }
        if !board.checkers().is_empty() {
            ground.join(&tile(board.king(board.side_to_move()), facing), CHECK);
        }
        if let Some(entry) = shot
            .entry
            .as_ref()
            .filter(|entry| !entry.clicked.is_empty())
        {
            for &spot in &entry.clicked {
                ground.join(
                    &tile(Square::index(spot.into()), facing),
                    TARGET.with_alpha(0.6),
                )
            }
            for square in entry
                .next_spots()
                .into_iter()
                .map(|spot| Square::index(spot.into()))
            {
                let mark = if board.occupied().has(square) {
                    &self.halo
                } else {
                    &self.dot
                };
                ground.add(mark, at(centre_of(square, facing), 1.0), TARGET);
            }
        }
        ground
    }
}

impl Scene<Chess> for ChessScene {
    const EXTENT: [f32; 2] = [4.0 + RIM, 4.3 + RIM];

    fn new() -> Self {
        let mut squares = Model::default();
        for square in Square::ALL {
            // The grain of neighbouring squares runs crosswise.
            let shade = (square.file() as usize + square.rank() as usize) % 2;
            let centre = centre_of(square, 1.0);
            let grain = |at: Vec3| {
                let within = if shade == 0 {
                    (at - centre).xz()
                } else {
                    (at - centre).zx()
                };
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
            let goal = journeys
                .iter()
                .find(|[from, _]| *from == square)
                .map_or(square, |[_, to]| *to);
            let height = if piece == Piece::Knight { 1.1 } else { 0.25 };
            let is_chosen = shot
                .entry
                .as_ref()
                .is_some_and(|entry| entry.clicked == [square as u8]);
            let centre = (shot.held.filter(|_| is_chosen)).unwrap_or_else(|| {
                arc(
                    centre_of(square, facing),
                    centre_of(goal, facing),
                    progress,
                    height,
                )
            });
            // A piece that is being taken dwindles as its captor arrives.
            let is_taken = goal == square && next.board.color_on(square) != Some(colour);
            let size = if is_taken {
                (3.0 * (1.0 - progress)).min(1.0)
            } else {
                1.0
            };
            let is_near = (colour == Colour::White) == (facing > 0.0);
            let turn = Mat4::from_rotation_y(if piece != Piece::Knight {
                0.0
            } else if is_near {
                -0.45
            } else {
                0.45
            });
            self.shadow.cast(&mut ground, centre, 0.0, 0.68 * size);
            armies[colour as usize].add(
                &self.pieces[piece as usize],
                at(centre, size) * turn,
                [IVORY, DARK][colour as usize],
            );
        }
        canvas.draw(Layer::Ground, &self.floor, None);
        canvas.draw(Layer::Ground, &self.squares, Some(&self.wood));
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Decal, &props::lid([4.1; 2]), None);
        canvas.draw(Layer::Solid, &self.rim, Some(&self.wood));
        for army in armies.iter() {
            canvas.draw(Layer::Solid, army, None);
        }
        canvas.draw(
            Layer::Decal,
            &self.labels(facing),
            Some(&self.lettering.texture),
        );
    }

    /// A piece under the pointer counts for its square, unless it hides a square to which the
    /// chosen piece can go.
    fn pick(&self, shot: &Shot<Chess>, ray: Ray) -> Option<u8> {
        let (board, facing) = (shot.next(&Chess).board, facing(shot));
        let square_at = |spot: Vec3| {
            Square::ALL
                .into_iter()
                .find(|&square| (centre_of(square, facing) - spot).xz().abs().max_element() <= 0.5)
        };
        let piece_at = |height: f32| {
            let spot = ray.at_height(height)?;
            let square = square_at(spot)?;
            let tallest = [0.85, 1.1, 1.25, 1.0, 1.45, 1.7][board.piece_on(square)? as usize];
            (height < tallest && (centre_of(square, facing) - spot).xz().length() < 0.24)
                .then_some(square)
        };
        let piece = (1..17u8)
            .rev()
            .find_map(|step| piece_at(0.1 * f32::from(step)));
        let spots = [piece, ray.at_height(0.0).and_then(square_at)]
            .into_iter()
            .flatten()
            .map(|square| square as u8);
        let wanted = shot
            .entry
            .as_ref()
            .map(|entry| entry.next_spots())
            .unwrap_or_default();
        spots.min_by_key(|spot| !wanted.contains(spot))
    }

    fn paths(&self, shot: &Shot<Chess>, mv: Move) -> Vec<[Vec3; 2]> {
        let path = |squares: [Square; 2]| squares.map(|square| centre_of(square, facing(shot)));
        journeys(&shot.next(&Chess).board, mv)
            .into_iter()
            .map(path)
            .collect()
    }
}
