//! What a game is to the rest of tdlab: its rules, its network inputs, its notation and its
//! players.
//!
//! Games have two players, zero sum, perfect information and a reward only at the end.

mod added_encoders;
mod encoding;
mod facts;
mod picture;
mod playable;
mod players;
mod records;
mod rules;
mod survey;
mod walks;

pub use added_encoders::{AddedEncoder, encoders_of};
pub use encoding::candidates::{Candidate, Candidates, OpenCandidate};
pub use encoding::encoder::{Encoder, encode_each};
pub use encoding::guarded::guarded;
pub use encoding::input::{Input, switch};
pub use encoding::input_rows::{InputRows, Positions};
pub use facts::{Facts, max_plies};
pub use picture::{Colour, Form, IVORY_AND_EBONY, Picture, Shape, hexadecimal};
pub use playable::{
    GradedOffer, Playable, ReferenceDecision, ReferenceValue, read_listed, read_moves,
};
pub use players::leaders::{Leaders, first_best};
pub use players::opponents::{Baseline, Launch, Launcher, Pick, Program};
pub use players::player::{Best, Decision, Judgement, Oracle, OwnedOracle, Player};
pub use records::repeats;
pub use records::transcript::{Details, Outcome, Tag, Transcript, UNREAD_TAG, dotted};
pub use records::written::{Notes, WrittenGame, verdict};
pub use rules::{
    Chance, Game, Side, Turn, draw, drop_stalling_moves, list_moves, members, total_weight,
};
pub use survey::{RecordedGame, Survey, habits_of};
pub use walks::{listed, perft, random_game};
