//! A round: some tasks go to the device together, play whole games there, and come back.
//!
//! Nothing stays on the device from one round to the next, so how runs are grouped cannot change
//! their weights.

use std::time::{Duration, Instant};

use tdlab_core::{Error, Result};

use super::buffers::Buffers;
use super::image::{Image, Record, Work};
use super::layout::Field;

/// The turns of its loops that a task is given in one launch: about a hundred plies of an 80-unit
/// network. With the longest possible ply on top, it is within what the software adapter allows.
pub const FULL_BUDGET: u32 = 24_000;
/// Drivers end a launch that takes a few seconds.
const LONGEST_LAUNCH: Duration = Duration::from_secs(1);
/// The launches between two looks at the tasks should take about this long.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const MOST_LAUNCHES: u32 = 64;
/// The most workgroups in a launch that every GPU allows.
const MOST_TASKS: usize = 65_535;

/// What a group has left for more work.
pub struct Room {
    bytes: usize,
    tasks: usize,
    is_empty: bool,
}

impl Room {
    pub fn new(bytes: usize) -> Self {
        Self {
            bytes,
            tasks: MOST_TASKS,
            is_empty: true,
        }
    }

    /// Takes the work in if it fits. The first always does, so that one that is too large comes to
    /// its error.
    pub fn admits(&mut self, work: &dyn Work) -> bool {
        let fits = self.is_empty || (work.bytes() <= self.bytes && work.tasks() <= self.tasks);
        if fits {
            self.bytes = self.bytes.saturating_sub(work.bytes());
            self.tasks -= work.tasks();
            self.is_empty = false;
        }
        fits
    }
}

/// How much the device is given between two looks.
#[derive(Clone, Copy)]
pub struct Pace {
    pub budget: u32,
    pub launches: u32,
    /// Whether it follows the device's speed.
    pub adapts: bool,
}

impl Pace {
    /// Short enough for a large fleet on a slow device.
    pub const CAUTIOUS: Self = Self {
        budget: FULL_BUDGET / 64,
        launches: 1,
        adapts: true,
    };

    fn adapt(&mut self, elapsed: Duration) {
        if self.budget < FULL_BUDGET {
            let growth = LONGEST_LAUNCH.div_duration_f64(elapsed).clamp(1.0, 4.0);
            self.budget = FULL_BUDGET.min((f64::from(self.budget) * growth) as u32);
        } else if elapsed < BETWEEN_LOOKS / 2 {
            self.launches = MOST_LAUNCHES.min(2 * self.launches);
        }
    }
}

pub struct Round {
    buffers: Buffers,
    pace: Pace,
    /// As of the latest look.
    pub records: Vec<Record>,
}

impl Round {
    pub fn begin(image: Image, pace: Pace) -> Result<Self> {
        Ok(Self {
            records: image.records.clone(),
            buffers: Buffers::upload(image)?,
            pace,
        })
    }

    /// Launches the kernel a few times, and looks at the tasks.
    pub fn advance(&mut self, may_start_games: bool) -> Result<()> {
        let clock = Instant::now();
        for _ in 0..self.pace.launches {
            self.buffers.launch(self.pace.budget, may_start_games);
        }
        self.records = self.buffers.read_records()?;
        let was_cut_short = |record: &Record| record[Field::WasCutShort] != 0;
        if self.records.iter().any(was_cut_short) {
            let reason = "the GPU's driver cut a launch short, so its results are void";
            return Err(Error::Failed(reason.into()));
        }
        if self.pace.adapts {
            self.pace.adapt(clock.elapsed());
        }
        Ok(())
    }

    pub fn busy_tasks(&self) -> usize {
        let busy = self.records.iter().filter(|record| record.has_work());
        busy.count()
    }

    /// Lets every task finish the game that it is in.
    pub fn end(mut self) -> Result<Image> {
        while self.records.iter().any(Record::is_in_a_game) {
            self.advance(false)?;
        }
        Ok(Image {
            records: self.records,
            ..self.buffers.download()?
        })
    }
}
