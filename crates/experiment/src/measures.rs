//! What a run's measurements were made with. Every value in its `metrics.csv` agrees with this
//! record.

use serde::{Deserialize, Serialize};

use super::config::{EvaluationConfig, USUAL_DIAGNOSTIC_GAMES};
use super::metrics::{COUNTERS, RATES};
use super::{Column, Metrics, Quantity};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Measures {
    pub look_ahead: u32,
    pub diagnostic_games: u64,
    /// The experiment's own first, and then any that `tdlab evaluate` or an earlier experiment file
    /// added.
    pub opponents: Vec<Opponent>,
}

impl Default for Measures {
    fn default() -> Self {
        Self {
            look_ahead: 0,
            diagnostic_games: USUAL_DIAGNOSTIC_GAMES,
            opponents: Vec::new(),
        }
    }
}

/// The matches against one player.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Opponent {
    pub name: String,
    /// Of the weights or the program behind the name, if there are any and the folder recorded it.
    pub fingerprint: Option<String>,
    pub games: u64,
    pub final_games: u64,
    /// The checkpoints that get `final_games`: the last, and those at any rungs of successive
    /// halving.
    pub final_at: Vec<u64>,
}

impl Opponent {
    /// The length of the match at the checkpoint after so many training games.
    pub fn games_at(&self, trained: u64) -> u64 {
        if self.final_at.contains(&trained) {
            self.final_games
        } else {
            self.games
        }
    }

    /// Its wins, points and score.
    pub fn columns(&self) -> [String; 3] {
        [Quantity::Wins, Quantity::Points, Quantity::Score]
            .map(|result| result.against(&self.name).name)
    }

    /// It holds 1 for a match that a GPU played, and is empty for one that the processor played.
    pub fn device_column(&self) -> String {
        format!("on_gpu/{}", self.name.trim_end())
    }
}

impl Measures {
    /// What `[evaluation]` asks for, with no fingerprints yet.
    pub(super) fn new(evaluation: &EvaluationConfig, final_at: &[u64]) -> Self {
        let opponent = |name: &String| Opponent {
            name: name.clone(),
            fingerprint: None,
            games: evaluation.games,
            final_games: evaluation.final_games.unwrap_or(evaluation.games),
            final_at: final_at.to_vec(),
        };
        Self {
            look_ahead: evaluation.look_ahead,
            diagnostic_games: evaluation.diagnostic_games,
            opponents: evaluation.opponents.iter().map(opponent).collect(),
        }
    }

    pub fn against(&self, name: &str) -> Option<&Opponent> {
        self.opponents.iter().find(|opponent| opponent.name == name)
    }

    /// Whether a fleet can play the matches against this opponent.
    pub(super) fn suit_a_fleet(&self, opponent: &Opponent) -> bool {
        self.look_ahead == 0 && opponent.name == tdlab_fleet::OPPONENT
    }

    /// Whether these are all that `wanted` asks for, and perhaps more.
    pub(super) fn include(&self, wanted: &Self) -> bool {
        self.look_ahead == wanted.look_ahead
            && self.diagnostic_games == wanted.diagnostic_games
            && self.opponents.starts_with(&wanted.opponents)
    }

    /// Becomes `wanted`, and empties the cells that were made in another way. Other opponents stay,
    /// unless the look-ahead changes. Returns whether any value was lost.
    pub(super) fn change_to(&mut self, wanted: &Self, metrics: &mut Metrics) -> bool {
        let is_same_player = self.look_ahead == wanted.look_ahead;
        let mut has_lost = false;
        let mut opponents = wanted.opponents.clone();
        for old in &self.opponents {
            let new = wanted.against(&old.name);
            let still_holds = |trained| {
                let is_same_match = |new: &Opponent| {
                    new.fingerprint == old.fingerprint
                        && new.games_at(trained) == old.games_at(trained)
                };
                is_same_player && new.is_none_or(is_same_match)
            };
            for column in old.columns().into_iter().chain([old.device_column()]) {
                has_lost |= metrics.empty_unless(&column, still_holds);
            }
            if is_same_player && new.is_none() {
                opponents.push(old.clone());
            }
        }
        for column in Column::diagnostics() {
            has_lost |= metrics.empty_unless(&column.name, |_| {
                self.diagnostic_games == wanted.diagnostic_games
            });
        }
        // Any metric may use the look-ahead, even one that this program lacks. Only what the
        // training wrote is sure.
        if !is_same_player {
            let logged: Vec<String> = Column::logged_in(metrics)
                .map(|column| column.name)
                .collect();
            for name in metrics.columns.clone() {
                let is_from_training =
                    COUNTERS.contains(&&*name) || RATES.contains(&&*name) || logged.contains(&name);
                has_lost |= metrics.empty_unless(&name, |_| is_from_training);
            }
        }
        *self = Self {
            opponents,
            ..wanted.clone()
        };
        has_lost
    }
}
