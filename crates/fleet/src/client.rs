//! How runs hand work to the device. They go on with their own while a dispatcher plays the rounds.

use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, OnceLock, mpsc};

use tdlab_core::{Error, Result, stop};

use super::buffers;
use super::dispatcher::Dispatcher;
use super::fleet_run::{FleetRun, Update};
use super::job::{Job, Order, Stops, TrainingOrder};
use super::pubeval_match::PubevalMatch;

pub struct Fleet {
    jobs: Sender<Job>,
    /// Set when the dispatcher ends as it should.
    has_stopped: Arc<OnceLock<()>>,
}

/// Where the answers to one piece of work arrive.
pub struct Ticket<T> {
    answers: Receiver<T>,
    failure: Arc<OnceLock<String>>,
    has_stopped: Arc<OnceLock<()>>,
}

impl<T> Ticket<T> {
    /// The next answer, or `None` if the fleet has been stopped.
    pub fn wait(&self) -> Result<Option<T>> {
        match (self.answers.recv(), self.failure.get()) {
            (Ok(answer), _) => Ok(Some(answer)),
            (Err(_), Some(cause)) => Err(Error::Failed(cause.clone())),
            (Err(_), None) if self.has_stopped.get().is_some() => Ok(None),
            (Err(_), None) => Err(Error::Failed(
                "the fleet has ended without an answer".into(),
            )),
        }
    }
}

impl Fleet {
    /// Keeps a fleet going for as long as `work` takes, or until a stop.
    pub fn with<T>(work: impl FnOnce(&Self) -> T) -> Result<T> {
        Ok(Self::with_capacity(buffers::capacity()?, work))
    }

    pub(super) fn with_capacity<T>(bytes: usize, work: impl FnOnce(&Self) -> T) -> T {
        let (jobs, arrivals) = mpsc::channel();
        let mut dispatcher = Dispatcher::new(arrivals, bytes);
        let flag = stop::Flag::of_this_thread();
        let has_stopped = &Arc::<OnceLock<()>>::default();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                flag.adopt();
                dispatcher.serve();
                // Its jobs are dropped only after this, so their tickets can tell a stop from a
                // panic.
                has_stopped.set(()).ok();
            });
            work(&Self {
                jobs,
                has_stopped: has_stopped.clone(),
            })
        })
    }

    /// There is an update at every stop, and between them one for each round that the caller has
    /// time for. While a stop's update waits to be sent, the training goes on as far as the next.
    pub fn train(&self, run: FleetRun, stops: Stops) -> Ticket<Update> {
        let (updates, answers) = mpsc::sync_channel(1);
        let order = TrainingOrder::new(run, stops, updates);
        self.submit(Order::Train(Box::new(order)), answers)
    }

    /// The answer is the network's points in each game.
    pub fn evaluate(&self, games: PubevalMatch) -> Ticket<Vec<i8>> {
        let (result, answers) = mpsc::channel();
        self.submit(Order::Play(games, result), answers)
    }

    fn submit<T>(&self, order: Order, answers: Receiver<T>) -> Ticket<T> {
        let failure = Arc::<OnceLock<String>>::default();
        // After a stop nobody takes the job, and the ticket says so.
        self.jobs.send(Job::new(order, failure.clone())).ok();
        Ticket {
            answers,
            failure,
            has_stopped: self.has_stopped.clone(),
        }
    }
}
