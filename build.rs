//! Notes the commit that is being built, for the provenance of runs.

use std::path::Path;
use std::process::Command;

/// Only a change to these makes another program, so a commit by itself rebuilds nothing.
const SOURCES: [&str; 5] = ["build.rs", "Cargo.toml", "Cargo.lock", "crates", "src"];

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Such as `9f3cf1234abc`, or `9f3cf1234abc-dirty` if the sources have been edited since.
fn commit() -> Option<String> {
    // A packaged copy has no history of its own, and must not take that of a repository around it.
    if !Path::new(".git").exists() {
        return None;
    }
    let commit = git(&["rev-parse", "--short=12", "HEAD"])?;
    let edits = git(&[
        &["--no-optional-locks", "status", "--porcelain", "--"],
        &SOURCES[..],
    ]
    .concat())?;
    Some(if edits.is_empty() {
        commit
    } else {
        format!("{commit}-dirty")
    })
}

fn main() {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    println!(
        "cargo::rustc-env=TDLAB_COMMIT={}",
        commit().as_deref().unwrap_or("unknown")
    );
}
