//! A lab's game in the viewer. Its scene is made from its pictures, and its moves are buttons.

use std::cell::RefCell;

use macroquad::prelude::*;
use tdlab_any_game::{ErasedGame, ErasedState};
use tdlab_core::Result;
use tdlab_core::game::{Form, Game, Picture, Playable, Player, Shape};
use tdlab_play::advice::Advisor;

use super::spots::{SpotEntry, Spotted};
use crate::render::props::{HAIR, Shadow};
use crate::render::{Canvas, Layer, Lettering, Model, Ray, props, textures};
use crate::scene::{Scene, Shot, Viewable};
use crate::terms::Plain;

/// Half the width and depth that a board is scaled to fit.
const FIELD: Vec2 = vec2(6.5, 5.6);
const RIM: f32 = 0.4;
/// A model's indices have 16 bits, so a crowded board is drawn in parts.
const MOST_VERTICES: usize = 20_000;

impl Viewable for ErasedGame {
    type Scene = PlainScene;
    type Entry = SpotEntry<Self>;
    type Terms = Plain;
    const SHOWS_CHANCE: bool = false;

    fn load_player(&self, name: &str) -> Result<Box<dyn Player<Self>>> {
        Ok(self.player(name)?)
    }

    fn load_advisor(&self, name: &str) -> Result<Box<dyn Advisor<Self>>> {
        Ok(self.player(name)?)
    }
}

impl Spotted for ErasedGame {
    fn clicks(&self, _: &ErasedState, _: usize) -> Vec<Vec<u8>> {
        vec![Vec::new()]
    }

    fn prompt(&self, _: &ErasedState, _: usize) -> &'static str {
        ""
    }
}

/// From a picture's units to the scene's.
#[derive(Clone, Copy)]
struct Fit {
    half: Vec2,
    scale: f32,
}

impl Fit {
    fn of(picture: &Picture) -> Self {
        let half = Vec2::from(picture.size) / 2.0;
        let scale = (FIELD / half).min_element();
        Self {
            half: half * scale,
            scale,
        }
    }

    fn place(self, point: [f32; 2]) -> Vec3 {
        let flat = Vec2::from(point) * self.scale - self.half;
        vec3(flat.x, 0.0, flat.y)
    }

    /// Half of a piece's width, height and depth; `None` for a flat shape.
    fn extent(self, form: &Form) -> Option<Vec3> {
        let half = match *form {
            Form::Disc { radius } => Vec2::splat(radius),
            Form::Block { size } => Vec2::from(size) / 2.0,
            _ => return None,
        } * self.scale;
        Some(vec3(half.x, 0.3 * half.min_element(), half.y))
    }
}

fn colour_of([red, green, blue]: [u8; 3]) -> Color {
    Color::from_rgba(red, green, blue, 255)
}

fn is_piece(shape: &Shape) -> bool {
    matches!(shape.form, Form::Disc { .. } | Form::Block { .. })
}

/// Each piece that a move brings to a new place, with the place of the nearest one like it that the
/// move takes away, if there is any.
fn arrivals<'a>(before: &Picture, after: &'a Picture) -> Vec<(&'a Shape, Option<[f32; 2]>)> {
    let is_new_to =
        |picture: &Picture, shape: &Shape| is_piece(shape) && !picture.shapes.contains(shape);
    let mut gone = Vec::from_iter(before.shapes.iter().filter(|it| is_new_to(after, it)));
    let with_origin = |piece: &'a Shape| {
        let distance = |at: &usize| Vec2::from(gone[*at].centre).distance(piece.centre.into());
        let alike = (0..gone.len())
            .filter(|&at| gone[at].form == piece.form && gone[at].colour == piece.colour);
        let nearest = alike.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        (piece, nearest.map(|at| gone.swap_remove(at).centre))
    };
    let arriving = after.shapes.iter().filter(|it| is_new_to(before, it));
    arriving.map(with_origin).collect()
}

/// The models of one layer, each with whether it is lettered. Their order is kept.
#[derive(Default)]
struct Batches(Vec<(Model, bool)>);

impl Batches {
    fn next(&mut self, is_lettered: bool) -> &mut Model {
        let has_room = |(model, own): &(Model, bool)| {
            *own == is_lettered && model.vertices.len() < MOST_VERTICES
        };
        if !self.0.last().is_some_and(has_room) {
            self.0.push((Model::default(), is_lettered));
        }
        &mut self.0.last_mut().expect("there is one").0
    }

    fn draw(&self, layer: Layer, lettering: &Lettering, canvas: &mut Canvas) {
        for (model, is_lettered) in &self.0 {
            canvas.draw(layer, model, is_lettered.then_some(&lettering.texture));
        }
    }
}

pub struct PlainScene {
    game: ErasedGame,
    wood: Texture2D,
    /// It grows as characters come up.
    lettering: RefCell<Lettering>,
    spot: Model,
    disc: Model,
    shadow: Shadow,
}

impl PlainScene {
    /// Each piece with where it is at this moment.
    fn pieces<'a>(before: &Picture, after: &'a Picture, progress: f32) -> Vec<(&'a Shape, Vec3)> {
        let (fit, arrivals) = (Fit::of(after), arrivals(before, after));
        let placed = |piece: &'a Shape| {
            let to = fit.place(piece.centre);
            match arrivals.iter().find(|(own, _)| *own == piece) {
                None => (piece, to),
                Some((_, None)) => (piece, to + 3.0 * (1.0 - progress).powi(2) * Vec3::Y),
                Some((_, Some(from))) => (piece, props::arc(fit.place(*from), to, progress, 0.8)),
            }
        };
        after
            .shapes
            .iter()
            .filter(|it| is_piece(it))
            .map(placed)
            .collect()
    }

    fn draw_table(&self, picture: &Picture, canvas: &mut Canvas) {
        let half = Fit::of(picture).half;
        let mut floor = props::floor((half + RIM).into());
        floor.join(
            &Model::rectangle(Vec3::ZERO, half + 0.1),
            colour_of(picture.background),
        );
        canvas.draw(Layer::Ground, &floor, None);
    }
}

impl Scene<ErasedGame> for PlainScene {
    const EXTENT: [f32; 2] = [FIELD.x + RIM, FIELD.y + RIM];

    fn new(game: &ErasedGame) -> Self {
        let profile = [
            (1.0, 0.0),
            (1.0, 0.42),
            (0.96, 0.55),
            (0.85, 0.6),
            (0.0, 0.6),
        ];
        Self {
            game: game.clone(),
            wood: textures::wood(),
            lettering: RefCell::new(Lettering::new("0")),
            spot: Model::ring(&[(0.0, WHITE), (1.0, WHITE)], 32),
            disc: Model::lathe(&profile, 32).glossed(0.6),
            shadow: Shadow::new(),
        }
    }

    fn draw(&self, shot: &Shot<ErasedGame>, canvas: &mut Canvas) {
        let before = self.game.picture(&shot.state);
        let picture = self.game.picture(&shot.next(&self.game));
        let (fit, progress) = (Fit::of(&picture), (shot.progress() / 0.7).min(1.0));
        let pieces = Self::pieces(&before, &picture, progress);
        let mut lettering = self.lettering.borrow_mut();
        lettering.learn(picture.shapes.iter().filter_map(|shape| match &shape.form {
            Form::Text { text, .. } => Some(text.as_str()),
            _ => None,
        }));

        let [mut ground, mut solids, mut decals] = std::array::from_fn(|_| Batches::default());
        let mut pieces_so_far = 0;
        for Shape {
            form,
            centre,
            colour,
        } in &picture.shapes
        {
            let (place, colour) = (fit.place(*centre), colour_of(*colour));
            match form {
                Form::Spot { radius } => {
                    ground
                        .next(false)
                        .put(&self.spot, place, radius * fit.scale, colour)
                }
                Form::Polygon { corners } => {
                    let corner = |at: usize| place + fit.place(corners[at]) - fit.place([0.0; 2]);
                    for at in 2..corners.len() {
                        let triangle = Model::quad([0, 0, at - 1, at].map(corner));
                        ground.next(false).join(&triangle, colour);
                    }
                }
                Form::Text { text, height } => {
                    let top_of = |(piece, at): &(&Shape, Vec3)| {
                        let half = fit
                            .extent(&piece.form)
                            .filter(|_| piece.centre == *centre)?;
                        Some(*at + (2.0 * half.y + HAIR) * Vec3::Y)
                    };
                    // As in the flat picture, text lies on earlier pieces and under later ones.
                    let (layer, place) = match pieces[..pieces_so_far].iter().rev().find_map(top_of)
                    {
                        Some(top) => (&mut decals, top),
                        None => (&mut ground, place),
                    };
                    let label = lettering.label(text);
                    layer
                        .next(true)
                        .put(&label, place, 1.45 * height * fit.scale, colour);
                }
                Form::Disc { .. } | Form::Block { .. } => pieces_so_far += 1,
            }
        }
        for (piece, place) in pieces {
            let (half, colour) = (
                fit.extent(&piece.form).unwrap_or_default(),
                colour_of(piece.colour),
            );
            let width = half.x.min(half.z);
            self.shadow
                .cast(ground.next(false), place, 0.0, 2.0 * width);
            if let Form::Disc { .. } = piece.form {
                solids.next(false).put(&self.disc, place, width, colour);
            } else {
                let block = Model::rounded_box(half, 0.5 * half.y, 1).glossed(0.4);
                solids
                    .next(false)
                    .put(&block, place + half.y * Vec3::Y, 1.0, colour);
            }
        }

        self.draw_table(&picture, canvas);
        ground.draw(Layer::Ground, &lettering, canvas);
        canvas.draw(Layer::Decal, &props::lid(fit.half.into()), None);
        canvas.draw(
            Layer::Solid,
            &props::rim(fit.half.into(), RIM, 0.15),
            Some(&self.wood),
        );
        solids.draw(Layer::Solid, &lettering, canvas);
        decals.draw(Layer::Decal, &lettering, canvas);
    }

    fn pick(&self, _: &Shot<ErasedGame>, _: Ray) -> Option<u8> {
        None
    }

    fn paths(&self, shot: &Shot<ErasedGame>, mv: usize) -> Vec<[Vec3; 2]> {
        let state = shot.next(&self.game);
        let [before, after] =
            [&state, &self.game.after(&state, mv)].map(|it| self.game.picture(it));
        let fit = Fit::of(&after);
        let path =
            |(piece, from): (&Shape, Option<_>)| [from.unwrap_or(piece.centre), piece.centre];
        let mut paths = Vec::from_iter(arrivals(&before, &after).into_iter().map(path));
        // A move that only takes pieces away has those ringed.
        if paths.is_empty() {
            paths.extend(arrivals(&after, &before).into_iter().map(path));
        }
        paths
            .into_iter()
            .map(|ends| ends.map(|end| fit.place(end)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tdlab_games::chess::Chess;

    use super::*;

    #[test]
    fn a_piece_travels_from_where_its_like_has_left() {
        let game = ErasedGame::of(&Chess);
        let start = game.start();
        let next = game.after(&start, game.read_move(&start, "Nf3").unwrap());
        let (before, after) = (game.picture(&start), game.picture(&next));
        let [(knight, from)] = arrivals(&before, &after)[..] else {
            panic!("one piece has moved")
        };
        assert_eq!((from, knight.centre), (Some([7.0, 8.0]), [6.0, 6.0]));
    }
}
