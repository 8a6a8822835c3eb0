//! What the two kinds of Play screen have in common.

use egui_macroquad::egui::Context;
use tdlab_core::Result;
use tdlab_core::error::refuse;

use super::{Overlay, Shared};
use crate::scene::{Shot, Viewable};
use crate::state::{LiveGame, Timeline};

/// The defaults are for a game in real time, which is neither clicked nor kept in the library.
pub trait Playing<G: Viewable> {
    fn tick(&mut self, seconds: f32, shared: &mut Shared) -> Result<()>;
    fn show(&mut self, context: &Context, shared: &mut Shared) -> Overlay<G::Move>;
    fn timeline(&self) -> &Timeline<G>;
    /// Starts a person's game against a player.
    fn challenge(&mut self, shared: &mut Shared, opponent: String);
    /// Starts what would otherwise wait for a key, for a film.
    fn set_going(&mut self) {}
    /// Starts a game from a pasted position.
    fn set_up(&mut self, _shared: &mut Shared, _start: G::State) {}
    /// Brings the library up to date, as the game is left.
    fn save(&mut self, _shared: &mut Shared) {}

    /// Carries on a game of the library.
    fn resume(&mut self, _shared: &mut Shared, _id: i64) -> Result<()> {
        refuse!(
            "a game of {} cannot be resumed",
            self.timeline().game.facts().name
        )
    }

    /// The game that the pointer plays in.
    fn live(&mut self) -> Option<&mut LiveGame<G>> {
        None
    }

    fn shot(&self) -> Shot<G> {
        self.timeline().shot()
    }
}
