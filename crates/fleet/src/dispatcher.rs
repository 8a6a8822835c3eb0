//! The thread that feeds the device: it gathers the jobs that are ready into groups, and plays a
//! round of each in turn.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use tdlab_core::{Error, Result, fault, stop};

use super::buffers::Leftovers;
use super::image::{Image, Results};
use super::job::{Job, JobState};
use super::pace::Pace;
use super::round::{Ended, Room, Round};

/// Long enough for the transfers to cost little, and short enough for progress to show.
const LONGEST_ROUND: Duration = Duration::from_secs(4);
/// How often an idle dispatcher sees whether a run that has fallen behind can take its update.
const IDLE_WAIT: Duration = Duration::from_millis(5);

pub struct Dispatcher {
    arrivals: Receiver<Job>,
    ready: VecDeque<Job>,
    waiting: Vec<Job>,
    /// Until its results have been handed out.
    last_round: Option<LastRound>,
    /// Copying a large fleet's weights takes longer than a launch, so it has a thread of its own.
    reader: ThreadPool,
    /// The most bytes of one group.
    capacity: usize,
}

struct LastRound {
    leftovers: Leftovers,
    results: Receiver<Result<Results>>,
}

impl Dispatcher {
    pub fn new(arrivals: Receiver<Job>, capacity: usize) -> Result<Self> {
        Ok(Self {
            arrivals,
            ready: VecDeque::new(),
            waiting: Vec::new(),
            last_round: None,
            reader: stop::thread_pool(1)?,
            capacity,
        })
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
        let ended = match played {
            Ok(ended) => ended,
            Err(error) => return group.iter().for_each(|job| job.fail(&error)),
        };
        let share = clock.elapsed() / ended.records.len() as u32;
        let mut records = &ended.records[..];
        for mut job in group {
            let (own, rest) = records.split_at(job.work().tasks());
            records = rest;
            job.follow(own, share);
            self.file(job);
        }
        let (sender, results) = mpsc::channel();
        let read = move || fault::catch_on_gpu(|| ended.unread.wait(&ended.records));
        self.reader.spawn(move || drop(sender.send(read())));
        let leftovers = ended.leftovers;
        self.last_round = Some(LastRound { leftovers, results });
    }

    fn play_round(&mut self, group: &mut [Job]) -> Result<Ended> {
        let mut image = Image::default();
        for job in &*group {
            job.work().load(&mut image);
        }
        let left_out = self.ready.len();
        let earlier = self.last_round.as_ref().map(|round| &round.leftovers);
        let mut round = Round::begin(image, earlier, Pace::cautious()?)?;
        let clock = Instant::now();
        loop {
            round.advance(true)?;
            if let Some(Ok(results)) = self.last_round.as_ref().map(|it| it.results.try_recv()) {
                self.hand_out(&results, group);
            }
            self.take_in();
            let newcomers = self.ready.len().saturating_sub(left_out);
            let is_time = clock.elapsed() > LONGEST_ROUND || stop::is_requested();
            if is_time || newcomers >= round.busy_tasks() {
                return round.end();
            }
        }
    }

    /// Waits for the last round's results, if they are still to come. `group` is in the next.
    pub(super) fn read_back(&mut self, group: &mut [Job]) {
        if let Some(round) = &self.last_round {
            let no_answer = |_| Err(Error::Failed("a round was not read back".into()));
            self.hand_out(&round.results.recv().unwrap_or_else(no_answer), group);
        }
    }

    fn hand_out(&mut self, results: &Result<Results>, group: &mut [Job]) {
        self.last_round = None;
        for job in group {
            job.unload(results);
            job.answer();
        }
        let ready = std::mem::take(&mut self.ready);
        for mut job in ready.into_iter().chain(std::mem::take(&mut self.waiting)) {
            job.unload(results);
            self.file(job);
        }
    }
}
