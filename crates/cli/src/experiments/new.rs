//! `tdlab new`.

use std::path::PathBuf;

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::{Result, files};
use tdlab_experiment::template;
use tdlab_games::GameKind;

use crate::terminal::arguments::program_name;
use crate::terminal::output::Output;
use crate::terminal::which_game::{WhichGame, with_game};

/// Write a commented experiment file to start from
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab new wider.toml --game ultimate")]
pub struct Args {
    /// The file to write; it must not exist yet
    #[arg(value_name = "EXPERIMENT.toml", default_value = "experiment.toml")]
    file: PathBuf,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        if self.file.extension().is_none() {
            self.file.set_extension("toml");
        }
        with_game(&self.game.given::<&str>([]), |game| {
            self.execute_for(game, output)
        })
    }

    fn execute_for(&self, game: &GameKind, output: Output) -> Result<()> {
        let name = self.file.display().to_string();
        if self.file.exists() {
            refuse!("{name} already exists; choose another name");
        }
        files::save(&self.file, template(game)?)?;
        let quoted = shlex::try_quote(&name).unwrap_or_default();
        let program = program_name();
        let text = format!("Saved {name}. Edit it, and then: {program} run {quoted}");
        output.print(|| json!({ "saved": name }), || text)
    }
}
