//! The thread that feeds the device: it gathers the jobs that are ready into groups, and plays a
//! round of each in turn.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tdlab_core::{Result, fault, stop};

use super::image::Image;
use super::job::{Job, JobState};
use super::round::{Pace, Room, Round};

/// Long enough for the transfers to cost little, and short enough for progress to show.
const LONGEST_ROUND: Duration = Duration::from_secs(4);
/// How often an idle dispatcher sees whether a run that has fallen behind can take its update.
const IDLE_WAIT: Duration = Duration::from_millis(5);

pub struct Dispatcher {
    arrivals: Receiver<Job>,
    ready: VecDeque<Job>,
    waiting: Vec<Job>,
    /// The most bytes of one group.
    capacity: usize,
}

impl Dispatcher {
    pub fn new(arrivals: Receiver<Job>, capacity: usize) -> Self {
        Self {
            arrivals,
            ready: VecDeque::new(),
            waiting: Vec::new(),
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
        }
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
        let group: Vec<Job> = self.ready.drain(..count).collect();
        let clock = Instant::now();
        let image = match fault::catch_on_gpu(|| self.play_round(&group)) {
            Ok(image) => image,
            Err(error) => {
                for job in group {
                    job.failure.get_or_init(|| error.to_string());
                }
                return;
            }
        };
        let share = clock.elapsed() / image.records.len() as u32;
        let mut records = &image.records[..];
        for mut job in group {
            let (own, rest) = records.split_at(job.work().tasks());
            records = rest;
            job.unload(own, &image, share);
            self.file(job);
        }
    }

    fn play_round(&mut self, group: &[Job]) -> Result<Image> {
        let mut image = Image::default();
        for job in group {
            job.work().load(&mut image);
        }
        let left_out = self.ready.len();
        let mut round = Round::begin(image, Pace::CAUTIOUS)?;
        let clock = Instant::now();
        loop {
            round.advance(true)?;
            self.take_in();
            let newcomers = self.ready.len() - left_out;
            let is_time = clock.elapsed() > LONGEST_ROUND || stop::is_requested();
            if is_time || newcomers >= round.busy_tasks() {
                return round.end();
            }
        }
    }
}
