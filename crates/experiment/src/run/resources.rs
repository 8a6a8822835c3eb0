//! What a run is given to work with, and what it tells in return.

use rayon::ThreadPool;
use tdlab_fleet::Fleet;
use tdlab_net::Device;

use crate::store::metrics::Metrics;

/// What a run tells whoever is watching.
pub enum Event<'a> {
    /// It has played this many games in all.
    Played(u64),
    /// These are its metrics now.
    Measured(&'a Metrics),
    /// Something that its user should hear of, such as a repair.
    Note(String),
    /// It is over for now, one way or another.
    Ended { has_failed: bool },
}

pub struct Resources<'a> {
    pub device: Device,
    /// The fleet that the run is part of, if any.
    pub fleet: Option<&'a Fleet>,
    pub pool: &'a ThreadPool,
    pub notify: &'a (dyn Fn(Event) + Sync),
}
