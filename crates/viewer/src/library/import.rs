//! Adds games from files to the library: each game once, and all of them or none.

use std::collections::HashMap;

use rusqlite::params;
use serde_json::json;
use tdlab_core::Result;
use tdlab_core::game::repeats::{Known, fingerprint, occasion};
use tdlab_core::game::{Outcome, WrittenGame};

use super::card::{Card, HUMAN, Saved, Setup};
use super::schema::{insert, insert_moves, moves_of};
use super::store::Library;

/// What has come of the games.
#[derive(Default)]
pub struct Imported {
    /// Of those that were added or completed.
    pub ids: Vec<i64>,
    /// How many were there already.
    pub repeated: usize,
    /// How many could not be read at all.
    pub left_out: usize,
}

/// A game of the library whose file was cut off or damaged.
struct Fragment {
    id: i64,
    moves: Vec<String>,
}

/// One transaction. Dropping it closes the library, which undoes it.
pub struct Import {
    library: Library,
    known: Known,
    /// By their occasions.
    fragments: HashMap<String, Vec<Fragment>>,
    imported: Imported,
}

impl Import {
    pub fn begin(library: Library) -> Result<Self> {
        library.read(|connection| connection.execute_batch("BEGIN IMMEDIATE"))?;
        let mut import = Self {
            library,
            known: Known::default(),
            fragments: HashMap::new(),
            imported: Imported::default(),
        };
        for saved in import.library.list(None)? {
            import.note(saved)?;
        }
        Ok(import)
    }

    /// A game is known as it is now, and as it was in any file.
    fn note(&mut self, Saved { id, game, card, .. }: Saved) -> Result<()> {
        let moves = self.library.read(|connection| moves_of(connection, id))?;
        let occasion = occasion(&game, &card.details, &card.notes);
        let query = "SELECT fingerprint FROM imports WHERE game_id = ?1 UNION SELECT ?2";
        let present = fingerprint(&occasion, &moves, card.result);
        let fingerprints: Vec<String> = self.library.read(|connection| {
            let mut query = connection.prepare(query)?;
            let rows = query.query_map(params![id, present], |row| row.get(0))?;
            rows.collect()
        })?;
        for fingerprint in fingerprints {
            self.known.add(fingerprint);
        }
        let stops_short = card.result.is_none() || card.notes.outcome == Some(Outcome::Unknown);
        if stops_short && card.notes.problem.is_some() {
            let fragments = self.fragments.entry(occasion).or_default();
            fragments.push(Fragment { id, moves });
        }
        Ok(())
    }

    /// Adds the games of one file, which people can then carry on.
    pub fn add(&mut self, game: &str, games: impl Iterator<Item = WrittenGame>) -> Result<()> {
        self.known.begin_source();
        for (seed, record) in (1..).zip(games) {
            if record.is_unreadable() {
                self.imported.left_out += 1;
                continue;
            }
            let card = Card {
                details: record.details,
                setup: Setup {
                    players: [HUMAN; 2].map(String::from),
                    seed,
                    allows_offers: true,
                },
                seconds: [0.0; 2],
                result: record.points,
                notes: record.notes,
            };
            let moves = record.moves;
            let occasion = occasion(game, &card.details, &card.notes);
            let fingerprint = fingerprint(&occasion, &moves, card.result);
            if !self.known.admit(&fingerprint, record.place_in_session) {
                self.imported.repeated += 1;
                continue;
            }
            let fragment = self.take_fragment(&occasion, &moves);
            let id = self.library.read(|connection| {
                let id = match fragment {
                    Some(Fragment { id, moves: known }) => {
                        let query = "UPDATE games SET result = ?2, particulars = ?3 WHERE id = ?1";
                        let notes = json!(card.notes).to_string();
                        connection.execute(query, params![id, card.result, notes])?;
                        insert_moves(connection, id, known.len(), &moves[known.len()..])?;
                        id
                    }
                    None => insert(connection, game, &card, &moves)?,
                };
                let query = "INSERT OR IGNORE INTO imports VALUES (?, ?)";
                connection.execute(query, params![id, fingerprint])?;
                Ok(id)
            })?;
            self.imported.ids.push(id);
        }
        Ok(())
    }

    /// The fragment that these moves complete, if there is one.
    fn take_fragment(&mut self, occasion: &str, moves: &[String]) -> Option<Fragment> {
        let fragments = self.fragments.get_mut(occasion)?;
        let is_start = |fragment: &Fragment| moves.starts_with(&fragment.moves);
        let at = fragments.iter().position(is_start)?;
        Some(fragments.swap_remove(at))
    }

    pub fn commit(self) -> Result<Imported> {
        self.library
            .read(|connection| connection.execute_batch("COMMIT"))?;
        Ok(self.imported)
    }
}

#[cfg(test)]
impl Library {
    pub fn import_text<G: tdlab_core::game::Playable>(self, game: &G, text: &str) -> Vec<i64> {
        let games = game.import(text).into_iter().map(|each| each.written(game));
        let mut import = Import::begin(self).unwrap();
        import.add(G::NAME, games).unwrap();
        import.commit().unwrap().ids
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Playable;
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;
    use tempfile::TempDir;

    use super::*;

    fn open(folder: &TempDir) -> Library {
        Library::open(folder.path()).unwrap()
    }

    fn import<G: Playable>(folder: &TempDir, game: &G, text: &str) -> Vec<i64> {
        open(folder).import_text(game, text)
    }

    const GAME: &str =
        "[White \"Ann\"]\n[Date \"2025.03.04\"]\n[Round \"1\"]\n1. d4 d5 2. c4 e6 1-0\n\n";

    #[test]
    fn a_game_is_added_once_and_another_with_its_moves_is_no_repeat() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(import(&folder, &Chess, &GAME.repeat(2)), [1]);
        let others = [
            ("Ann", "Bo"),
            ("03.04", "03.05"),
            ("\"1\"", "\"2\""),
            ("1-0", "0-1"),
        ];
        let others = others.map(|(from, to)| GAME.replace(from, to)).concat();
        assert_eq!(import(&folder, &Chess, &(others + GAME)), [2, 3, 4, 5]);

        open(&folder).describe(1, &Default::default()).unwrap();
        assert!(import(&folder, &Chess, GAME).is_empty());
        open(&folder).delete(1).unwrap();
        assert_eq!(import(&folder, &Chess, GAME), [6]);
    }

    #[test]
    fn two_games_of_a_session_both_stay_however_alike_they_are() {
        let game = |score| format!("Game 1\n a : {score}  b : 0\n 1) 31: 8/5 6/5\n Wins 1 point\n");
        let session = format!("0 point match\n{}{}", game(0), game(1));
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(import(&folder, &Backgammon, &session.repeat(2)), [1, 2]);
        assert!(import(&folder, &Backgammon, &session).is_empty());
    }

    #[test]
    fn a_mended_file_completes_what_the_damaged_one_left() {
        for damaged in [GAME.replace("c4", "c9"), GAME.replace("e6 1-0", "")] {
            let folder = tempfile::tempdir().unwrap();
            let ids = [&damaged, GAME, &damaged].map(|text| import(&folder, &Chess, text));
            assert_eq!(ids, [vec![1], vec![1], vec![]]);
            let (_, game) = open(&folder).load(&Chess, 1).unwrap();
            assert_eq!(game.outcome(&Chess), Outcome::Resigned);
            assert_eq!((game.moves.len(), game.problem), (4, None));
        }
    }

    #[test]
    fn an_import_that_does_not_finish_adds_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut import = Import::begin(open(&folder)).unwrap();
        let game = Chess.import(GAME)[0].written(&Chess);
        import.add("chess", [game].into_iter()).unwrap();
        drop(import);
        assert!(open(&folder).list(None).unwrap().is_empty());
    }
}
