//! A piece of work that the dispatcher holds, with the way back to whoever asked for it.

use std::sync::mpsc::{Sender, SyncSender, TrySendError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tdlab_learn::TrainerState;

use super::image::{Image, Record, Work};
use super::{Evaluation, Training};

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
    /// Its share of the device's time since the last report. A round's time is divided equally
    /// among its tasks.
    pub share: Duration,
}

pub struct Job {
    pub order: Order,
    pub failure: Arc<OnceLock<String>>,
}

pub enum Order {
    Training(Box<TrainingOrder>),
    Evaluation {
        evaluation: Evaluation,
        result: Sender<Vec<i8>>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Ready,
    /// It has reached a stop, and its run has yet to read the report before.
    Waiting,
    /// It is done, or nobody wants it any more.
    Over,
}

impl Job {
    pub fn work(&self) -> &dyn Work {
        match &self.order {
            Order::Training(order) => &order.training,
            Order::Evaluation { evaluation, .. } => evaluation,
        }
    }

    /// Takes over what its tasks have done in a round.
    pub fn unload(&mut self, records: &[Record], image: &Image, share: Duration) {
        match &mut self.order {
            Order::Training(order) => order.unload(&records[0], image, share),
            Order::Evaluation { evaluation, .. } => evaluation.unload(records, image),
        }
    }

    /// Sends any answer that is due.
    pub fn answer(&mut self) -> Standing {
        match &mut self.order {
            Order::Training(order) => order.answer(),
            Order::Evaluation { evaluation, .. } if evaluation.tasks() > 0 => Standing::Ready,
            Order::Evaluation { evaluation, result } => {
                result.send(std::mem::take(&mut evaluation.points)).ok();
                Standing::Over
            }
        }
    }
}

pub struct TrainingOrder {
    training: Training,
    stops: Stops,
    unsent: Option<Update>,
    reports: SyncSender<Update>,
}

impl TrainingOrder {
    pub fn new(mut training: Training, stops: Stops, reports: SyncSender<Update>) -> Self {
        training.until = stops.after(training.state.games);
        Self {
            training,
            stops,
            unsent: None,
            reports,
        }
    }

    fn unload(&mut self, record: &Record, image: &Image, share: Duration) {
        self.training.unload(record, image);
        let share = share
            + self
                .unsent
                .as_ref()
                .map_or(Duration::ZERO, |outdated| outdated.share);
        self.unsent = Some(Update {
            state: self.training.state.clone(),
            share,
        });
    }

    fn answer(&mut self) -> Standing {
        let games = self.training.state.games;
        if let Some(report) = self.unsent.take() {
            match self.reports.try_send(report) {
                Ok(()) => self.training.until = self.stops.after(games),
                Err(TrySendError::Full(report)) => self.unsent = Some(report),
                Err(TrySendError::Disconnected(_)) => return Standing::Over,
            }
        }
        if games < self.training.until {
            Standing::Ready
        } else if self.unsent.is_some() {
            Standing::Waiting
        } else {
            Standing::Over
        }
    }
}
