//! The progress of some runs as two numbers, for the Python package's bar.

use std::collections::HashMap;
use std::io::{Write, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tdlab_experiment::{Event, PlannedRun};

use super::driven::MARK;
use super::output::say;

const PAUSE: Duration = Duration::from_millis(100);

pub struct Tally {
    goal: u64,
    played: Mutex<Played>,
}

#[derive(Default)]
struct Played {
    /// By the runs' numbers.
    games: HashMap<usize, u64>,
    last_told: Option<Instant>,
}

impl Tally {
    pub fn new(runs: &[PlannedRun]) -> Self {
        Self {
            goal: runs.iter().map(PlannedRun::goal).sum(),
            played: Mutex::default(),
        }
    }

    pub fn observe(&self, run: &PlannedRun, event: Event) {
        let games = match event {
            Event::Played(games) => games.min(run.goal()),
            Event::Ended { .. } => run.goal(),
            Event::Note(note) => return say(format!("{}: {note}", run.title())),
            Event::Measured(_) => return,
        };
        let mut played = self.played.lock().expect("no holder panics");
        played.games.insert(run.index, games);
        if played.last_told.is_none_or(|time| time.elapsed() > PAUSE) {
            played.last_told = Some(Instant::now());
            let games: u64 = played.games.values().sum();
            let line = format!("{MARK}{games} {}\n", self.goal);
            stderr().write_all(line.as_bytes()).ok();
        }
    }
}
