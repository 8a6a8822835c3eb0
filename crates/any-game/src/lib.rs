//! Where a game's type is erased. The loops that play moves are compiled for each game, and
//! [`AnyGame`] stands just above them, so experiments, reports and commands are compiled once.

mod any_game;
mod any_player;
mod any_transcript;
mod erased_game;
pub mod metric;
mod metric_kind;
mod stuck;

pub use any_game::{AnyGame, Pace};
pub use any_player::{AnyPlayer, KeptGames, MatchRules};
pub use any_transcript::{AnyTranscript, PicturedTurn, WrittenStep};
pub use erased_game::{ErasedGame, ErasedPlayer, ErasedState};
pub use metric_kind::{Description, MetricKind};
