//! The board's part of the window: its camera, the pointer on it, and the arrows over it.

use std::cell::OnceCell;

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Event, Painter, Pos2, Rect, Response, Sense};
use macroquad::math::{Vec3, vec2, vec3};

use super::render::{Lens, Orbit, Ray};
use super::scene::{Scene, Shot, Viewable};
use super::screens::{Overlay, overlay};
use super::state::LiveGame;

/// How far above the board a dragged piece is carried.
const CARRIED_HEIGHT: f32 = 0.3;

/// Where the board goes, in egui's points, and how it is seen.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub rect: Rect,
    pub lens: Lens,
}

impl Viewport {
    fn ray(&self, pointer: Pos2) -> Ray {
        let across = (pointer - self.rect.center()) / self.rect.size() * 2.0;
        self.lens.ray(vec2(across.x, -across.y))
    }

    fn project(&self, point: Vec3) -> Pos2 {
        let across = self.lens.project(point);
        self.rect.center() + egui::vec2(across.x, -across.y) * self.rect.size() / 2.0
    }

    /// How wide a piece looks at a point of the scene.
    fn unit_at(&self, point: Vec3) -> f32 {
        let length = |along: Vec3| self.project(point).distance(self.project(point + along));
        length(Vec3::X).max(length(Vec3::Z))
    }
}

pub struct Camera {
    orbit: Orbit,
    pub goal: Orbit,
}

impl Camera {
    pub fn tick(&mut self, seconds: f32) {
        self.orbit.approach(self.goal, seconds);
    }

    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.orbit.turn(yaw, pitch);
        self.goal = self.orbit;
    }

    fn follow_pointer(&mut self, response: &Response, may_turn: bool) {
        if response.dragged() && may_turn {
            let drag = response.drag_delta();
            self.turn(-0.006 * drag.x, 0.006 * drag.y);
        }
        if response.hovered() {
            let scrolled = response.ctx.input(|input| input.raw_scroll_delta.y);
            self.goal
                .zoom((0.002 * scrolled.clamp(-200.0, 200.0)).exp());
        }
    }
}

/// Takes what room the panels have left. The painter is clipped to it.
fn take_room(context: &Context) -> (Response, Painter) {
    let panel = egui::CentralPanel::default().frame(egui::Frame::NONE);
    let shown = panel.show(context, |ui| {
        let size = ui.available_size().max(egui::Vec2::splat(1.0));
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        (response.with_new_rect(rect), ui.painter_at(rect))
    });
    shown.inner
}

/// In a slow frame the pointer may have moved on since it let go.
fn released_at(context: &Context) -> Option<Pos2> {
    let place = |event: &Event| match *event {
        Event::PointerButton { pos, pressed, .. } if !pressed => Some(pos),
        _ => None,
    };
    context.input(|input| input.events.iter().find_map(place))
}

pub struct BoardView<G: Viewable> {
    game: G,
    /// Its textures cannot be made before the window is open.
    scene: OnceCell<G::Scene>,
    pub camera: Camera,
    /// Where a piece has been dragged to.
    pub held: Option<Vec3>,
}

impl<G: Viewable> BoardView<G> {
    pub fn new(game: &G, orbit: Orbit) -> Self {
        Self {
            game: game.clone(),
            scene: OnceCell::new(),
            camera: Camera { orbit, goal: orbit },
            held: None,
        }
    }

    pub fn scene(&self) -> &G::Scene {
        self.scene.get_or_init(|| G::Scene::new(&self.game))
    }

    /// The pointer plays in `live`, if there is such a game.
    pub fn show(
        &mut self,
        context: &Context,
        shot: &Shot<G>,
        overlay: Overlay<G::Move>,
        live: Option<&mut LiveGame<G>>,
    ) -> Viewport {
        let (response, painter) = take_room(context);
        let (rect, orbit) = (response.rect, self.camera.orbit);
        let lens = orbit.lens(G::Scene::EXTENT, rect.aspect_ratio());
        let viewport = Viewport { rect, lens };
        match live {
            Some(live) => self.play(&response, viewport, live),
            None => self.held = None,
        }
        self.camera.follow_pointer(&response, self.held.is_none());
        for (rival, &mv) in overlay.arrows.iter().enumerate() {
            for [from, to] in self.scene().paths(shot, mv) {
                let ends = [viewport.project(from), viewport.project(to)];
                overlay::arrow(
                    &painter,
                    rival,
                    overlay.colours[rival],
                    ends,
                    viewport.unit_at(to),
                );
            }
        }
        if let Some(text) = overlay.announcement {
            overlay::announce(context, rect, &text);
        }
        viewport
    }

    /// A drag that starts on a piece that can move carries it. Any other is left to turn the
    /// camera.
    fn play(&mut self, response: &Response, viewport: Viewport, live: &mut LiveGame<G>) {
        let Some(pointer) = response.interact_pointer_pos() else {
            return;
        };
        let scene = self.scene.get_or_init(|| G::Scene::new(&self.game));
        let pick = |live: &LiveGame<G>, pointer| scene.pick(&live.shot(), viewport.ray(pointer));
        let origin = response.ctx.input(|input| input.pointer.press_origin());
        if response.clicked() {
            live.click(pick(live, pointer));
        } else if response.drag_started_by(egui::PointerButton::Primary) {
            let place = pick(live, origin.unwrap_or(pointer));
            let is_lifted = place.is_some_and(|place| live.lift(place));
            self.held = is_lifted.then_some(Vec3::ZERO);
        }
        let under = viewport.ray(pointer).at_height(CARRIED_HEIGHT);
        if let (Some(held), Some(under)) = (&mut self.held, under) {
            let [x, z] = G::Scene::EXTENT;
            let reach = vec3(x, CARRIED_HEIGHT, z) * 1.2;
            *held = under.clamp(-reach, reach);
        }
        if response.drag_stopped() && self.held.take().is_some() {
            live.put_down(pick(live, released_at(&response.ctx).unwrap_or(pointer)));
        }
    }
}
