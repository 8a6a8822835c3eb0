//! What a game is to the rest of tdlab: its rules, its network inputs, its notation and its
//! players.
//!
//! Games have two players, zero sum, perfect information and a reward only at the end.

mod added_encoders;
mod candidates;
mod encoder;
mod facts;
mod guarded_encoder;
mod input_rows;
mod leaders;
mod opponents;
mod playable;
mod player;
pub mod repeats;
mod rules;
mod survey;
mod transcript;
mod walks;
mod written;

pub use added_encoders::{AddedEncoder, encoders_of};
pub use candidates::{Candidate, Candidates, OpenCandidate};
pub use encoder::{Encoder, Input, encode_each, switch};
pub use facts::{Facts, max_plies};
pub use guarded_encoder::guarded;
pub use input_rows::{InputRows, Positions};
pub use leaders::{Leaders, first_best};
pub use opponents::{Baseline, Launch, Launcher, Pick, Program};
pub use playable::{Playable, ReferenceDecision, read_listed};
pub use player::{Best, Decision, Judgement, Oracle, OwnedOracle, Player};
pub use rules::{Chance, Game, Side, Turn, draw, drop_stalling_moves, list_moves, members};
pub use survey::{RecordedGame, Survey};
pub use transcript::{Details, Outcome, Tag, Transcript, UNREAD_TAG, dotted};
pub use walks::{listed, perft, random_game};
pub use written::{Notes, WrittenGame, verdict};
