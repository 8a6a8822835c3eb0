//! `tdlab export`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Output, say};
use crate::error::refuse;
use crate::game::backgammon::{Backgammon, match_file};
use crate::play::GameRecord;
use crate::{Result, files};

/// Write backgammon games as a .mat file, for GNU Backgammon and other programs
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab export checkpoints/first-try/hidden=40/seed-1/games/0000012000-*.json --out games.mat"
)]
pub struct Args {
    /// Games that tdlab has saved
    #[arg(required = true, value_name = "GAME-FILE")]
    files: Vec<PathBuf>,
    /// The file to write; it must not exist yet
    #[arg(long, value_name = "FILE.mat")]
    out: PathBuf,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        if self.out.exists() {
            refuse!("{} already exists; choose another --out", self.out.display());
        }
        let mut games = Vec::new();
        for path in &self.files {
            let loaded = GameRecord::load_all(&Backgammon, path)?;
            loaded
                .iter()
                .flat_map(|game| &game.problem)
                .for_each(|problem| say(format!("warning: {}: {problem}", path.display())));
            games.extend(loaded);
        }
        files::save(&self.out, match_file::write(&games))?;
        let (count, out) = (games.len(), self.out.display().to_string());
        output.print(|| json!({ "games": count, "saved": out }), || format!("Saved {count} games as {out}"))
    }
}
