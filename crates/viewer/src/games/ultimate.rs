//! Ultimate Tic-Tac-Toe in the viewer: nine trays of tiles, lit where the next mark may go.

use std::f32::consts::{FRAC_PI_4, TAU};

use macroquad::prelude::*;
use tdlab_core::game::Side;
use tdlab_games::ultimate::{Position, Ultimate};

use super::spots::{SpotEntry, Spotted};
use crate::render::props::{EBONY, IVORY, Shadow};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, props, textures};
use crate::scene::{Scene, Shot, Viewable};
use crate::terms::Plain;

/// From one board's middle to the next's, in cells.
const PITCH: f32 = 3.4;
const FIELD: f32 = PITCH + 1.55;
const RIM: f32 = 0.5;
const OPEN: Color = Color::new(0.20, 0.44, 0.44, 1.0);
const LIT: Color = Color::new(0.90, 0.66, 0.24, 1.0);
const CLOSED: Color = Color::new(0.36, 0.40, 0.45, 1.0);
const DARK_INK: Color = Color::new(0.0, 0.0, 0.0, 0.62);
const PALE_INK: Color = Color::new(1.0, 1.0, 1.0, 0.3);

impl Viewable for Ultimate {
    type Scene = Trays;
    type Entry = SpotEntry<Self>;
    type Terms = Plain;
    const OPPONENT: &'static str = "champion@2";
    const RULES: Option<&'static str> = Some(
        "Win three small boards in a line. The cell that you mark names the small board of the \
         reply. Whoever is sent to a board that is won or full may play in any open one.",
    );

    fn caption(&self, _: &Position, mv: u8) -> String {
        const PLACES: [&str; 9] = [
            "top left",
            "top",
            "top right",
            "left",
            "centre",
            "right",
            "bottom left",
            "bottom",
            "bottom right",
        ];
        let (cell, board) = (PLACES[usize::from(mv % 9)], PLACES[usize::from(mv / 9)]);
        format!("{mv}: {cell} of the {board} board")
    }

    fn standing(&self, position: &Position, side: Side) -> String {
        let won = (0..9).filter(|&board| position.owner(board) == Some(side));
        format!("{} won", won.count())
    }
}

impl Spotted for Ultimate {
    fn clicks(&self, _: &Position, mv: u8) -> Vec<Vec<u8>> {
        vec![vec![mv]]
    }

    fn prompt(&self, _: &Position, _: usize) -> &'static str {
        "Click an empty cell of a lit board."
    }
}

fn in_square(place: u8) -> Vec3 {
    vec3(f32::from(place % 3) - 1.0, 0.0, f32::from(place / 3) - 1.0)
}

fn centre_of(place: u8) -> Vec3 {
    PITCH * in_square(place / 9) + in_square(place % 9)
}

pub struct Trays {
    wood: Texture2D,
    felt: Texture2D,
    lettering: Lettering,
    floor: Model,
    frame: Model,
    marks: [Model; 2],
    halo: Model,
    shadow: Shadow,
}

fn marks() -> [Model; 2] {
    let bar = Model::rounded_box(vec3(0.43, 0.08, 0.09), 0.06, 1).painted(|_| IVORY, 0.4);
    let mut cross = Model::default();
    for turn in [FRAC_PI_4, -FRAC_PI_4] {
        let pose = Mat4::from_translation(Vec3::Y * 0.08) * Mat4::from_rotation_y(turn);
        cross.add(&bar, pose, WHITE);
    }
    let around = (0..=8u8).map(|step| (f32::from(step) * TAU / 8.0).sin_cos());
    let profile: Vec<_> = around
        .map(|(sin, cos)| (0.27 + 0.095 * sin, 0.095 * (1.0 - cos)))
        .collect();
    [cross, Model::lathe(&profile, 28).painted(|_| EBONY, 0.9)]
}

impl Scene<Ultimate> for Trays {
    const EXTENT: [f32; 2] = [FIELD + RIM, FIELD + RIM + 0.2];

    fn new(_: &Ultimate) -> Self {
        let mut floor = props::floor([FIELD + RIM; 2]);
        let mut frame = props::rim([FIELD; 2], RIM, 0.2);
        let bed = Model::rectangle(Vec3::ZERO, Vec2::splat(FIELD + 0.1));
        floor.join(&bed, Color::new(0.07, 0.09, 0.11, 1.0));
        for middle in [-PITCH / 2.0, PITCH / 2.0] {
            let across = [middle - 0.15, middle + 0.15];
            let along = [-FIELD - 0.1, FIELD + 0.1];
            frame.join(&props::plank(across, along, 0.12, middle + 7.0), WHITE);
            frame.join(&props::plank(along, across, 0.14, middle + 8.0), WHITE);
        }
        Self {
            wood: textures::wood(),
            felt: textures::felt(),
            lettering: Lettering::new("0123456789"),
            floor,
            frame,
            marks: marks(),
            halo: props::halo(),
            shadow: Shadow::new(),
        }
    }

    fn draw(&self, shot: &Shot<Ultimate>, canvas: &mut Canvas) {
        let (next, latest) = (shot.next(&Ultimate), shot.action.map(|(mv, _)| mv));
        let progress = (shot.progress() / 0.6).min(1.0);
        let settled = if progress < 1.0 { &shot.state } else { &next };
        let [mut tiles, mut numbers, mut ground, mut pieces] =
            std::array::from_fn(|_| Model::default());
        for place in 0..81 {
            let board = usize::from(place / 9);
            let colour = match settled.owner(board) {
                Some(_) => CLOSED,
                None if settled.is_playable(board) => LIT,
                None => OPEN,
            };
            let mut centre = centre_of(place);
            tiles.join(&Model::rectangle(centre, Vec2::splat(0.47)), colour);
            if settled.owner(board).is_some() {
                continue;
            }
            if let Some(side) = next.mark(place) {
                if latest == Some(place) {
                    centre.y += 2.0 * (1.0 - progress).powi(2);
                }
                self.shadow.cast(&mut ground, centre, 0.0, 0.45);
                pieces.put(&self.marks[side.index()], centre, 1.0, WHITE);
            } else {
                let ink = if colour == LIT { DARK_INK } else { PALE_INK };
                numbers.put(&self.lettering.label(&place.to_string()), centre, 0.55, ink);
            }
        }
        for board in 0..9 {
            if let Some(side) = settled.owner(board.into()) {
                let middle = centre_of(9 * board + 4);
                pieces.put(&self.marks[side.index()], middle, 3.4, WHITE);
            }
        }
        if let Some(place) = latest {
            ground.put(&self.halo, centre_of(place), 0.95, WHITE);
        }

        let tiles = tiles.mapped(|at| at.xz() / FIELD / 2.0 + 0.5);
        canvas.draw(Layer::Ground, &self.floor, None);
        canvas.draw(Layer::Ground, &tiles, Some(&self.felt));
        canvas.draw(Layer::Ground, &numbers, Some(&self.lettering.texture));
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Decal, &props::lid([FIELD; 2]), None);
        canvas.draw(Layer::Solid, &self.frame, Some(&self.wood));
        canvas.draw(Layer::Solid, &pieces, None);
    }

    fn pick(&self, _: &Shot<Ultimate>, ray: Ray) -> Option<u8> {
        let spot = ray.at_height(0.0)?;
        (0..81).find(|&place| (centre_of(place) - spot).abs().max_element() <= 0.55)
    }

    fn paths(&self, _: &Shot<Ultimate>, place: u8) -> Vec<[Vec3; 2]> {
        vec![[centre_of(place); 2]]
    }
}
