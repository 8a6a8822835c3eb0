//! The board, checkers, dice and highlights, put together.
//!
//! The layout has White in front. For a person who plays Black, the sides change places and then
//! colours.

use macroquad::prelude::*;
use tdlab_core::game::Side;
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
        let (mut rolled, mut throw) = (shot.state, 1.0);
        let (mut steps, mut seconds) = (Vec::new(), 0.0);
        if let Some(entry) = &shot.entry {
            rolled = shot.next(&Backgammon);
            steps = entry.steps();
            seconds = entry.shown_seconds;
        } else if let Some((Move::Roll(..), progress)) = shot.action {
            rolled = shot.next(&Backgammon);
            throw = progress;
        } else if let Some((mv @ Move::Play(play), progress)) = shot.action {
            steps = play.steps().collect();
            seconds = progress * Backgammon.seconds(&shot.state, mv);
        }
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
    let paint = |at| Color::from_vec((colour.to_vec().truncate() * shade(at)).extend(1.0));
    Model::lathe(&profile, 28).painted(paint, gloss)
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
            let all = moment.checkers.iter();
            all.filter(move |checker| (checker.side, checker.point) == (mover, Some(point)))
        };
        let mut mark = |pose: Pose, colour| {
            let above = pose.centre + Vec3::Y * (THICKNESS / 2.0 + HAIR);
            decals.put(&self.halo, above, 1.0, colour);
        };
        if entry.selected.is_none() && entry.is_settled() {
            for point in entry.sources() {
                if let Some(top) = on(point).next_back() {
                    mark(top.pose, GOLD);
                }
            }
        }
        for target in entry.routes().iter().map(|route| end_of(route)) {
            let landing = Pose::of(mover, target, on(target).count() as u8);
            if target == OFF {
                let half = vec2(TRAY_X[1] - TRAY_X[0], FIELD_Z - TRAY_Z) / 2.0;
                let z = (TRAY_Z + half.y).copysign(landing.centre.z);
                let tray = Model::rectangle(vec3(landing.centre.x, 0.0, z), half);
                ground.join(&tray, TARGET.with_alpha(0.8));
            } else {
                ground.join(&triangle(as_white(mover, target)), TARGET.with_alpha(0.75));
                mark(landing, TARGET);
            }
        }
    }
}

impl Scene<Backgammon> for BoardScene {
    const EXTENT: [f32; 2] = [OUTER_X, OUTER_Z];

    fn new(_: &Backgammon) -> Self {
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
        for checker in &moment.checkers {
            let (point, mut pose) = (checker.point, checker.pose);
            let mut model = &self.checkers[colour(checker.side)];
            if checker.is_top && checker.side == mover && point.is_some() && point == selected {
                model = &self.selected_checker;
                let lift = Vec3::Y * LIFT;
                pose.centre = shot.held.map_or(pose.centre, |held| held + lift) + lift;
            }
            pieces.add(model, pose.transform(), WHITE);
            if pose.centre.x.abs() < 0.3 {
                let bar = WALL_HEIGHT + pose.centre.z.abs() * 4e-3;
                self.shadow.cast(&mut decals, pose.centre, bar, 0.9);
            } else if point != Some(OFF) {
                self.shadow.cast(&mut ground, pose.centre, 0.0, 1.0);
            }
        }
        let dice = dice::thrown(&moment.rolled, moment.throw);
        for (die, (number, place)) in dice.into_iter().enumerate() {
            let is_used = moment.is_used(die, number);
            let tint = if is_used { USED_DIE } else { WHITE };
            pieces.add(&self.dice[colour(mover)], place, tint);
            self.shadow.cast(&mut ground, place.w_axis.xyz(), 0.0, 1.1);
        }

        self.board.draw_ground(canvas);
        canvas.draw(Layer::Ground, &ground, None);
        canvas.draw(Layer::Solid, &pieces, None);
        // One person's side is in front, and so counts as White.
        let reader = shot.reader.map_or(mover, |_| Side::First);
        self.board.draw_frame(canvas, reader);
        let before = shot.state.seen_by(in_front(shot));
        let after = shot.next(&Backgammon).seen_by(in_front(shot));
        self.cube.draw([&before, &after], shot.progress(), canvas);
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
        let under = checkers.iter().filter(is_under);
        let highest = under.max_by(|a, b| a.pose.centre.y.total_cmp(&b.pose.centre.y));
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
            let leads_here = |last: &Step| last.to == step.from && !last.hits;
            let carried_on = paths.iter().rposition(|(_, last)| leads_here(last));
            let from = carried_on.map_or(top_of(&position, step.from), |at| paths.remove(at).0[0]);
            position.take_step(step);
            paths.push(([from, top_of(&position, step.to)], step));
        }
        paths.into_iter().map(|(path, _)| path).collect()
    }
}
