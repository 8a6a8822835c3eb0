//! The window and its frame loop. It knows no game's type.

mod any_app;
mod capture;
mod clipboard;
mod frames;
mod opening;

pub use any_app::{AnyApp, Opener};
pub use frames::Session;
pub use opening::show;
