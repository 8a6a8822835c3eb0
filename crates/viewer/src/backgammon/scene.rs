//! The board, checkers, dice and highlights, put together.
//!
//! The layout has White in front. For a person who plays Black, the sides change places and then
//! colours.

use macroquad::prelude::*;
use tdlab_core::game::{Game, Side};
use tdlab_games::backgammon::{Backgammon, Move, OFF, Position, Step};

use super::board::{Board, triangle};
use super::checkers::{Checker, arrange};
use super::cube::Cube;
use super::dice;
use super::entry::{PlayEntry, end_of};
use super::layout::*;
use crate::render::props::{EBONY, GOLD, HAIR, IVORY, Shadow, TARGET};
use crate::render::{Canvas, Layer, Model, Ray, props};
use crate::scene::{Scene, Shot, Viewable};

const USED_DIE: Color = Color::new(0.62, 0.62, 0.62, 1.0);
const LIFT: f32 = 0.3;

pub struct BoardScene {
    board: Board,
    checkers: [Model; 2],
    selected_checker: Model,
    dice: [Model; 2],
    cube: Cube,
    shadow: Shadow,
    halo: Model,
}

fn in_front(shot: &Shot<Backgammon>) -> Side {
    shot.reader.unwrap_or(Side::First)
}

/// A shot, worked out with the side in front as White.
struct Moment {
    /// With the dice that are on the board, if there are any.
    rolled: Position,
    throw: f32,
    checkers: Vec<Checker>,
    used: Vec<Step>,
}

impl Moment {
    fn of(shot: &Shot<Backgammon>) -> Self {
        let (rolled, throw, steps, seconds) = match (shot.action, &shot.entry) {
            (_, Some(entry)) => (
                shot.next(&Backgammon),
                1.0,
                entry.steps(),
                entry.shown_seconds,
            ),
            (Some((roll @ Move::Roll(..), progress)), _) => (
                Backgammon.after(&shot.state, roll),
                progress,
                Vec::new(),
                0.0,
            ),
            (Some((mv @ Move::Play(play), progress)), _) => (
                shot.state,
                1.0,
                play.steps().collect(),
                progress * Backgammon.seconds(&shot.state, mv),
            ),
            (_, None) => (shot.state, 1.0, Vec::new(), 0.0),
        };
        let rolled = rolled.seen_by(in_front(shot));
        let (checkers, used) = arrange(&rolled, &steps, seconds);
        Self {
            rolled,
            throw,
            checkers,
            used: used.to_vec(),
        }
    }

    /// With a double, each die stands for two steps.
    fn is_used(&self, die: usize, number: u8) -> bool {
        let steps = self.used.iter().filter(|step| step.die == number).count();
        if self.rolled.dice().is_some_and(|dice| dice.is_double()) {
            steps >= 2 * (die + 1)
        } else {
            steps > 0
        }
    }
}

fn checker_model(colour: Color, gloss: f32) -> Model {
    let top = THICKNESS / 2.0;
    let profile = [
        (0.0, -top),
        (0.46, -top),
        (0.495, 0.04 - top),
        (0.495, top - 0.045),
        (0.455, top),
        (0.385, top),
        (0.34, top - 0.035),
        (0.0, top - 0.05),
    ];
    // Darkening the foot and the dish stands in for the light that cannot reach them.
    let shade = |at: Vec3| match at.y {
        y if y < 0.0 => 0.72,
        y if y < top - 0.01 && at.xz().length() < 0.36 => 0.97 - 0.25 * at.xz().length(),
        _ => 1.0,
    };
    Model::lathe(&profile, 28).painted(
        |at| Color::from_vec((colour.to_vec().truncate() * shade(at)).extend(1.0)),
        gloss,
    )
}

impl BoardScene {
    /// Lights the checkers that can move or, once one is chosen, where it can go.
    fn highlight(
        &self,
        entry: &PlayEntry,
        moment: &Moment,
        ground: &mut Model,
        decals: &mut Model,
    ) {
        let mover = moment.rolled.on_roll();
        let on = |point| {
            moment
                .checkers
                .iter()
                .filter(move |checker| (checker.side, checker.point) == (mover, Some(point)))
        };
        let mut mark = |pose: Pose, colour| {
            decals.add(
                &self.halo,
                Mat4::from_translation(pose.centre + Vec3::Y * (THICKNESS / 2.0 + HAIR)),
                colour,
            )
        };
        if entry.selected.is_none() && entry.is_settled() {
            for checker in entry
                .sources()
                .into_iter()
                .filter_map(|point| on(point).next_back())
            {
                mark(checker.pose, GOLD);
            }
        }
        for target in entry.routes().iter().map(|route| end_of(route)) {
            let landing = Pose::of(mover, target, on(target).count() as u8);
            if target == OFF {
                let half = vec2(TRAY_X[1] - TRAY_X[0], FIELD_Z - TRAY_Z) / 2.0;
                ground.join(
                    &Model::rectangle(
                        vec3(
                            landing.centre.x,
                            0.0,
                            (TRAY_Z + half.y).copysign(landing.centre.z),
                        ),
                        half,
                    ),
                    TARGET.with_alpha(0.8),
                );
            } else {
                ground.join(&triangle(as_white(mover, target)), TARGET.with_alpha(0.75));
                mark(landing, TARGET);
            }
        }
    }
}

impl Scene<Backgammon> for BoardScene {
    const EXTENT: [f32; 2] = [OUTER_X, OUTER_Z];

    fn new() -> Self {
        Self {
            board: Board::new(),
            checkers: [checker_model(IVORY, 0.25), checker_model(EBONY, 0.75)],
            selected_checker: checker_model(GOLD, 0.5),
            dice: [dice::model(IVORY, EBONY), dice::model(EBONY, IVORY)],
            cube: Cube::new(),
            shadow: Shadow::new(),
            halo: props::halo(),
        }
    }

    fn draw(&self, shot: &Shot<Backgammon>, canvas: &mut Canvas) {
        let moment = Moment::of(shot);
        let mover = moment.rolled.on_roll();
        let colour = |side: Side| side.index() ^ in_front(shot).index();
        let [mut ground, mut pieces, mut decals] = std::array::from_fn(|_| Model::default());
        if let Some(entry) = &shot.entry {
            self.highlight(entry, &moment, &mut ground, &mut decals);
        }

        let selected = shot.entry.as_ref().and_then(|entry| entry.selected);
        for &Checker {
            side,
            point,
            is_top,
            mut pose,
        } in &moment.checkers
        {
            let is_selected = is_top && side == mover && point.is_some() && point == selected;
            if is_selected {
                pose.centre =
                    shot.held.map_or(pose.centre, |held| held + Vec3::Y * LIFT) + Vec3::Y * LIFT;
            }
            pieces.add(
                if is_selected {
                    &self.selected_checker
                } else {
                    &self.checkers[colour(side)]
                },
                pose.transform(),
                WHITE,
            );
            if pose.centre.x.abs() < 0.3 {
                self.shadow.cast(
                    &mut decals,
                    pose.centre,
                    WALL_HEIGHT + pose.centre.z.abs() * 4e-3,
                    0.9,
                );
            } else if point != Some(OFF) {
                self.shadow.cast(&mut ground, pose.centre, 0.0, 1.0);
            }
        }
        for (die, (number, place)) in dice::thrown(&moment.rolled, moment.throw)
            .into_iter()
            .enumerate()
        {
            pieces.add(
                &self.dice[colour(mover)],
                place,
                if moment.is_used(die, number) {
                    USED_DIE
                } else {
                    WHITE
                },
            );
            self.shadow
                .cast(&mut ground, place.w_axis.truncate(), 0.0, 1.1);
        }

        self.board.draw_ground(canvas);
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Solid, &pieces, None);
        self.board.draw_frame(
            canvas,
            if shot.reader.is_some() {
                Side::First
            } else {
                mover
            },
        );
        self.cube.draw(
            [shot.state, shot.next(&Backgammon)]
                .map(|position| position.seen_by(in_front(shot)))
                .each_ref(),
            shot.action.map_or(1.0, |(_, progress)| progress),
            canvas,
        );
        canvas.draw(Layer::Decal, &decals, None);
    }

    /// A checker under the pointer counts for its point, even where a tall stack hides the next
    /// point.
    fn pick(&self, shot: &Shot<Backgammon>, ray: Ray) -> Option<Place> {
        let top_of = |checker: &Checker| checker.pose.centre + Vec3::Y * THICKNESS / 2.0;
        let is_under = |checker: &&Checker| {
            ray.at_height(top_of(checker).y)
                .is_some_and(|at| at.distance(top_of(checker)) < 0.5)
        };
        let checkers = Moment::of(shot).checkers;
        let highest = checkers
            .iter()
            .filter(is_under)
            .max_by(|a, b| a.pose.centre.y.total_cmp(&b.pose.centre.y));
        let place = match highest.and_then(|checker| Some((checker.side, checker.point?))) {
            Some((side, point)) => Place::of(side, point),
            None => Place::at(ray.at_height(THICKNESS / 2.0)?)?,
        };
        Some(Place::of(in_front(shot), place.point_for(Side::First)))
    }

    /// A checker that plays several dice has one path, unless it hits on the way.
    fn paths(&self, shot: &Shot<Backgammon>, mv: Move) -> Vec<[Vec3; 2]> {
        let Move::Play(play) = mv else {
            return Vec::new();
        };
        let mut position = shot.next(&Backgammon).seen_by(in_front(shot));
        let mover = position.on_roll();
        let top_of = |position: &Position, point| {
            Pose::of(mover, point, position.checkers(mover, point) - 1).centre
                + Vec3::Y * THICKNESS / 2.0
        };
        let mut paths: Vec<([Vec3; 2], Step)> = Vec::new();
        for step in play.steps() {
            let carried_on = paths
                .iter()
                .rposition(|(_, last)| last.to == step.from && !last.hits);
            let from = carried_on.map_or(top_of(&position, step.from), |at| paths.remove(at).0[0]);
            position.take_step(step);
            paths.push(([from, top_of(&position, step.to)], step));
        }
        paths.into_iter().map(|(path, _)| path).collect()
    }
}
