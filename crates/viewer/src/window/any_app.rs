//! What the window asks of a game.

use std::rc::Rc;

use egui_macroquad::egui::Context;
use tdlab_core::{Error, Result};

use crate::board_view::Viewport;
use crate::render::Canvas;
use crate::screens::GameMenu;
use crate::start::Start;

/// A game that has a scene.
#[derive(Clone)]
pub struct Opener {
    pub name: &'static str,
    pub open: Rc<Open>,
}

type Open = dyn Fn(Start) -> Result<Box<dyn AnyApp>>;

/// One game's screens.
pub trait AnyApp {
    fn game(&self) -> &'static str;
    fn tick(&mut self, seconds: f32);
    /// Lays out the panels. Gives `None` on a screen that has no board.
    fn show(&mut self, context: &Context, games: &mut GameMenu) -> Option<Viewport>;
    /// Whether anything on the board has moved since this was last asked.
    fn has_moved(&mut self) -> bool;
    fn draw(&self, canvas: &mut Canvas);
    /// Sets a replay going, and picks the first run if none has been picked.
    fn set_going(&mut self) -> Result<()>;
    fn turn_camera(&mut self, yaw: f32, pitch: f32);
    fn report(&mut self, error: Error);
    /// Brings the library up to date with the game that is being played.
    fn save(&mut self);
}
