//! How runs hand work to the device. They go on with their own while a dispatcher plays the rounds.

use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, OnceLock, mpsc};

use tdlab_core::{Error, Result, stop};
use tdlab_learn::Stops;

use super::buffers;
use super::dispatcher::Dispatcher;
use super::fleet_run::{FleetRun, Update};
use super::job::{Job, Order, TrainingOrder};
use super::pubeval_match::PubevalMatch;

pub struct Fleet {
    jobs: Sender<Job>,
}

/// Where the answers to one piece of work arrive.
pub struct Ticket<T> {
    answers: Receiver<T>,
    failure: Arc<OnceLock<String>>,
}

impl<T> Ticket<T> {
    /// The next answer, or `None` if the fleet has been stopped.
    pub fn wait(&self) -> Result<Option<T>> {
        match (self.answers.recv(), self.failure.get()) {
            (Ok(answer), _) => Ok(Some(answer)),
            // A stop does not wait long for the device, and that is no failure of the run's.
            (Err(_), _) if stop::is_requested() => Ok(None),
            (Err(_), Some(cause)) => Err(Error::Failed(cause.clone())),
            (Err(_), None) => Err(Error::Failed(
                "the fleet has ended without an answer".into(),
            )),
        }
    }
}

impl Fleet {
    /// Keeps a fleet going for as long as `work` takes, or until a stop.
    pub fn with<T>(work: impl FnOnce(&Self) -> T) -> Result<T> {
        Self::with_capacity(buffers::capacity()?, work)
    }

    pub(super) fn with_capacity<T>(bytes: usize, work: impl FnOnce(&Self) -> T) -> Result<T> {
        let (jobs, arrivals) = mpsc::channel();
        let mut dispatcher = Dispatcher::new(arrivals, bytes)?;
        let flag = stop::Flag::of_this_thread();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                flag.adopt();
                dispatcher.serve();
            });
            Ok(work(&Self { jobs }))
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
        Ticket { answers, failure }
    }
}
