//! A piece of work that the dispatcher holds, with the way back to whoever asked for it.

use std::sync::mpsc::{Sender, SyncSender, TrySendError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tdlab_learn::TrainerState;

use super::fleet_run::FleetRun;
use super::image::{Image, Record, Work};
use super::pubeval_match::PubevalMatch;

/// Where a training must be seen: at each multiple of `every` games, and at its `goal`.
#[derive(Clone, Copy)]
pub struct Stops {
    pub every: u64,
    pub goal: u64,
}

impl Stops {
    pub fn after(self, games: u64) -> u64 {
        ((games / self.every + 1) * self.every).min(self.goal)
    }
}

/// How far a training has come.
pub struct Update {
    pub state: TrainerState,
    /// Its share of the device's time since the last update. A round's time is divided equally
    /// among its tasks.
    pub share: Duration,
}

pub struct Job {
    pub order: Order,
    pub failure: Arc<OnceLock<String>>,
}

pub enum Order {
    Train(Box<TrainingOrder>),
    /// The match, and where its points go.
    Play(PubevalMatch, Sender<Vec<i8>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Ready,
    /// It has reached a stop, and its run has yet to read the update before.
    Waiting,
    /// It is done, or nobody wants it any more.
    Over,
}

impl Job {
    pub fn work(&self) -> &dyn Work {
        match &self.order {
            Order::Train(order) => &order.run,
            Order::Play(games, _) => games,
        }
    }

    /// Takes over what its tasks have done in a round.
    pub fn unload(&mut self, records: &[Record], image: &Image, share: Duration) {
        match &mut self.order {
            Order::Train(order) => order.unload(&records[0], image, share),
            Order::Play(games, _) => games.unload(records, image),
        }
    }

    /// Sends any answer that is due.
    pub fn answer(&mut self) -> JobState {
        match &mut self.order {
            Order::Train(order) => order.answer(),
            Order::Play(games, _) if games.tasks() > 0 => JobState::Ready,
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
    unsent: Option<Update>,
    updates: SyncSender<Update>,
}

impl TrainingOrder {
    pub fn new(mut run: FleetRun, stops: Stops, updates: SyncSender<Update>) -> Self {
        run.until = stops.after(run.state.games);
        Self {
            run,
            stops,
            unsent: None,
            updates,
        }
    }

    fn unload(&mut self, record: &Record, image: &Image, share: Duration) {
        self.run.unload(record, image);
        let unreported = self.unsent.as_ref().map(|outdated| outdated.share);
        self.unsent = Some(Update {
            state: self.run.state.clone(),
            share: share + unreported.unwrap_or_default(),
        });
    }

    fn answer(&mut self) -> JobState {
        let games = self.run.state.games;
        if let Some(update) = self.unsent.take() {
            match self.updates.try_send(update) {
                Ok(()) => self.run.until = self.stops.after(games),
                Err(TrySendError::Full(update)) => self.unsent = Some(update),
                Err(TrySendError::Disconnected(_)) => return JobState::Over,
            }
        }
        if games < self.run.until {
            JobState::Ready
        } else if self.unsent.is_some() {
            JobState::Waiting
        } else {
            JobState::Over
        }
    }
}
