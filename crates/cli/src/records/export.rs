//! `tdlab export`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tdlab_any_game::AnyTranscript;
use tdlab_core::error::refuse;
use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;

use crate::terminal::output::{Output, say};
use crate::terminal::paths::game_files;
use crate::terminal::which_game::{WhichGame, with_game};

/// Write games for other programs: backgammon as a .mat file, and chess as PGN
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab export checkpoints/first-try/hidden=40/seed-1/games/0000012000-*.json --out games.mat"
)]
pub struct Args {
    /// Games that tdlab has saved, match files, PGN files, or runs for their latest games
    #[arg(required = true, value_name = "GAME-FILE")]
    files: Vec<PathBuf>,
    /// The file to write; it must not exist yet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        self.files = game_files(&self.files)?;
        with_game(&self.game.given(&self.files), |game| {
            self.execute_for(game, output)
        })
    }

    fn execute_for(&self, game: &GameKind, output: Output) -> Result<()> {
        let mut games = Vec::new();
        for path in &self.files {
            games.extend(load(game, path)?);
        }
        save(game, &games, &self.out, output)
    }
}

/// The games of a file, with a warning for each that has a problem.
pub fn load(game: &GameKind, path: &Path) -> Result<Vec<Box<dyn AnyTranscript>>> {
    let games = game.load_games(path)?;
    for (number, transcript) in (1..).zip(&games) {
        if let Some(problem) = transcript.problem() {
            let fate = if transcript.is_unreadable() {
                " is left out"
            } else {
                ""
            };
            say(format!(
                "warning: {}, game {number}{fate}: {problem}",
                path.display()
            ));
        }
    }
    Ok(games)
}

/// Games that could not be read at all are left out.
pub fn save(
    game: &GameKind,
    games: &[Box<dyn AnyTranscript>],
    out: &Path,
    output: Output,
) -> Result<()> {
    if out.exists() {
        refuse!("{} already exists; choose another --out", out.display());
    }
    check_extension(game, out)?;
    let all = games.iter().map(|transcript| &**transcript);
    let readable: Vec<_> = all
        .filter(|transcript| !transcript.is_unreadable())
        .collect();
    game.export_games(&readable, out)?;
    let (count, left_out) = (readable.len(), games.len() - readable.len());
    let out = out.display().to_string();
    output.print(
        || json!({ "games": count, "left_out": left_out, "saved": out }),
        || {
            format!(
                "Games saved in {out}: {count}{}",
                note_on_left_out(left_out)
            )
        },
    )
}

pub fn note_on_left_out(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!("; left out as unreadable: {count}")
    }
}

/// Refuses a name that would pass for a file of another game.
fn check_extension(game: &GameKind, out: &Path) -> Result<()> {
    let (Some(own), Some(given)) = (game.facts.file_extension, out.extension()) else {
        return Ok(());
    };
    let mut customary = GameKind::all()
        .into_iter()
        .filter_map(|game| game.facts.file_extension);
    if customary.any(|other| other != own && given.eq_ignore_ascii_case(other)) {
        let problem = format!(
            "{} is written as .{own}: end the name in .{own} or .json",
            game.name()
        );
        return Err(Error::in_file(out, problem));
    }
    Ok(())
}
