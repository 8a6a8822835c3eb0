//! The commands that show and convert recorded games.

pub mod export;
#[cfg(feature = "viewer")]
pub mod library;
mod page;
pub mod refusals;
pub mod show;
#[cfg(feature = "viewer")]
pub mod view;
