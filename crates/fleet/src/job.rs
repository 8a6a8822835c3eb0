//! A piece of work that the dispatcher holds, with the way back to whoever asked for it.

use std::collections::VecDeque;
use std::sync::mpsc::{Sender, SyncSender, TrySendError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tdlab_core::{Error, Result};
use tdlab_learn::Stops;

use super::fleet_run::{FleetRun, Update};
use super::image::{Record, Results, Work};
use super::pubeval_match::PubevalMatch;

pub struct Job {
    order: Order,
    failure: Arc<OnceLock<String>>,
    /// Its part in the round that has yet to be read back, with a task's share of that round's
    /// time.
    unread: Option<(Vec<Record>, Duration)>,
}

pub enum Order {
    Train(Box<TrainingOrder>),
    /// The match, and where its points go.
    Play(PubevalMatch, Sender<Vec<i8>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Ready,
    /// It has nothing to play until its results are read back, or until its run has read an update.
    Waiting,
    /// It is done, it has failed, or nobody wants it any more.
    Over,
}

impl Job {
    pub fn new(order: Order, failure: Arc<OnceLock<String>>) -> Self {
        Self {
            order,
            failure,
            unread: None,
        }
    }

    pub fn work(&self) -> &dyn Work {
        match &self.order {
            Order::Train(order) => &order.run,
            Order::Play(games, _) => games,
        }
    }

    /// Notes how far its tasks have come in a round, which is all that the next needs to know.
    pub fn follow(&mut self, records: &[Record], share: Duration) {
        match &mut self.order {
            Order::Train(order) => order.run.follow(&records[0]),
            Order::Play(games, _) => games.follow(records),
        }
        self.unread = Some((records.to_vec(), share));
    }

    /// Takes its results, if it had a part in that round.
    pub fn unload(&mut self, results: &Result<Results>) {
        let Some((records, share)) = self.unread.take() else {
            return;
        };
        match (results, &mut self.order) {
            (Err(error), _) => self.fail(error),
            (Ok(results), Order::Train(order)) => order.unload(&records[0], results, share),
            (Ok(results), Order::Play(games, _)) => games.unload(&records, results),
        }
    }

    pub fn fail(&self, error: &Error) {
        self.failure.get_or_init(|| error.to_string());
    }

    /// Sends any answer that is due.
    pub fn answer(&mut self) -> JobState {
        if self.failure.get().is_some() {
            return JobState::Over;
        }
        let is_unread = self.unread.is_some();
        match &mut self.order {
            Order::Train(order) => order.answer(is_unread),
            Order::Play(games, _) if games.tasks() > 0 => JobState::Ready,
            Order::Play(..) if is_unread => JobState::Waiting,
            Order::Play(games, result) => {
                result.send(std::mem::take(&mut games.points)).ok();
                JobState::Over
            }
        }
    }
}

pub struct TrainingOrder {
    run: FleetRun,
    stops: Stops,
    /// Oldest first. All but the last are at stops.
    unsent: VecDeque<Update>,
    updates: SyncSender<Update>,
}

impl TrainingOrder {
    pub fn new(mut run: FleetRun, stops: Stops, updates: SyncSender<Update>) -> Self {
        run.until = stops.after(run.games);
        Self {
            run,
            stops,
            unsent: VecDeque::new(),
            updates,
        }
    }

    fn is_at_a_stop(&self, update: &Update) -> bool {
        self.stops.include(update.games)
    }

    fn unload(&mut self, record: &Record, results: &Results, share: Duration) {
        let mut update = self.run.unload(record, results, share);
        if let Some(outdated) = self.unsent.back().filter(|it| !self.is_at_a_stop(it)) {
            update.share += outdated.share;
            self.unsent.pop_back();
        }
        self.unsent.push_back(update);
    }

    fn answer(&mut self, is_unread: bool) -> JobState {
        if let Some(update) = self.unsent.pop_front() {
            match self.updates.try_send(update) {
                Ok(()) => {}
                Err(TrySendError::Full(update)) => self.unsent.push_front(update),
                Err(TrySendError::Disconnected(update)) => {
                    self.unsent.push_front(update);
                    return JobState::Over;
                }
            }
        }
        // A run that has yet to take its last stop's update goes no further than the next.
        if !self.unsent.iter().any(|update| self.is_at_a_stop(update)) {
            self.run.until = self.stops.after(self.run.games);
        }
        if self.run.games < self.run.until {
            JobState::Ready
        } else if is_unread || !self.unsent.is_empty() {
            JobState::Waiting
        } else {
            JobState::Over
        }
    }
}
