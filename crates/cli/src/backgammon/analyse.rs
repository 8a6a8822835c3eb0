//! `tdlab analyse`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::repeats::Known;
use tdlab_core::game::{Playable, Transcript};
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::match_play::analysis::Analyst;
use tdlab_play::{names, record};

use super::analysis_report::{Analysed, Report};
use crate::records::refusals::Refusals;
use crate::terminal::output::{Output, say};
use crate::terminal::paths::game_files;
use crate::terminal::progress::counting_bar;
use crate::terminal::which_game::game_of;

/// Grade the checker plays and the cube decisions of backgammon games, at their scores
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab analyse monday.mat tuesday.mat")]
pub struct Args {
    /// Match files (.mat or .txt), games that tdlab has saved, or runs for their latest games
    #[arg(value_name = "MATCH-FILE", required_unless_present = "library")]
    files: Vec<PathBuf>,
    /// Games of the library, by their numbers [default: all its backgammon games]
    #[arg(long, value_name = "ID", num_args = 0..)]
    library: Option<Vec<i64>>,
    /// The network that judges; @N says how far it looks ahead
    #[arg(long, value_name = "P", default_value = "champion@2")]
    player: String,
}

/// A game, and where it comes from.
pub struct Found {
    /// A file's path, or "library".
    pub source: String,
    /// Its place in the file, or its number in the library.
    pub number: i64,
    pub game: Transcript<Backgammon>,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        names::note_if_unfinished(&self.player)
            .into_iter()
            .for_each(say);
        let names::Loaded {
            player,
            net: Some(net),
            ..
        } = tdlab_games::load::<Backgammon>(&self.player)?
        else {
            refuse!(
                "`{}` is not a network, and only a network's scores are points",
                self.player
            );
        };
        let analyst = Analyst {
            player,
            net: net.is_oracle().then_some(net),
            plies: names::plies_of::<Backgammon>(&self.player)?,
            adds_cubeless_grades: output.json,
        };

        let files = game_files(&self.files)?;
        let mut sources: Vec<Vec<Found>> = Vec::new();
        let mut refused = Refusals::among(files.len() + usize::from(self.library.is_some()));
        for path in &files {
            let loaded = refused.note(path, load(path))?.unwrap_or_default();
            let found = |(number, game)| Found {
                source: path.display().to_string(),
                number,
                game,
            };
            sources.push((1..).zip(loaded).map(found).collect());
        }
        if let Some(ids) = &self.library {
            sources.push(in_library(ids)?);
        }
        let named: usize = sources.iter().map(Vec::len).sum();
        let games = each_once(sources);
        let repeated = named - games.len();

        let bar = counting_bar(games.len() as u64, "games");
        let analyse = |found: Found| {
            let analysis = analyst.fork().analyse(&found.game)?;
            bar.inc(1);
            Ok(Analysed { found, analysis })
        };
        let games = games
            .into_par_iter()
            .with_max_len(1)
            .map(analyse)
            .collect::<Result<_>>()?;
        bar.finish_and_clear();
        let report = Report {
            judge: self.player,
            is_cubeful: analyst.net.is_some(),
            games,
            repeated,
        };
        if !report.games.is_empty() {
            output.print(|| refused.added_to(report.json()), || report.text())?;
        }
        refused.verdict()
    }
}

fn each_once(sources: Vec<Vec<Found>>) -> Vec<Found> {
    let (mut known, mut games) = (Known::default(), Vec::new());
    for source in sources {
        known.begin_source();
        games.extend(
            source.into_iter().filter(|found| {
                known.admit_game(Backgammon::NAME, &found.game.written(&Backgammon))
            }),
        );
    }
    games
}

fn load(path: &Path) -> Result<Vec<Transcript<Backgammon>>> {
    if let Some(other) = game_of(path).filter(|game| game != Backgammon::NAME) {
        refuse!(
            "{}: this is {other}, and only backgammon can be analysed",
            path.display()
        );
    }
    record::load(&Backgammon, path)
}

#[cfg(feature = "viewer")]
fn in_library(ids: &[i64]) -> Result<Vec<Found>> {
    use tdlab_viewer::library::{Library, data_folder};

    let library = Library::open(&data_folder())?;
    let ids = match ids {
        [] => library
            .list(Some(Backgammon::NAME))?
            .iter()
            .rev()
            .map(|saved| saved.id)
            .collect(),
        named => named.to_vec(),
    };
    if ids.is_empty() {
        refuse!("the library has no backgammon games");
    }
    let found = |id| {
        Ok(Found {
            source: "library".into(),
            number: id,
            game: library.load(&Backgammon, id)?.1,
        })
    };
    ids.into_iter().map(found).collect()
}

#[cfg(not(feature = "viewer"))]
fn in_library(_: &[i64]) -> Result<Vec<Found>> {
    refuse!("this build has no library: build with `--features viewer`")
}
