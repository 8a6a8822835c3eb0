//! `tdlab library`.

use std::path::PathBuf;

use serde_json::json;
use tdlab_core::Result;
use tdlab_core::game::{Details, Playable, Transcript};
use tdlab_report::Table;
use tdlab_viewer::library::{Import, Imported, Library, Saved, clock, data_folder};

use super::games::{Games, Job};
use super::output::Output;
use super::refusals::Refusals;
use super::which_game::WhichGame;
use super::{export, paths, show};

/// List, read, import or export the games that the viewer keeps
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab library import games.pgn")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the games, newest first; this is the default
    List,
    /// Print a game as text
    Show {
        /// Its number in the list
        id: i64,
        /// Draw only the last board
        #[arg(long)]
        brief: bool,
    },
    /// Add the games of PGN files, backgammon match files or tdlab's own
    Import {
        #[arg(required = true, value_name = "GAME-FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        game: WhichGame,
    },
    /// Write games as PGN, as a .mat file or, if the name ends in .json, as tdlab's own
    Export {
        /// Their numbers in the list
        #[arg(required = true, value_name = "ID")]
        ids: Vec<i64>,
        /// The file to write; it must not exist yet
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Args {
    pub fn execute(self, games: &Games, output: Output) -> Result<()> {
        let library = Library::open(&data_folder())?;
        let action = self.action.unwrap_or(Action::List);
        let game = match &action {
            Action::List => return list(games, &library.list(None)?, output),
            Action::Show { id, .. } => library.find(*id)?.game,
            Action::Export { ids, .. } => library.find(ids[0])?.game,
            Action::Import { files, game } => return import(games, library, files, game, output),
        };
        games.execute(&game, Job::Library(&action, &library), output)
    }
}

impl Action {
    pub fn execute_for<G: Playable>(
        &self,
        game: &G,
        library: &Library,
        output: Output,
    ) -> Result<()> {
        match self {
            Self::List | Self::Import { .. } => unreachable!("these may be of several games"),
            Self::Show { id, brief } => {
                show::print(game, &load(library, game, &[*id])?, *brief, output)
            }
            Self::Export { ids, out } => {
                export::save(game, &load(library, game, ids)?, out, output)
            }
        }
    }
}

/// Each file may be of another game.
fn import(
    games: &Games,
    library: Library,
    files: &[PathBuf],
    game: &WhichGame,
    output: Output,
) -> Result<()> {
    let files = paths::game_files(files)?;
    let mut import = Import::begin(library)?;
    let mut refused = Refusals::among(files.len());
    for path in &files {
        let name = games.named(&game.given([path]))?.kind.name;
        refused.note(
            path,
            games.execute(name, Job::Import(path, &mut import), output),
        )?;
    }
    let Imported {
        ids,
        repeated,
        left_out,
    } = import.commit()?;
    let repeats = if repeated == 0 {
        String::new()
    } else {
        format!("; already there: {repeated}")
    };
    output.print(
        || refused.added_to(json!({ "ids": ids, "repeated": repeated, "left_out": left_out })),
        || {
            format!(
                "Games added to the library: {}{repeats}{}",
                ids.len(),
                export::note_on_left_out(left_out)
            )
        },
    )?;
    refused.verdict()
}

fn load<G: Playable>(library: &Library, game: &G, ids: &[i64]) -> Result<Vec<Transcript<G>>> {
    ids.iter()
        .map(|&id| Ok(library.load(game, id)?.1))
        .collect()
}

fn list(known: &Games, games: &[Saved], output: Output) -> Result<()> {
    let describe = |Saved {
                        id,
                        game,
                        card,
                        length,
                    }: &Saved| {
        let Details {
            players,
            event,
            place,
            date,
        } = &card.details;
        json!({
            "id": id, "game": game, "players": players, "event": event, "place": place, "date": date,
            "seconds": card.seconds, "moves": length, "result": card.result, "start": card.notes.start,
        })
    };
    let row = |Saved { id, game, card, .. }: &Saved| {
        let Details {
            players,
            event,
            place,
            date,
        } = card.details.clone();
        let result = known
            .named(game)
            .map(|game| game.verdict(card.result))
            .unwrap_or_default();
        vec![
            id.to_string(),
            game.clone(),
            players.join(" – "),
            event,
            place,
            date,
            card.seconds.map(clock).join(" – "),
            result,
        ]
    };
    let header = [
        "Id", "Game", "Players", "Event", "Place", "Date", "Time", "Result",
    ];
    output.print(
        || json!({ "games": games.iter().map(describe).collect::<Vec<_>>() }),
        || match games {
            [] => "The library is empty. It keeps every game that you play in `tdlab view`.".into(),
            _ => Table::new("The library", &header, games.iter().map(row))
                .without_empty_columns()
                .to_string(),
        },
    )
}
