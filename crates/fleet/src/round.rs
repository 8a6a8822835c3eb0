//! A round: some tasks go to the device together, play whole games there, and come back.
//!
//! Nothing but weights passes from one round to the next, so how runs are grouped cannot change
//! them.

use std::collections::VecDeque;
use std::time::Instant;

use tdlab_core::{Error, Result};

use super::buffers::{Buffers, Leftovers, Look, Unread};
use super::image::{Image, Record, Work};
use super::layout::Field;
use super::pace::Pace;

/// While the host looks at the tasks after one launch, the device has the next.
const QUEUED_LAUNCHES: usize = 2;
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

pub struct Round {
    buffers: Buffers,
    pace: Pace,
    /// The launches that have not been seen to end, oldest first.
    queued: VecDeque<Launch>,
    /// How many have, with the one that fetched the weights.
    ended: u32,
    /// As of the latest of those.
    pub records: Vec<Record>,
    seen_at: Instant,
}

struct Launch {
    budget: u32,
    may_start_games: bool,
    look: Look,
}

pub struct Ended {
    pub records: Vec<Record>,
    pub leftovers: Leftovers,
    pub unread: Unread,
}

impl Round {
    /// `earlier` has the weights that the image carries over.
    pub fn begin(image: Image, earlier: Option<&Leftovers>, pace: Pace) -> Result<Self> {
        Ok(Self {
            records: image.records.clone(),
            buffers: Buffers::upload(image, earlier)?,
            pace,
            queued: VecDeque::new(),
            ended: 1,
            seen_at: Instant::now(),
        })
    }

    /// Fills up the queue, waits for its oldest launch, and looks at the tasks.
    pub fn advance(&mut self, may_start_games: bool) -> Result<()> {
        while self.queued.len() < QUEUED_LAUNCHES {
            let budget = self.pace.budget;
            self.queued.push_back(Launch {
                budget,
                may_start_games,
                look: self.buffers.launch(budget, may_start_games)?,
            });
        }
        let launch = self.queued.pop_front().expect("the queue is full");
        self.records = launch.look.wait()?;
        self.pace.adapt(launch.budget, self.seen_at.elapsed());
        self.seen_at = Instant::now();

        self.ended += 1;
        let is_sound =
            |it: &Record| it[Field::Launches] == self.ended && it[Field::WasCutShort] == 0;
        if !self.records.iter().all(is_sound) {
            let reason = "the GPU did not run a launch to its end, so its results are void";
            return Err(Error::Failed(reason.into()));
        }
        Ok(())
    }

    pub fn busy_tasks(&self) -> usize {
        let busy = self.records.iter().filter(|record| record.has_work());
        busy.count()
    }

    /// Whether a task is in a game, or will be through a launch that is queued.
    fn has_open_games(&self) -> bool {
        let may_start_games = self.queued.iter().any(|launch| launch.may_start_games);
        let is_open = |it: &Record| it.is_in_a_game() || (may_start_games && it.has_work());
        self.records.iter().any(is_open)
    }

    /// Lets every task finish the game that it is in. What is still queued then has nothing to do.
    pub fn end(mut self) -> Result<Ended> {
        while self.has_open_games() {
            self.advance(false)?;
        }
        let (leftovers, unread) = self.buffers.leave()?;
        Ok(Ended {
            records: self.records,
            leftovers,
            unread,
        })
    }
}
