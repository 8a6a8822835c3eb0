//! What `tdlab match` counts: games, or whole backgammon matches, which are won or lost but have no
//! points.

use serde_json::Value;
use tdlab_play::MatchResult;
use tdlab_report::{Table, thousands};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Games,
    /// With their length.
    MatchesTo(u8),
}

impl Unit {
    pub fn plural(self) -> &'static str {
        if self == Self::Games {
            "games"
        } else {
            "matches"
        }
    }

    /// How many count in each of the matches, which differs where some games repeated.
    pub fn count(self, results: &[MatchResult]) -> String {
        let counts = || results.iter().map(|result| result.games);
        let [least, most] =
            [counts().min(), counts().max()].map(|count| thousands(count.unwrap_or(0)));
        let count = if least == most {
            most
        } else {
            format!("{least} to {most}")
        };
        match self {
            Self::Games => format!("{count} games"),
            Self::MatchesTo(length) => format!("{count} matches to {length}"),
        }
    }

    /// For a table that ends with its columns about points.
    pub fn without_points(self, table: Table) -> Table {
        if self == Self::Games {
            table
        } else {
            table.up_to_column("Points a game")
        }
    }

    /// For a result that is described as if it were of games.
    pub fn relabel(self, mut json: Value) -> Value {
        if let Self::MatchesTo(length) = self {
            as_matches(&mut json);
            json["length"] = length.into();
        }
        json
    }
}

fn as_matches(json: &mut Value) {
    match json {
        Value::Array(entries) => entries.iter_mut().for_each(as_matches),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.starts_with("points"));
            if let Some(count) = fields.remove("games") {
                fields.insert("matches".into(), count);
            }
            fields.values_mut().for_each(as_matches);
        }
        _ => {}
    }
}
