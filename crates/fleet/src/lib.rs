//! Many backgammon runs on one GPU at once: their dice, plays, learning, and matches against
//! pubeval.
//!
//! A [`FleetRun`] or a [`PubevalMatch`] is handed to the `client`, and waits as a `job` until the
//! `dispatcher` plays a `round` of it. Its tasks go into an `image` of the device's `buffers`, in
//! the `layout` that the `kernel` reads.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

#[cfg_attr(not(feature = "gpu"), path = "no_buffers.rs")]
mod buffers;
mod client;
mod dispatcher;
mod fleet_run;
mod image;
mod job;
#[cfg(feature = "gpu")]
mod kernel;
mod layout;
mod needs;
mod pace;
#[cfg(feature = "gpu")]
mod proof;
mod pubeval_match;
mod round;
mod speed;
mod weights;
#[cfg(all(test, feature = "gpu"))]
mod wgpu_tests;

pub use client::{Fleet, Ticket};
pub use fleet_run::{FleetRun, Update};
pub use needs::unmet_needs;
pub use pubeval_match::{OPPONENT, PubevalMatch};
pub use speed::plies_a_second;
use tdlab_learn::proof::Proof;

/// One proof serves every run, since they all use one kernel.
pub fn proof() -> Proof<'static> {
    Proof {
        path: "in a fleet",
        settings: String::new(),
        #[cfg(feature = "gpu")]
        work: Box::new(proof::findings),
        #[cfg(not(feature = "gpu"))]
        work: Box::new(|| Err(tdlab_net::gpu::adapter::absent())),
    }
}
