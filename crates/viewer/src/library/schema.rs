//! The library's tables, and how a game is written into their rows and read back.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Row, params};
use serde_json::json;
use tdlab_core::game::Details;

use super::card::{Card, Saved, Setup};

/// Each takes a library to the next format, from none at all.
pub const MIGRATIONS: [&str; 3] = [FORMAT_1, FORMAT_2, FORMAT_3];
pub const FORMAT: u32 = MIGRATIONS.len() as u32;
pub const FORMAT_1: &str = "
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
pub const SELECT: &str =
    "SELECT *, (SELECT count(*) FROM moves WHERE game_id = id) AS length FROM games";

/// A column that holds JSON.
struct Json<T>(T);

impl<T: serde::de::DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?)
            .map(Self)
            .map_err(FromSqlError::other)
    }
}

impl Saved {
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        fn pair<T: FromSql>(row: &Row, name: &str) -> rusqlite::Result<[T; 2]> {
            let get = |side: &str| row.get(&*format!("{side}_{name}"));
            Ok([get("first")?, get("second")?])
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
            allows_offers: row.get("has_cube")?,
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

pub fn moves_of(connection: &Connection, id: i64) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT move FROM moves WHERE game_id = ?1 ORDER BY number";
    let mut query = connection.prepare(query)?;
    query.query_map([id], |row| row.get(0))?.collect()
}

pub fn insert(
    change: &Connection,
    game: &str,
    card: &Card,
    moves: &[String],
) -> rusqlite::Result<i64> {
    let (details, setup) = (&card.details, &card.setup);
    let values = params![
        game,
        details.players[0],
        details.players[1],
        details.event,
        details.place,
        details.date,
        setup.players[0],
        setup.players[1],
        card.seconds[0],
        card.seconds[1],
        setup.seed as i64,
        setup.allows_offers,
        card.result,
        json!(card.notes).to_string()
    ];
    let query = "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    change.execute(query, values)?;
    let id = change.last_insert_rowid();
    insert_moves(change, id, 0, moves)?;
    Ok(id)
}

pub fn insert_moves(
    change: &Connection,
    id: i64,
    known: usize,
    moves: &[String],
) -> rusqlite::Result<()> {
    let mut insert = change.prepare("INSERT INTO moves VALUES (?, ?, ?)")?;
    for (number, text) in (known as i64 + 1..).zip(moves) {
        insert.execute(params![id, number, text])?;
    }
    Ok(())
}
