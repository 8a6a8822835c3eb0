//! Where a training pauses, for its checkpoints.

use serde::{Deserialize, Serialize};

/// How a run's checkpoints are spread over it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Spacing {
    /// After `every` games, 2 × `every`, 3 × `every`, and so on.
    #[default]
    Even,
    /// After `every` games, 2 × `every`, 4 × `every`, and so on.
    Log,
}

#[derive(Clone, Copy)]
pub struct Stops {
    pub every: u64,
    pub spacing: Spacing,
    /// The last stop.
    pub goal: u64,
}

impl Stops {
    pub fn evenly(every: u64, goal: u64) -> Self {
        Self {
            every,
            spacing: Spacing::Even,
            goal,
        }
    }

    /// The first stop after so many games, or else the goal.
    pub fn after(self, games: u64) -> u64 {
        let passed = games / self.every;
        let multiple = match self.spacing {
            Spacing::Even => passed + 1,
            Spacing::Log => (passed + 1).next_power_of_two(),
        };
        multiple.saturating_mul(self.every).min(self.goal)
    }

    pub fn include(self, games: u64) -> bool {
        games > 0 && self.after(games - 1) == games
    }
}
