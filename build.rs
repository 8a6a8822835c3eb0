//! Notes the commit that is being built, for the provenance of runs.

use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A packaged copy has no history of its own, and must not take that of a repository around it.
    let commit = Path::new(".git").exists().then(|| {
        // The log grows with every commit and checkout, but does not exist before the first.
        let watched = if Path::new(".git/logs/HEAD").exists() { ".git/logs/HEAD" } else { ".git" };
        println!("cargo::rerun-if-changed={watched}");
        let output = Command::new("git").args(["rev-parse", "--short=12", "HEAD"]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    });
    println!("cargo::rustc-env=TDLAB_COMMIT={}", commit.flatten().as_deref().unwrap_or("unknown"));
}
