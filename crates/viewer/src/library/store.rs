//! Opening the library, and reading and changing its games.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Transaction, TransactionBehavior, params,
};
use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, Playable, Transcript, WrittenGame};
use tdlab_core::{Error, Result};

use super::card::{Card, Saved};
use super::schema::{FORMAT, MIGRATIONS, SELECT, insert, insert_moves, moves_of};

/// Where tdlab keeps what belongs to the user and to no experiment.
pub fn data_folder() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("tdlab")
}

pub struct Library {
    connection: Connection,
    path: PathBuf,
}

fn failure(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    let shown = path.display();
    move |cause| match cause.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) | None => {
            let problem = format!("damaged, or not a library of tdlab's: {cause}");
            Error::in_file(path, problem)
        }
        Some(_) => Error::Failed(format!("cannot use the library {shown}: {cause}")),
    }
}

impl Library {
    /// Opens the library in `folder`, making it if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let path = folder.join("library.sqlite");
        let connection = Connection::open(&path).map_err(failure(&path))?;
        let mut library = Self { connection, path };
        let version = |connection: &Connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
        };
        let found = library.read(|connection| {
            connection.busy_timeout(Duration::from_secs(5))?;
            connection.pragma_update(None, "foreign_keys", true)?;
            version(connection)
        })?;
        match found {
            ..FORMAT => library.write(|change| {
                // Another window may have done the same meanwhile.
                for (format, migration) in (1u32..).zip(MIGRATIONS).skip(version(change)? as usize)
                {
                    change.execute_batch(migration)?;
                    change.pragma_update(None, "user_version", format)?;
                }
                Ok(())
            })?,
            FORMAT => {}
            _ => refuse!(
                "{}: it has format {found}, from a later tdlab; this one reads up to {FORMAT}",
                library.path.display()
            ),
        }
        Ok(library)
    }

    pub(super) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        query(&self.connection).map_err(failure(&self.path))
    }

    /// All of the change is saved, or none.
    fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let failed = failure(&self.path);
        let begun = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate);
        let transaction = begun.map_err(&failed)?;
        let done = change(&transaction).map_err(&failed)?;
        transaction.commit().map_err(&failed)?;
        Ok(done)
    }

    pub fn today(&self) -> Result<String> {
        let query = "SELECT date('now', 'localtime')";
        self.read(|connection| connection.query_row(query, [], |row| row.get(0)))
    }

    /// Newest first: all games, or those of one kind.
    pub fn list(&self, game: Option<&str>) -> Result<Vec<Saved>> {
        let query = format!("{SELECT} WHERE game = coalesce(?1, game) ORDER BY id DESC");
        self.read(|connection| {
            let mut query = connection.prepare(&query)?;
            query.query_map([game], Saved::from_row)?.collect()
        })
    }

    pub fn find(&self, id: i64) -> Result<Saved> {
        let query = format!("{SELECT} WHERE id = ?1");
        let found = self.read(|db| db.query_row(&query, [id], Saved::from_row).optional());
        found?.ok_or_else(|| Error::Input(format!("the library has no game {id}")))
    }

    /// Game `id`, which must be one of the game of this name.
    pub fn load_written(&self, game: &str, id: i64) -> Result<(Card, WrittenGame)> {
        let saved = self.find(id)?;
        if saved.game != game {
            refuse!("game {id} of the library is {}, not {game}", saved.game);
        }
        let card = saved.card;
        let written = WrittenGame {
            details: card.details.clone(),
            notes: card.notes.clone(),
            moves: self.read(|connection| moves_of(connection, id))?,
            points: card.result,
            // An import makes a game's place in its file its seed.
            place_in_session: card.setup.seed,
        };
        Ok((card, written))
    }

    pub fn load<G: Playable>(&self, game: &G, id: i64) -> Result<(Card, Transcript<G>)> {
        let (card, written) = self.load_written(game.facts().name, id)?;
        let transcript = Transcript::from_written(game, written).map_err(self.blaming(id))?;
        Ok((card, transcript))
    }

    /// For `map_err` on the reading of a game's moves.
    pub fn blaming(&self, id: i64) -> impl Fn(Error) -> Error {
        move |cause| Error::in_file(&self.path, format!("game {id} is {cause}"))
    }

    /// Saves a new game, and gives its id.
    pub fn add(&mut self, game: &str, card: &Card, moves: &[String]) -> Result<i64> {
        self.write(|change| insert(change, game, card, moves))
    }

    /// Of a game that has `known` moves, keeps the first `kept` and adds some more. It also brings
    /// the clocks and the result up to date.
    pub fn extend(
        &mut self,
        id: i64,
        card: &Card,
        known: usize,
        kept: usize,
        moves: &[String],
    ) -> Result<()> {
        let [first, second] = card.seconds;
        let notes = json!(card.notes).to_string();
        let query = "UPDATE games SET first_seconds = ?2, second_seconds = ?3, result = ?4, particulars = ?6
                     WHERE id = ?1 AND ?5 = (SELECT count(*) FROM moves WHERE game_id = id)";
        let is_ours = self.write(|change| {
            let values = params![id, first, second, card.result, known as i64, notes];
            let is_ours = change.execute(query, values)? > 0;
            if is_ours {
                change.execute(
                    "DELETE FROM moves WHERE game_id = ?1 AND number > ?2",
                    [id, kept as i64],
                )?;
                insert_moves(change, id, kept, moves)?;
            }
            Ok(is_ours)
        })?;
        if !is_ours {
            refuse!("game {id} of the library has been deleted, or carried on elsewhere");
        }
        Ok(())
    }

    pub fn describe(&mut self, id: i64, details: &Details) -> Result<()> {
        let query = "UPDATE games SET first_name = ?2, second_name = ?3, event = ?4, place = ?5, date = ?6 WHERE id = ?1";
        let [first, second] = &details.players;
        let (event, place, date) = (&details.event, &details.place, &details.date);
        self.write(|change| change.execute(query, params![id, first, second, event, place, date]))?;
        Ok(())
    }

    pub fn delete(&mut self, id: i64) -> Result<()> {
        self.write(|change| change.execute("DELETE FROM games WHERE id = ?1", [id]))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;

    use super::*;
    use crate::library::schema::FORMAT_1;

    #[test]
    fn a_users_text_stays_text_and_a_resignation_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Library::open(folder.path()).unwrap();
        let text = "[White \"'); DROP TABLE games; --\"]\n[Site \"Zürich\"]\n1. e4 e5 0-1";
        let (id, game) = (open().import_text(&Chess, text)[0], &Chess.import(text)[0]);
        let mut library = open();
        let (card, read) = library.load(&Chess, id).unwrap();
        assert_eq!((&read.details, &read.moves), (&game.details, &game.moves));
        assert_eq!(read.result(&Chess), Some(-1));
        assert_eq!(library.list(None).unwrap().len(), 1);
        assert!(library.list(Some("pong")).unwrap().is_empty());

        let refusal = library.extend(id, &card, 1, 1, &["c5".into()]).unwrap_err();
        assert!(refusal.to_string().contains("elsewhere"));
        library.delete(id).unwrap();
        let query = "SELECT count(*) FROM moves";
        let count = library.read(|db| db.query_row(query, [], |row| row.get::<_, u32>(0)));
        assert_eq!(count.unwrap(), 0);
    }

    #[test]
    fn a_game_of_format_1_keeps_its_cube_and_its_resignation() {
        let folder = tempfile::tempdir().unwrap();
        let rows = "INSERT INTO games VALUES (1, 'backgammon', 'a', 'b', '', '', '', 'human', 'human', 0, 0, 1, 1, -2);
            INSERT INTO moves VALUES (1, 1, 'White 31'), (1, 2, '8/5 6/5'), (1, 3, 'double'), (1, 4, 'take');
            PRAGMA user_version = 1;";
        let old = Connection::open(folder.path().join("library.sqlite")).unwrap();
        old.execute_batch(&format!("{FORMAT_1}{rows}")).unwrap();
        let library = Library::open(folder.path()).unwrap();
        let (_, game) = library.load(&Backgammon, 1).unwrap();
        assert!(game.start(&Backgammon).terms.has_cube);
        assert_eq!(game.moves.len(), 4);
        assert_eq!(game.result(&Backgammon), Some(-1));
        assert_eq!(game.points(&Backgammon), Some(-2));
    }

    #[test]
    fn a_later_or_damaged_library_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let Library { connection, path } = Library::open(folder.path()).unwrap();
        let refusal = || Library::open(folder.path()).err().unwrap().to_string();
        connection
            .pragma_update(None, "user_version", FORMAT + 1)
            .unwrap();
        assert!(refusal().contains("later tdlab"));
        std::fs::write(&path, "these are someone's notes").unwrap();
        assert!(refusal().contains("damaged"));
        assert_eq!(std::fs::read(&path).unwrap(), b"these are someone's notes");
    }
}
