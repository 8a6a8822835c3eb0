//! Players that a lab adds to a game.

use std::any::Any;
use std::sync::Arc;

use tdlab_core::fault::{self, Part};
use tdlab_core::game::{Game, Playable, Player, Side};
use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result, Stream};

#[derive(Clone)]
pub struct AddedPlayer {
    pub game: &'static str,
    pub name: &'static str,
    /// A `Box<dyn Player<G>>` for that game.
    player: Arc<dyn Any + Send + Sync>,
}

impl AddedPlayer {
    pub fn new<G: Playable>(name: &'static str, player: Box<dyn Player<G>>) -> Self {
        let guarded: Box<dyn Player<G>> = Box::new(Guarded::new(name, player));
        Self {
            game: G::NAME,
            name,
            player: Arc::new(guarded),
        }
    }

    pub(crate) fn names_for(game: &str) -> impl Iterator<Item = &'static str> {
        let of_game = Self::added().into_iter().filter(move |it| it.game == game);
        of_game.map(|it| it.name)
    }

    /// A copy of the one that is called `name`, in any letter case.
    pub(crate) fn named<G: Game>(name: &str) -> Option<Box<dyn Player<G>>> {
        let mut all = Self::added();
        all.retain(|it| it.name.eq_ignore_ascii_case(name));
        let fork = |it: &Self| Some(it.player.downcast_ref::<Box<dyn Player<G>>>()?.fork());
        all.iter().find_map(fork)
    }
}

impl Kind for AddedPlayer {
    const NOUN: &'static str = "player";

    fn name(&self) -> &str {
        self.name
    }
}

/// Makes a panic or an impossible answer into an error that names the player.
struct Guarded<G: Game> {
    part: Part<'static>,
    player: Box<dyn Player<G>>,
    has_scored: bool,
}

impl<G: Game> Guarded<G> {
    fn new(name: &'static str, player: Box<dyn Player<G>>) -> Self {
        Self {
            part: Part::new(AddedPlayer::NOUN, name),
            player,
            has_scored: false,
        }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Player<G>) -> Result<T>) -> Result<T> {
        let answer = fault::catch(|| Ok(self.part.call(|| question(&mut *self.player))))?;
        answer.map_err(|cause| self.failure(&format!("failed: {cause}")))
    }

    fn failure(&self, problem: &str) -> Error {
        Error::Failed(format!("{} {problem}", self.part))
    }
}

impl<G: Game> Player<G> for Guarded<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let scores = self.ask(|player| player.scores(state, moves))?;
        let (given, wanted) = (scores.len(), moves.len());
        if given != wanted {
            return Err(self.failure(&format!("gave {given} scores for {wanted} moves")));
        }
        if scores.iter().any(|score| score.is_nan()) {
            return Err(self.failure("gave a score that is NaN"));
        }
        self.has_scored = true;
        Ok(scores)
    }

    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        // A choice hides the scores behind it, and asking for both would halve the speed.
        if !self.has_scored {
            self.scores(state, moves)?;
        }
        let index = self.ask(|player| player.choose(state, moves, stream))?;
        if index >= moves.len() {
            let count = moves.len();
            return Err(self.failure(&format!("chose index {index} among {count} moves")));
        }
        Ok(index)
    }

    fn before_chance(&mut self, state: &G::State) -> Result<Option<G::Move>> {
        self.ask(|player| player.before_chance(state))
    }

    fn handicap(&self, side: Side) -> Option<G::Move> {
        self.player.handicap(side)
    }

    fn remembers(&self) -> bool {
        self.player.remembers()
    }

    fn review(&mut self, moves: &[G::Move]) {
        self.player.review(moves);
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(Self::new(self.part.name, self.player.fork()))
    }
}
