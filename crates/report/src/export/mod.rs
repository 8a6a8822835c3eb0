//! The report as files: its page, its CSV tables and its JSON.

mod csv;
pub mod html;
mod json;
mod save;
