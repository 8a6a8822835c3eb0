//! The `tdlab` binary, used as people use it.
//!
//! Tests marked `#[ignore]` need programs beyond Rust, which their reasons name. `.ci/run` installs
//! those and runs them.

mod adaptive;
mod cross_table;
mod damage;
mod earlier_champion;
mod edits;
mod faults;
#[cfg(all(feature = "gpu", target_os = "linux"))]
mod fleet;
mod formats;
mod game_files;
mod games;
#[cfg(target_os = "linux")]
mod gnubg;
mod json;
mod labs;
mod match_play;
mod match_warnings;
#[cfg(target_os = "linux")]
mod memory;
mod opponents;
mod pages;
mod play;
mod process;
mod records;
#[cfg(unix)]
mod resume;
mod run;
mod sandbox;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod screen;
mod stopping;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod study;
mod training;
mod tuning;
mod verdicts;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod view;
#[cfg(all(feature = "gpu", target_os = "linux"))]
mod wgpu;
#[cfg(all(feature = "gpu", target_os = "linux"))]
mod wgpu_accidents;
#[cfg(all(feature = "gpu", target_os = "linux"))]
mod wgpu_proof;
