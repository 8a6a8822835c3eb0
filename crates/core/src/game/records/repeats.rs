//! Knowing a game when it comes again, so that it counts once.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use crate::files;
use crate::game::{Details, Notes, Tag, WrittenGame, dotted};

/// An export adds these where a game's start already says as much. They are backgammon's, but are
/// listed here because libraries store fingerprints that leave them out, whatever the game.
const IMPLIED_TAGS: [&str; 2] = ["Jacoby", "CubeLimit"];

/// Names who played, where, when and from what start. Libraries store what is made of it, so it
/// must not change.
pub fn occasion(game: &str, details: &Details, notes: &Notes) -> String {
    let mut tags: Vec<&Tag> = notes.tags.iter().collect();
    tags.retain(|(name, _)| !IMPLIED_TAGS.contains(&name.as_str()));
    tags.sort();
    let (players, event, place) = (&details.players, &details.event, &details.place);
    let date = dotted(&details.date);
    files::fingerprint([json!([game, players, event, place, date, notes.start, tags]).to_string()])
}

/// The same for any two records of one game, and for no others.
pub fn fingerprint(occasion: &str, moves: &[String], points: Option<i32>) -> String {
    files::fingerprint([json!([occasion, moves, points]).to_string()])
}

/// The games that have come so far, by their fingerprints.
#[derive(Default)]
pub struct Known {
    /// One session may hold two short games that are alike, and both count.
    copies: HashMap<String, usize>,
    /// Where each game has stood in its session, in the source that is being read.
    places: HashMap<String, HashSet<u64>>,
}

impl Known {
    pub fn add(&mut self, fingerprint: String) {
        *self.copies.entry(fingerprint).or_default() += 1;
    }

    /// For the start of each file.
    pub fn begin_source(&mut self) {
        self.places.clear();
    }

    /// Whether a game is new. It is known from then on.
    pub fn admit(&mut self, fingerprint: &str, place_in_session: u64) -> bool {
        let places = self.places.entry(fingerprint.into()).or_default();
        places.insert(place_in_session);
        let copies = self.copies.entry(fingerprint.into()).or_default();
        // A source brings a new copy only once it has shown more of them than are known.
        let is_new = places.len() > *copies;
        *copies += usize::from(is_new);
        is_new
    }

    pub fn admit_game(&mut self, game: &str, written: &WrittenGame) -> bool {
        let occasion = occasion(game, &written.details, &written.notes);
        let fingerprint = fingerprint(&occasion, &written.moves, written.points);
        self.admit(&fingerprint, written.place_in_session)
    }
}
