//! `tdlab analyse`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::Playable;
use tdlab_core::game::repeats::Known;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::match_play::analysis::Analyst;
use tdlab_play::{names, record};

use super::review::{Analysed, Found, Review};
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

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let judge = self.player;
        if let Some(note) = names::note_if_unfinished(&judge) {
            say(note);
        }
        let names::Loaded {
            player, net, plies, ..
        } = tdlab_games::load::<Backgammon>(&judge)?;
        let Some(net) = net else {
            refuse!("`{judge}` is not a network, and only a network's scores are points");
        };
        let analyst = Analyst {
            player,
            net: net.has_five_outputs().then_some(net),
            plies,
            adds_cubeless_grades: output.json,
        };

        let files = game_files(&self.files)?;
        let mut sources: Vec<Vec<Found>> = Vec::new();
        let mut refused = Refusals::among(files.len() + usize::from(self.library.is_some()));
        for path in &files {
            sources.push(refused.note(path, in_file(path))?.unwrap_or_default());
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
        let games = games.into_par_iter().with_max_len(1);
        let review = Review {
            judge,
            is_cubeful: analyst.net.is_some(),
            games: games.map(analyse).collect::<Result<_>>()?,
            repeated,
        };
        bar.finish_and_clear();
        if !review.games.is_empty() {
            output.print(|| refused.added_to(review.json()), || review.text())?;
        }
        refused.verdict()
    }
}

fn each_once(sources: Vec<Vec<Found>>) -> Vec<Found> {
    let (mut known, mut games) = (Known::default(), Vec::new());
    for mut source in sources {
        known.begin_source();
        source.retain(|found| known.admit_game(Backgammon::NAME, &found.game.written(&Backgammon)));
        games.extend(source);
    }
    games
}

fn in_file(path: &Path) -> Result<Vec<Found>> {
    let source = path.display().to_string();
    if let Some(other) = game_of(path).filter(|game| game != Backgammon::NAME) {
        refuse!("{source}: this is {other}, and only backgammon can be analysed");
    }
    let games = (1..).zip(record::load(&Backgammon, path)?);
    let found = |(number, game)| Found {
        source: source.clone(),
        number,
        game,
    };
    Ok(games.map(found).collect())
}

#[cfg(feature = "viewer")]
fn in_library(ids: &[i64]) -> Result<Vec<Found>> {
    use tdlab_viewer::library::{Library, data_folder};

    let library = Library::open(&data_folder())?;
    let mut ids = ids.to_vec();
    if ids.is_empty() {
        let newest_first = library.list(Some(Backgammon::NAME))?;
        ids.extend(newest_first.iter().rev().map(|saved| saved.id));
    }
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
