//! What people and files need from a game, beyond its rules.

use std::sync::Arc;

use super::cube::RankedMove;
use super::{Baseline, Encoder, Game, Launcher, Transcript, Turn};
use crate::Result;
use crate::error::refuse;

/// What experiment files, game records and the command line need beyond the rules.
pub trait Playable: Game {
    /// The value of `game` in experiment files and checkpoints.
    const NAME: &'static str;
    /// What people call the two sides.
    const SIDES: [&'static str; 2];
    /// Whether a game can be drawn, in which case players are compared by their score.
    const HAS_DRAWS: bool = true;
    /// The experiment that trains this game well, as TOML. It stands in for the keys that a user leaves out.
    /// Unless it says otherwise, the inputs are the first encoder's and the opponent is the first baseline, or `random`.
    const DEFAULTS: &'static str = "";
    /// How many games a match has unless the user says.
    const MATCH_GAMES: u64 = 1000;
    /// The extension of the files that [`Playable::export`] writes, if the game has a customary format.
    const FILE_EXTENSION: Option<&'static str> = None;

    /// Whether it comes with tdlab. Files without fingerprints are trusted only for such a game.
    #[doc(hidden)]
    const IS_BUILT_IN: bool = false;

    /// The input encodings, under their names for `network.inputs`.
    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)>;
    /// A legal move or event as people write it.
    fn write_move(&self, state: &Self::State, mv: Self::Move) -> String;
    /// The state as lines of text.
    fn diagram(&self, state: &Self::State) -> String;

    /// The legal move or event that `text` describes.
    fn read_move(&self, state: &Self::State, text: &str) -> Result<Self::Move> {
        read_listed(self, state, text)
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

    /// In how many ways the turn that starts with this decision can be played; `None` within a turn.
    fn branching(&self, _state: &Self::State, moves: &[Self::Move]) -> Option<u64> {
        Some(moves.len() as u64)
    }

    /// The doubler's equities for no double, for a double that is taken, and for one that is passed, looking `plies`
    /// ahead. It is asked where there is a [`Game::double`] to make or to answer.
    fn cube_equities(
        &self,
        _net: &mut dyn Oracle<Self>,
        _state: &Self::State,
        _plies: u32,
    ) -> Option<[f32; 3]> {
        None
    }

    /// The moves by their worth with the cube, best first, if the state asks for that. `wanted` is searched as deeply
    /// as any.
    #[doc(hidden)]
    fn cubeful_ranking(
        &self,
        _net: &mut dyn Oracle<Self>,
        _state: &Self::State,
        _moves: &[Self::Move],
        _plies: u32,
        _wanted: Option<Self::Move>,
    ) -> Option<Result<Vec<RankedMove<Self::Move>>>> {
        None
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

    /// The games as a file of the game's customary format.
    fn export(&self, _games: &[Transcript<Self>]) -> Option<String> {
        None
    }
}

/// Finds the listed move or event that is written as `text`, in any letter case.
pub fn read_listed<G: Playable>(game: &G, state: &G::State, text: &str) -> Result<G::Move> {
    let (mut moves, mut chances) = (Vec::new(), Vec::new());
    match game.turn(state) {
        Turn::Decide(_) => game.moves(state, &mut moves),
        Turn::Chance(_) => game.chances(state, &mut chances),
        Turn::Over(_) => refuse!("`{text}` comes after the end of the game"),
    }
    let mut listed = moves
        .into_iter()
        .chain(chances.into_iter().map(|(event, _)| event));
    match listed.find(|&mv| game.write_move(state, mv).eq_ignore_ascii_case(text.trim())) {
        Some(mv) => Ok(mv),
        None => refuse!("`{text}` is not a legal move here"),
    }
}

/// A network with five outputs. They are `First`'s chances of a win, a win of 2 points or more, a win of 3, a loss of 2
/// or more and a loss of 3.
pub trait Oracle<G: Game> {
    /// The outputs in a state that a move has led to.
    fn outputs(&mut self, state: &G::State) -> [f32; 5];
    /// The best of `moves`, and the outputs after it.
    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, [f32; 5]);
    /// The outputs after each of `moves`.
    #[doc(hidden)]
    fn outputs_after(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<[f32; 5]> {
        moves.iter().map(|&mv| self.best(state, &[mv]).1).collect()
    }
}

/// A decision whose moves a strong player has graded.
pub struct ReferenceDecision<G: Game> {
    /// The state, with a side to decide.
    pub state: G::State,
    /// The points that each move gives away, in the order of [`Game::moves`].
    pub losses: Vec<f32>,
}
