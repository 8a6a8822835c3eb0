//! A recorded game of any kind.

use std::any::Any;
use std::path::Path;

use tdlab_core::Result;
use tdlab_core::game::{Outcome, Playable, Side, Transcript, Turn, WrittenGame};
use tdlab_play::record;

/// A [`Transcript`] with its game. The methods are those of the same names there.
pub trait AnyTranscript: Any {
    fn written(&self) -> WrittenGame;
    fn problem(&self) -> Option<&str>;
    fn is_unreadable(&self) -> bool;
    fn result(&self) -> Option<i8>;
    fn outcome(&self) -> Outcome;
    fn verdict(&self) -> String;
    /// Boards take time to draw, so they are left out unless they are wanted.
    fn steps(&self, with_boards: bool) -> Vec<WrittenStep>;
    fn last_board(&self) -> String;
    /// As one of tdlab's own records.
    fn save(&self, path: &Path) -> Result<()>;
}

/// A move or a chance event.
pub struct WrittenStep {
    /// `None` for what no side chose from its legal moves.
    pub mover: Option<Side>,
    pub text: String,
    /// After a side's move.
    pub board: Option<String>,
}

struct Recorded<G: Playable> {
    game: G,
    transcript: Transcript<G>,
}

pub(crate) fn erased<G: Playable>(game: &G, transcript: Transcript<G>) -> Box<dyn AnyTranscript> {
    let game = game.clone();
    Box::new(Recorded { game, transcript })
}

pub(crate) fn typed<G: Playable>(any: &dyn AnyTranscript) -> &Transcript<G> {
    let recorded = (any as &dyn Any).downcast_ref::<Recorded<G>>();
    &recorded.expect("a record stays with its game").transcript
}

impl<G: Playable> AnyTranscript for Recorded<G> {
    fn written(&self) -> WrittenGame {
        self.transcript.written(&self.game)
    }

    fn problem(&self) -> Option<&str> {
        self.transcript.problem.as_deref()
    }

    fn is_unreadable(&self) -> bool {
        self.transcript.is_unreadable()
    }

    fn result(&self) -> Option<i8> {
        self.transcript.result(&self.game)
    }

    fn outcome(&self) -> Outcome {
        self.transcript.outcome(&self.game)
    }

    fn verdict(&self) -> String {
        self.transcript.verdict(&self.game)
    }

    fn steps(&self, with_boards: bool) -> Vec<WrittenStep> {
        let game = &self.game;
        let write = |(state, mv)| {
            let mover = match game.turn(&state) {
                Turn::Decide(side) => Some(side),
                Turn::Chance(_) | Turn::Over(_) => None,
            };
            let has_board = with_boards && mover.is_some();
            let board = has_board.then(|| game.diagram(&game.after(&state, mv)));
            let text = game.write_move(&state, mv);
            WrittenStep { mover, text, board }
        };
        self.transcript.steps(game).map(write).collect()
    }

    fn last_board(&self) -> String {
        self.game.diagram(&self.transcript.end(&self.game))
    }

    fn save(&self, path: &Path) -> Result<()> {
        record::save(&self.game, &self.transcript, path)
    }
}
