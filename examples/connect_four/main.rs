//! Connect Four with n-tuples and temporal coherence, after Thill, Bagheri, Koch and Konen,
//! "Temporal Difference Learning with Eligibility Traces for the Game Connect Four" (2014):
//!
//!     cargo run --release --example connect_four -- run examples/connect_four.toml
//!
//! The network is a table of nine million weights, of which a position uses 140. Each weight has a
//! step size of its own.

mod coherence;
mod game;
mod tuples;

use std::process::ExitCode;

use tdlab::Lab;

fn main() -> ExitCode {
    let lab = Lab::new().game(game::ConnectFour);
    let lab = lab.model::<tuples::Table>("table");
    lab.rule::<coherence::Coherence>("coherence").main()
}
