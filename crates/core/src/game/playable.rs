//! What people and files need from a game, beyond its rules.

use std::sync::Arc;

use super::{
    Baseline, Colour, Encoder, Facts, Game, IVORY_AND_EBONY, Launcher, Oracle, Outcome,
    OwnedOracle, Picture, Player, Transcript, listed,
};
use crate::Result;
use crate::error::refuse;

/// What experiment files, game records and the command line need beyond the rules.
pub trait Playable: Game {
    /// The value of `game` in experiment files and checkpoints.
    const NAME: &'static str;
    /// What people call the two sides.
    const SIDES: [&'static str; 2];
    /// The colours that stand for them beside a board.
    const SIDE_COLOURS: [Colour; 2] = IVORY_AND_EBONY;
    /// Whether a game can be drawn, in which case players are compared by their score.
    const HAS_DRAWS: bool = true;
    /// The experiment that trains this game well, as TOML. It stands in for the keys that a user
    /// leaves out. Unless it says otherwise, the inputs are the first encoder's and the opponent is
    /// the first baseline, or `random`.
    const DEFAULTS: &'static str = "";
    /// How many games a match has unless the user says.
    const MATCH_GAMES: u64 = 1000;
    /// The extension of the files that [`Playable::export`] writes, if the game has a customary
    /// format.
    const FILE_EXTENSION: Option<&'static str> = None;

    /// Whether it comes with tdlab. Files without fingerprints are trusted only for such a game.
    #[doc(hidden)]
    const IS_BUILT_IN: bool = false;
    /// The loss, in points, from which a replay marks a move.
    #[doc(hidden)]
    const BLUNDER: f32 = 0.3;

    #[doc(hidden)]
    fn facts(&self) -> Facts {
        Facts::of::<Self>()
    }

    /// The input encodings, under their names for `network.inputs`.
    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)>;
    /// A legal move or event as people write it.
    fn write_move(&self, state: &Self::State, mv: Self::Move) -> String;
    /// The state as lines of text.
    fn diagram(&self, state: &Self::State) -> String;

    /// What the state looks like, on a page and in 3D. By default it is the diagram's text.
    fn picture(&self, state: &Self::State) -> Picture {
        Picture::of_text(&self.diagram(state))
    }

    /// The legal move or event that `text` describes.
    fn read_move(&self, state: &Self::State, text: &str) -> Result<Self::Move> {
        read_listed(self, state, text)
    }

    /// The state that one line of text describes, such as a line of `learner.starts`. By default
    /// that is the moves and events that lead to it, with commas between them.
    fn read_position(&self, text: &str) -> Result<Self::State> {
        read_moves(self, text)
    }

    /// The hand-written players.
    fn baselines(&self) -> Vec<Baseline<Self>> {
        Vec::new()
    }

    /// Other programs that can play, by name.
    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        Vec::new()
    }

    /// The checkpoint file of the player `champion`, if the game has one built in.
    fn champion(&self) -> Option<&'static [u8]> {
        None
    }

    /// An exam with no dice in it, if the game has one.
    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &[]
    }

    /// Positions whose values a strong player has judged, if the game has any.
    fn reference_values(&self) -> &[ReferenceValue<Self>] {
        &[]
    }

    /// In how many ways the turn that starts with this decision can be played; `None` within a
    /// turn.
    fn branching(&self, _state: &Self::State, moves: &[Self::Move]) -> Option<u64> {
        Some(moves.len() as u64)
    }

    /// Adds to a player what only this game knows. `net` is the network behind the player, if it
    /// has one of five outputs, and `plies` its look-ahead.
    #[doc(hidden)]
    fn complete_player(
        &self,
        player: Box<dyn Player<Self>>,
        _net: Option<Box<dyn OwnedOracle<Self>>>,
        _plies: u32,
    ) -> Box<dyn Player<Self>> {
        player
    }

    /// Fails where no advice can be given, and says why.
    #[doc(hidden)]
    fn check_can_be_judged(&self, _state: &Self::State) -> Result<()> {
        Ok(())
    }

    /// Grades a game's decisions to make an unlisted move before chance acts, or not to, in order.
    #[doc(hidden)]
    fn grade_offers(
        &self,
        _transcript: &Transcript<Self>,
        _net: &mut dyn Oracle<Self>,
        _plies: u32,
    ) -> Vec<GradedOffer> {
        Vec::new()
    }

    /// What a record calls the outcome of a game that this move has ended.
    #[doc(hidden)]
    fn outcome_of(&self, _last_move: Self::Move) -> Outcome {
        Outcome::PlayedOut
    }

    /// The state that a recorded game starts from, as text. `None` for [`Game::start`].
    #[doc(hidden)]
    fn write_start(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// The inverse of [`Playable::write_start`].
    #[doc(hidden)]
    fn read_start(&self, text: &str) -> Result<Self::State> {
        refuse!("{} has one start, and `{text}` is not it", Self::NAME)
    }

    /// The games in a file of the game's customary format; none if the text is not in it.
    fn import(&self, _text: &str) -> Vec<Transcript<Self>> {
        Vec::new()
    }

    /// The games as a file of the game's customary format, if that can hold them.
    fn export(&self, _games: &[Transcript<Self>]) -> Option<String> {
        None
    }
}

/// Finds the listed move or event that is written as `text`, in any letter case.
pub fn read_listed<G: Playable>(game: &G, state: &G::State, text: &str) -> Result<G::Move> {
    if game.turn(state).result().is_some() {
        refuse!("`{text}` comes after the end of the game");
    }
    for mv in listed(game, state) {
        if game.write_move(state, mv).eq_ignore_ascii_case(text.trim()) {
            return Ok(mv);
        }
    }
    refuse!("`{text}` is not a legal move here")
}

/// The state that these moves and events lead to from the start. Commas stand between them.
pub fn read_moves<G: Playable>(game: &G, text: &str) -> Result<G::State> {
    let mut state = game.start();
    for written in text.split_terminator(',') {
        let mv = game.read_move(&state, written.trim())?;
        game.apply(&mut state, mv);
    }
    Ok(state)
}

/// A decision that came before chance acted, such as whether to double.
#[derive(Clone, PartialEq, Debug)]
pub struct GradedOffer {
    /// Its place among the game's moves and events.
    pub at: usize,
    pub played: String,
    pub best: String,
    pub loss: f32,
}

impl GradedOffer {
    pub fn in_words(&self) -> String {
        let Self {
            played, best, loss, ..
        } = self;
        if played == best {
            return format!("{played} is right");
        }
        format!("{played} loses {loss:.3}; {best} is right")
    }
}

/// A decision whose moves a strong player has graded.
pub struct ReferenceDecision<G: Game> {
    /// The state, with a side to decide.
    pub state: G::State,
    /// The points that each move gives away, in the order of [`Game::moves`].
    pub losses: Vec<f32>,
}

/// A position that a strong player has valued, for `First`.
pub struct ReferenceValue<G: Game> {
    /// A state that a move has led to.
    pub state: G::State,
    /// The chance of a win, with a draw as a half.
    pub win: f32,
    /// The expected points.
    pub points: f32,
}
