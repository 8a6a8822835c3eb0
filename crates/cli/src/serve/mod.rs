//! `tdlab serve`, through which the Python package steps through games and asks networks.
//!
//! A request names its position and its network in full, and what is remembered here only saves
//! time. So a fresh process can take over from any other.

mod networks;
mod positions;
pub mod session;
