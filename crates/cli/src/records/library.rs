//! `tdlab library`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tdlab_any_game::AnyTranscript;
use tdlab_core::Result;
use tdlab_core::game::verdict;
use tdlab_games::GameKind;
use tdlab_report::Table;
use tdlab_viewer::library::{Import, Library, Saved, clock, data_folder};

use super::refusals::Refusals;
use super::{export, show};
use crate::terminal::output::Output;
use crate::terminal::paths;
use crate::terminal::which_game::{WhichGame, game_named, with_game};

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
    pub fn execute(self, output: Output) -> Result<()> {
        let library = Library::open(&data_folder())?;
        match self.action.unwrap_or(Action::List) {
            Action::List => list(&library.list(None)?, output),
            Action::Show { id, brief } => with_game(&library.find(id)?.game, |game| {
                let shown = show::Shown {
                    transcript: load(&library, game, id)?,
                    source: None,
                };
                show::print(game, &[shown], brief, output)
            }),
            Action::Export { ids, out } => with_game(&library.find(ids[0])?.game, |game| {
                let games = ids.iter().map(|&id| load(&library, game, id));
                export::save(game, &games.collect::<Result<Vec<_>>>()?, &out, output)
            }),
            Action::Import { files, game } => import(library, &files, &game, output),
        }
    }
}

/// Each file may be of another game.
fn import(library: Library, files: &[PathBuf], game: &WhichGame, output: Output) -> Result<()> {
    let files = paths::game_files(files)?;
    let mut import = Import::begin(library)?;
    let mut refused = Refusals::among(files.len());
    for path in &files {
        let name = game_named(&game.given([path]))?.facts.name;
        let added = with_game(name, |game| {
            let games = export::load(game, path)?;
            import.add(name, games.iter().map(|transcript| transcript.written()))
        });
        refused.note(path, added)?;
    }
    let imported = import.commit()?;
    let (ids, repeated, left_out) = (imported.ids, imported.repeated, imported.left_out);
    let mut text = format!("Games added to the library: {}", ids.len());
    text += &export::note_unless_none("already there", repeated);
    text += &export::note_unless_none("left out as unreadable", left_out);
    let json = json!({ "ids": ids, "repeated": repeated, "left_out": left_out });
    output.print(|| refused.added_to(json), || text)?;
    refused.verdict()
}

fn load(library: &Library, game: &GameKind, id: i64) -> Result<Box<dyn AnyTranscript>> {
    let (_, written) = library.load_written(game.facts.name, id)?;
    game.read_written(written).map_err(library.blaming(id))
}

fn list(games: &[Saved], output: Output) -> Result<()> {
    let json = || json!({ "games": games.iter().map(describe).collect::<Value>() });
    output.print(json, || {
        if games.is_empty() {
            return "The library is empty. It keeps every game that you play in `tdlab view`."
                .into();
        }
        let header = [
            "Id", "Game", "Players", "Event", "Place", "Date", "Time", "Result",
        ];
        let table = Table::new("The library", &header, games.iter().map(row));
        table.without_empty_columns().to_string()
    })
}

fn describe(saved: &Saved) -> Value {
    let (card, details) = (&saved.card, &saved.card.details);
    json!({
        "id": saved.id, "game": saved.game, "players": details.players, "event": details.event,
        "place": details.place, "date": details.date, "seconds": card.seconds,
        "moves": saved.length, "result": card.result, "start": card.notes.start,
    })
}

fn row(Saved { id, game, card, .. }: &Saved) -> Vec<String> {
    let result = game_named(game).map(|game| verdict(game.facts.sides, card.result));
    vec![
        id.to_string(),
        game.clone(),
        card.details.players.join(" – "),
        card.details.event.clone(),
        card.details.place.clone(),
        card.details.date.clone(),
        card.seconds.map(clock).join(" – "),
        result.unwrap_or_default(),
    ]
}
