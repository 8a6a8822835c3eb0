//! The thread that feeds the device: it gathers the jobs that are ready into groups, and plays a
//! round of each in turn.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tdlab_core::{Result, fault, stop};

use super::buffers::Leftovers;
use super::image::{Image, Record};
use super::job::{Job, JobState};
use super::pace::{LONGEST_LAUNCH, Pace};
use super::round::{Room, Round};

/// Long enough for the transfers to cost little, and short enough for progress to show.
const LONGEST_ROUND: Duration = Duration::from_secs(4);
/// By then a round's launches are long enough to cover the reading of the round before.
const TIME_TO_SETTLE: Duration = LONGEST_LAUNCH.saturating_mul(3);
/// How often an idle dispatcher sees whether a run that has fallen behind can take its update.
const IDLE_WAIT: Duration = Duration::from_millis(5);

pub struct Dispatcher {
    arrivals: Receiver<Job>,
    ready: VecDeque<Job>,
    waiting: Vec<Job>,
    /// Of the latest round, until it has been read back.
    leftovers: Option<Leftovers>,
    /// The most bytes of one group.
    capacity: usize,
}

impl Dispatcher {
    pub fn new(arrivals: Receiver<Job>, capacity: usize) -> Self {
        Self {
            arrivals,
            ready: VecDeque::new(),
            waiting: Vec::new(),
            leftovers: None,
            capacity,
        }
    }

    /// Goes on until the fleet is dropped or stopped.
    pub fn serve(&mut self) {
        while !stop::is_requested() {
            let patience = if self.ready.is_empty() {
                IDLE_WAIT
            } else {
                Duration::ZERO
            };
            match self.arrivals.recv_timeout(patience) {
                Ok(job) => self.file(job),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.take_in();
            if !self.ready.is_empty() {
                self.serve_a_group();
            }
            if self.ready.is_empty() {
                self.read_back(&mut []);
            }
        }
        self.read_back(&mut []);
    }

    fn file(&mut self, mut job: Job) {
        match job.answer() {
            JobState::Ready => self.ready.push_back(job),
            JobState::Waiting => self.waiting.push(job),
            JobState::Over => {}
        }
    }

    /// Files the new jobs, and those that were waiting.
    pub(super) fn take_in(&mut self) {
        let mut jobs = std::mem::take(&mut self.waiting);
        jobs.extend(self.arrivals.try_iter());
        for job in jobs {
            self.file(job);
        }
    }

    pub(super) fn serve_a_group(&mut self) {
        let mut room = Room::new(self.capacity);
        let admitted = self.ready.iter().take_while(|job| room.admits(job.work()));
        let count = admitted.count();
        let mut group: Vec<Job> = self.ready.drain(..count).collect();
        let clock = Instant::now();
        let played = fault::catch_on_gpu(|| self.play_round(&mut group));
        self.read_back(&mut group);
        let (records, leftovers) = match played {
            Ok(ended) => ended,
            Err(error) => return group.iter_mut().for_each(|job| job.fail(&error)),
        };
        self.leftovers = Some(leftovers);
        let share = clock.elapsed() / records.len() as u32;
        let mut records = &records[..];
        for mut job in group {
            let (own, rest) = records.split_at(job.work().tasks());
            records = rest;
            job.follow(own, share);
            self.file(job);
        }
    }

    fn play_round(&mut self, group: &mut [Job]) -> Result<(Vec<Record>, Leftovers)> {
        let mut image = Image::default();
        for job in &*group {
            job.work().load(&mut image);
        }
        let left_out = self.ready.len();
        let mut round = Round::begin(image, self.leftovers.as_ref(), Pace::cautious()?)?;
        let clock = Instant::now();
        loop {
            round.advance(true)?;
            if clock.elapsed() > TIME_TO_SETTLE {
                self.read_back(group);
            }
            self.take_in();
            let newcomers = self.ready.len().saturating_sub(left_out);
            let is_time = clock.elapsed() > LONGEST_ROUND || stop::is_requested();
            if is_time || newcomers >= round.busy_tasks() {
                return round.end();
            }
        }
    }

    /// Hands out the results of the latest round, if that is still to do. `group` is in the next.
    pub(super) fn read_back(&mut self, group: &mut [Job]) {
        let Some(leftovers) = self.leftovers.take() else {
            return;
        };
        let results = leftovers.read();
        for job in group {
            job.unload(&results);
            job.answer();
        }
        let ready = std::mem::take(&mut self.ready);
        for mut job in ready.into_iter().chain(std::mem::take(&mut self.waiting)) {
            job.unload(&results);
            self.file(job);
        }
    }
}
