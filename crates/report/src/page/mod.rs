//! Pages: single files that need no network, and that read well with scripts off.
//!
//! `html` writes a report's. Its script, in `script/`, lets a reader explore the `numbers` of the
//! curves and step through the `replays`. All that it shows is worked out here.

mod checkpoints;
mod document;
pub mod html;
mod numbers;
pub mod replays;
