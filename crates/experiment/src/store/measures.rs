//! What a run's measurements were made with. Every value in its `metrics.csv` agrees with this
//! record.

use serde::{Deserialize, Serialize};

use crate::config::run_config::{EvaluationConfig, USUAL_DIAGNOSTIC_GAMES};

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
}

impl Measures {
    /// What `[evaluation]` asks for, with no fingerprints yet.
    pub(crate) fn new(evaluation: &EvaluationConfig, final_at: &[u64]) -> Self {
        let opponent = |name: &String| Opponent {
            name: name.clone(),
            fingerprint: None,
            games: evaluation.games,
            final_games: evaluation.games_at_end(),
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
    pub(crate) fn suit_a_fleet(&self, opponent: &Opponent) -> bool {
        self.look_ahead == 0 && opponent.name == tdlab_fleet::OPPONENT
    }

    /// Whether these are all that `wanted` asks for, and perhaps more.
    pub(crate) fn include(&self, wanted: &Self) -> bool {
        self.look_ahead == wanted.look_ahead
            && self.diagnostic_games == wanted.diagnostic_games
            && self.opponents.starts_with(&wanted.opponents)
    }
}
