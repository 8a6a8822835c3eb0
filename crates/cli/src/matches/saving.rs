//! The options `--save` and `--save-first` of `tdlab match`.

use std::path::PathBuf;

use tdlab_any_game::KeptGames;
use tdlab_core::error::refuse;
use tdlab_core::game::WrittenGame;
use tdlab_core::{Result, files};
use tdlab_games::GameKind;

use crate::terminal::arguments::count;
use crate::terminal::output::say;
use crate::terminal::paths::has_extension;

#[derive(clap::Args)]
pub struct SavingArgs {
    /// Save the games in a new .mat or .pgn file or, for any game, in a new folder
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// How many to save; for a configuration's folder, of each seed
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "save", value_parser = count)]
    save_first: u64,
}

impl SavingArgs {
    /// Whether the games go in one file. It is asked before they are played too, to refuse in time.
    pub fn is_for_one_file(&self, game: &GameKind) -> Result<bool> {
        let Some(path) = &self.save else {
            return Ok(false);
        };
        if path.is_file() || !files::list(path)?.is_empty() {
            refuse!("{} already exists; choose another --save", path.display());
        }
        let is_customary = has_extension(path, game.facts.file_extension.as_slice());
        let others = [
            GameKind::customary_extensions(),
            vec!["json", "txt", "html"],
        ]
        .concat();
        if !is_customary && has_extension(path, &others) {
            let file = game
                .facts
                .file_extension
                .map(|own| format!("a .{own} file or "));
            let (name, file) = (game.facts.name, file.unwrap_or_default());
            refuse!(
                "--save: games of {name} go in {file}a folder, and not in {}",
                path.display()
            );
        }
        Ok(is_customary)
    }

    /// For one match.
    pub fn keeper(&self) -> Option<KeptGames> {
        self.save
            .as_ref()
            .map(|_| KeptGames::first(self.save_first))
    }

    pub fn save(&self, game: &GameKind, games: Vec<WrittenGame>) -> Result<()> {
        let Some(path) = &self.save else {
            return Ok(());
        };
        let games = Result::<Vec<_>>::from_iter(games.into_iter().map(|it| game.read_written(it)))?;
        if self.is_for_one_file(game)? {
            game.export(&Vec::from_iter(games.iter().map(|it| &**it)), path)?;
        } else {
            let digits = games.len().to_string().len();
            for (number, transcript) in (1..).zip(&games) {
                transcript.save(&path.join(format!("{number:0digits$}.json")))?;
            }
        }
        say(format!(
            "Games saved in {}: {}",
            path.display(),
            games.len()
        ));
        Ok(())
    }
}
