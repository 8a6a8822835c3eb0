//! The library of games: one SQLite file in the user's data folder, with a row for each game and
//! for each move.

mod import;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior, params};
use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, Notes, Playable, Transcript, WrittenGame};
use tdlab_core::{Error, Result};

pub use self::import::{Import, Imported};

/// The name of a seat that a person takes.
pub const HUMAN: &str = "human";

/// Each takes a library to the next format, from none at all.
const MIGRATIONS: [&str; 3] = [FORMAT_1, FORMAT_2, FORMAT_3];
const FORMAT: u32 = MIGRATIONS.len() as u32;
const FORMAT_1: &str = "
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        game TEXT NOT NULL,
        first_name TEXT NOT NULL, second_name TEXT NOT NULL,
        event TEXT NOT NULL, place TEXT NOT NULL, date TEXT NOT NULL,
        first_player TEXT NOT NULL, second_player TEXT NOT NULL,
        first_seconds REAL NOT NULL, second_seconds REAL NOT NULL,
        seed INTEGER NOT NULL, has_cube INTEGER NOT NULL,
        result INTEGER
    ) STRICT;
    CREATE TABLE moves (
        game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        number INTEGER NOT NULL,
        move TEXT NOT NULL,
        PRIMARY KEY (game_id, number)
    ) STRICT, WITHOUT ROWID;";
const FORMAT_2: &str = r#"
    ALTER TABLE games ADD COLUMN particulars TEXT NOT NULL DEFAULT '{}';
    UPDATE games SET particulars = '{"start":"money"}' WHERE game = 'backgammon' AND has_cube;"#;
/// The fingerprints that games had in their files, since people may then edit their details or play
/// on.
const FORMAT_3: &str = "
    CREATE TABLE imports (
        game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (game_id, fingerprint)
    ) STRICT, WITHOUT ROWID;";
const SELECT: &str =
    "SELECT *, (SELECT count(*) FROM moves WHERE game_id = id) AS length FROM games";

/// Where tdlab keeps what belongs to the user and to no experiment.
pub fn data_folder() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("tdlab")
}

/// What it takes to carry a game on.
#[derive(Clone, PartialEq, Debug)]
pub struct Setup {
    /// [`HUMAN`], or a player's name.
    pub players: [String; 2],
    pub seed: u64,
    pub has_cube: bool,
}

/// All about a game but its moves.
#[derive(Clone, PartialEq, Debug)]
pub struct Card {
    pub details: Details,
    pub setup: Setup,
    /// The time that each side has used.
    pub seconds: [f64; 2],
    /// `First`'s points, cube included, unless the game is unfinished.
    pub result: Option<i32>,
    pub notes: Notes,
}

/// A column that holds JSON.
struct Json<T>(T);

impl<T: serde::de::DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?)
            .map(Self)
            .map_err(FromSqlError::other)
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct Saved {
    pub id: i64,
    pub game: String,
    pub card: Card,
    /// Moves and events.
    pub length: u32,
}

impl Saved {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        fn pair<T: FromSql>(row: &Row, name: &str) -> rusqlite::Result<[T; 2]> {
            Ok([
                row.get(&*format!("first_{name}"))?,
                row.get(&*format!("second_{name}"))?,
            ])
        }
        let details = Details {
            players: pair(row, "name")?,
            event: row.get("event")?,
            place: row.get("place")?,
            date: row.get("date")?,
        };
        let setup = Setup {
            players: pair(row, "player")?,
            seed: row.get::<_, i64>("seed")? as u64,
            has_cube: row.get("has_cube")?,
        };
        let card = Card {
            details,
            setup,
            seconds: pair(row, "seconds")?,
            result: row.get("result")?,
            notes: row.get::<_, Json<_>>("particulars")?.0,
        };
        Ok(Self {
            id: row.get("id")?,
            game: row.get("game")?,
            card,
            length: row.get("length")?,
        })
    }
}

pub struct Library {
    connection: Connection,
    path: PathBuf,
}

fn failure(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |cause| match cause.sqlite_error_code() {
        Some(rusqlite::ErrorCode::NotADatabase | rusqlite::ErrorCode::DatabaseCorrupt) | None => {
            Error::in_file(
                path,
                format!("damaged, or not a library of tdlab's: {cause}"),
            )
        }
        Some(_) => Error::Failed(format!(
            "cannot use the library {}: {cause}",
            path.display()
        )),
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

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        query(&self.connection).map_err(failure(&self.path))
    }

    /// All of the change is saved, or none.
    fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate);
        let changed = transaction.and_then(|transaction| {
            change(&transaction).and_then(|done| transaction.commit().map(|()| done))
        });
        changed.map_err(failure(&self.path))
    }

    pub fn today(&self) -> Result<String> {
        self.read(|connection| {
            connection.query_row("SELECT date('now', 'localtime')", [], |row| row.get(0))
        })
    }

    /// Newest first: all games, or those of one kind.
    pub fn list(&self, game: Option<&str>) -> Result<Vec<Saved>> {
        let query = format!("{SELECT} WHERE game = coalesce(?1, game) ORDER BY id DESC");
        self.read(|connection| {
            connection
                .prepare(&query)?
                .query_map([game], Saved::from_row)?
                .collect()
        })
    }

    pub fn find(&self, id: i64) -> Result<Saved> {
        let found = self.read(|connection| {
            connection
                .query_row(&format!("{SELECT} WHERE id = ?1"), [id], Saved::from_row)
                .optional()
        });
        found?.ok_or_else(|| Error::Input(format!("the library has no game {id}")))
    }

    /// Game `id`, which must be one of the game of this name.
    pub fn load_written(&self, game: &str, id: i64) -> Result<(Card, WrittenGame)> {
        let Saved {
            game: name, card, ..
        } = self.find(id)?;
        if name != game {
            refuse!("game {id} of the library is {name}, not {game}");
        }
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
        let (card, written) = self.load_written(G::NAME, id)?;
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

    /// Adds the games of one file.
    pub fn import<G: Playable>(self, game: &G, games: &[Transcript<G>]) -> Result<Imported> {
        let mut import = Import::begin(self)?;
        import.add(
            G::NAME,
            games.iter().map(|transcript| transcript.written(game)),
        )?;
        import.commit()
    }

    /// Adds the moves that follow the first `known`, and brings the clocks and the result up to
    /// date.
    pub fn extend(&mut self, id: i64, card: &Card, known: usize, moves: &[String]) -> Result<()> {
        let Card {
            seconds: [first, second],
            result,
            notes,
            ..
        } = card;
        let query = "UPDATE games SET first_seconds = ?2, second_seconds = ?3, result = ?4, particulars = ?6
                     WHERE id = ?1 AND ?5 = (SELECT count(*) FROM moves WHERE game_id = id)";
        let is_ours = self.write(|change| {
            match change.execute(
                query,
                params![
                    id,
                    first,
                    second,
                    result,
                    known as i64,
                    json!(notes).to_string()
                ],
            )? {
                0 => Ok(false),
                _ => insert_moves(change, id, known, moves).map(|()| true),
            }
        })?;
        if !is_ours {
            refuse!("game {id} of the library has been deleted, or carried on elsewhere");
        }
        Ok(())
    }

    pub fn describe(
        &mut self,
        id: i64,
        Details {
            players: [first, second],
            event,
            place,
            date,
        }: &Details,
    ) -> Result<()> {
        let query = "UPDATE games SET first_name = ?2, second_name = ?3, event = ?4, place = ?5, date = ?6 WHERE id = ?1";
        self.write(|change| {
            change
                .execute(query, params![id, first, second, event, place, date])
                .map(drop)
        })
    }

    pub fn delete(&mut self, id: i64) -> Result<()> {
        self.write(|change| {
            change
                .execute("DELETE FROM games WHERE id = ?1", [id])
                .map(drop)
        })
    }
}

fn moves_of(connection: &Connection, id: i64) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT move FROM moves WHERE game_id = ?1 ORDER BY number";
    connection
        .prepare(query)?
        .query_map([id], |row| row.get(0))?
        .collect()
}

fn insert(change: &Connection, game: &str, card: &Card, moves: &[String]) -> rusqlite::Result<i64> {
    let Card {
        details:
            Details {
                players: names,
                event,
                place,
                date,
            },
        setup,
        seconds,
        result,
        notes,
    } = card;
    let Setup {
        players,
        seed,
        has_cube,
    } = setup;
    change.execute(
        "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            game,
            names[0],
            names[1],
            event,
            place,
            date,
            players[0],
            players[1],
            seconds[0],
            seconds[1],
            *seed as i64,
            has_cube,
            result,
            json!(notes).to_string()
        ],
    )?;
    let id = change.last_insert_rowid();
    insert_moves(change, id, 0, moves).map(|()| id)
}

fn insert_moves(
    change: &Connection,
    id: i64,
    known: usize,
    moves: &[String],
) -> rusqlite::Result<()> {
    let mut insert = change.prepare("INSERT INTO moves VALUES (?, ?, ?)")?;
    (known as i64 + 1..)
        .zip(moves)
        .try_for_each(|(number, text)| insert.execute(params![id, number, text]).map(drop))
}

/// Seconds as a clock shows them.
pub fn clock(seconds: f64) -> String {
    match seconds as u64 {
        whole @ ..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        whole => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    }
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;

    use super::*;

    #[test]
    fn a_users_text_stays_text_and_a_resignation_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let games =
            Chess.import("[White \"'); DROP TABLE games; --\"]\n[Site \"Zürich\"]\n1. e4 e5 0-1");
        let ids = Library::open(folder.path())
            .unwrap()
            .import(&Chess, &games)
            .unwrap()
            .ids;
        let mut library = Library::open(folder.path()).unwrap();
        let (card, read) = library.load(&Chess, ids[0]).unwrap();
        assert_eq!(
            (&read.details, &read.moves, read.result(&Chess)),
            (&games[0].details, &games[0].moves, Some(-1))
        );
        assert_eq!(
            [None, Some("pong")].map(|game| library.list(game).unwrap().len()),
            [1, 0]
        );

        assert!(
            library
                .extend(ids[0], &card, 1, &["c5".into()])
                .unwrap_err()
                .to_string()
                .contains("elsewhere")
        );
        library.delete(ids[0]).unwrap();
        assert_eq!(
            library
                .read(
                    |db| db.query_row("SELECT count(*) FROM moves", [], |row| row.get::<_, u32>(0))
                )
                .unwrap(),
            0
        );
    }

    #[test]
    fn a_game_of_format_1_keeps_its_cube_and_its_resignation() {
        let folder = tempfile::tempdir().unwrap();
        let rows = "INSERT INTO games VALUES (1, 'backgammon', 'a', 'b', '', '', '', 'human', 'human', 0, 0, 1, 1, -2);
            INSERT INTO moves VALUES (1, 1, 'White 31'), (1, 2, '8/5 6/5'), (1, 3, 'double'), (1, 4, 'take');
            PRAGMA user_version = 1;";
        let old = Connection::open(folder.path().join("library.sqlite")).unwrap();
        old.execute_batch(&format!("{FORMAT_1}{rows}")).unwrap();
        let (_, game) = Library::open(folder.path())
            .unwrap()
            .load(&Backgammon, 1)
            .unwrap();
        assert!(game.start(&Backgammon).terms.has_cube);
        assert_eq!(
            (
                game.moves.len(),
                game.result(&Backgammon),
                game.points(&Backgammon)
            ),
            (4, Some(-1), Some(-2))
        );
    }

    #[test]
    fn a_later_or_damaged_library_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library::open(folder.path()).unwrap();
        library
            .connection
            .pragma_update(None, "user_version", FORMAT + 1)
            .unwrap();
        assert!(
            Library::open(folder.path())
                .err()
                .unwrap()
                .to_string()
                .contains("later tdlab")
        );
        std::fs::write(&library.path, "these are someone's notes").unwrap();
        assert!(
            Library::open(folder.path())
                .err()
                .unwrap()
                .to_string()
                .contains("damaged")
        );
        assert_eq!(
            std::fs::read(&library.path).unwrap(),
            b"these are someone's notes"
        );
    }
}
