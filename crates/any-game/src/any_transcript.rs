//! A recorded game of any kind.

use std::any::Any;
use std::path::Path;

use tdlab_core::Result;
use tdlab_core::game::{Outcome, Picture, Playable, Side, Transcript, Turn, WrittenGame};
use tdlab_play::advice::{Advisor, Opinion};
use tdlab_play::record;

use crate::any_player::AnyPlayer;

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
    /// Its first `most` turns, and then the position after them.
    fn pictured_turns(&self, most: usize) -> Vec<PicturedTurn>;
    /// A player's opinions of those turns. It is an error if none can be given.
    fn opinions(&self, judge: &AnyPlayer, most: usize) -> Result<Vec<Opinion<()>>>;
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

/// A position, and what was decided in it.
pub struct PicturedTurn {
    pub picture: Picture,
    /// What has happened since the decision before, such as a roll.
    pub events: Vec<String>,
    /// Who decided, and on which move. The last position has none.
    pub decision: Option<(Side, String)>,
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

    fn pictured_turns(&self, most: usize) -> Vec<PicturedTurn> {
        let (game, mut state) = (&self.game, self.transcript.start(&self.game));
        let (mut turns, mut events) = (Vec::new(), Vec::new());
        for &mv in &self.transcript.moves {
            let text = game.write_move(&state, mv);
            match game.turn(&state) {
                Turn::Decide(_) if turns.len() == most => break,
                Turn::Decide(side) => turns.push(PicturedTurn {
                    picture: game.picture(&state),
                    events: std::mem::take(&mut events),
                    decision: Some((side, text)),
                }),
                Turn::Chance(_) | Turn::Over(_) => events.push(text),
            }
            game.apply(&mut state, mv);
        }
        turns.push(PicturedTurn {
            picture: game.picture(&state),
            events,
            decision: None,
        });
        turns
    }

    fn opinions(&self, judge: &AnyPlayer, most: usize) -> Result<Vec<Opinion<()>>> {
        let (game, transcript) = (&self.game, &self.transcript);
        game.check_can_be_judged(&transcript.start(game))?;
        let without_moves = |opinion: Opinion<G::Move>| {
            let choices = opinion.choices.into_iter();
            Opinion {
                choices: Vec::from_iter(choices.map(|(rank, it)| (rank, it.with_move(())))),
                played: opinion.played,
                offer: opinion.offer,
            }
        };
        let opinions = judge.of::<G>().fork().opinions(game, transcript, most)?;
        Ok(opinions.into_iter().map(without_moves).collect())
    }

    fn save(&self, path: &Path) -> Result<()> {
        record::save(&self.game, &self.transcript, path)
    }
}
