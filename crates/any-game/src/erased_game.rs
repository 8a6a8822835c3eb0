//! Any game as one type that can be played move by move. Code that is generic over the game, as the
//! viewer's screens are, is then compiled once for all the games of all labs.
//!
//! It is far too slow to learn or search with, so its players are those of the game inside it.

use std::any::Any;
use std::sync::Arc;

use tdlab_core::error::refuse;
use tdlab_core::game::{Encoder, Facts, Game, Picture, Playable, Player, Turn, listed};
use tdlab_core::{Result, Stream, fault};
use tdlab_net::Estimate;
use tdlab_play::advice::{Advisor, Choice};
use tdlab_play::names::{self, Loaded};
use tdlab_play::valuing::{estimate, estimate_of_start};

/// Its constants are not those of the game inside it, which `facts` has.
#[derive(Clone)]
pub struct ErasedGame {
    pub facts: Facts,
    rules: Arc<dyn Rules>,
    start: ErasedState,
}

#[derive(Clone)]
pub struct ErasedState(Arc<dyn Any + Send + Sync>);

/// A state equals only its own copies.
impl PartialEq for ErasedState {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl ErasedState {
    fn of<G: Game>(&self) -> &G::State {
        self.0.downcast_ref().expect("a state stays with its game")
    }
}

/// A move or an event is known by its place among those that are [`listed`].
trait Rules: Send + Sync {
    fn turn(&self, state: &ErasedState) -> Turn;
    /// Of the events; or one for each move.
    fn weights(&self, state: &ErasedState) -> Vec<u32>;
    fn after(&self, state: &ErasedState, place: usize) -> ErasedState;
    fn points(&self, state: &ErasedState, result: i8) -> i32;
    fn write_move(&self, state: &ErasedState, place: usize) -> String;
    fn read_move(&self, state: &ErasedState, text: &str) -> Result<usize>;
    fn read_position(&self, text: &str) -> Result<ErasedState>;
    fn diagram(&self, state: &ErasedState) -> String;
    fn picture(&self, state: &ErasedState) -> Picture;
    fn player(&self, name: &str) -> Result<Box<dyn ErasedPlayer>>;
}

pub trait ErasedPlayer: Player<ErasedGame> + Advisor<ErasedGame> {
    /// Whether another program chooses its moves, so that its scores mean nothing.
    fn is_program(&self) -> bool;
    /// `First`'s prospects, if it is a network that does not look ahead.
    fn estimate(&mut self, game: &ErasedGame, state: &ErasedState) -> Result<Estimate>;
}

impl ErasedGame {
    pub fn of<G: Playable>(game: &G) -> Self {
        Self {
            facts: Facts::of::<G>(),
            start: ErasedState(Arc::new(game.start())),
            rules: Arc::new(Inside(game.clone())),
        }
    }

    /// [`tdlab_play::load_player`].
    pub fn player(&self, name: &str) -> Result<Box<dyn ErasedPlayer>> {
        self.rules.player(name)
    }
}

struct Inside<G>(G);

impl<G: Playable> Rules for Inside<G> {
    fn turn(&self, state: &ErasedState) -> Turn {
        self.0.turn(state.of::<G>())
    }

    fn weights(&self, state: &ErasedState) -> Vec<u32> {
        let (state, mut chances) = (state.of::<G>(), Vec::new());
        if !matches!(self.0.turn(state), Turn::Chance(_)) {
            return vec![1; listed(&self.0, state).len()];
        }
        self.0.chances(state, &mut chances);
        chances.into_iter().map(|(_, weight)| weight).collect()
    }

    fn after(&self, state: &ErasedState, place: usize) -> ErasedState {
        let (game, state) = (&self.0, state.of::<G>());
        ErasedState(Arc::new(game.after(state, listed(game, state)[place])))
    }

    fn points(&self, state: &ErasedState, result: i8) -> i32 {
        self.0.points(state.of::<G>(), result)
    }

    fn write_move(&self, state: &ErasedState, place: usize) -> String {
        let (game, state) = (&self.0, state.of::<G>());
        game.write_move(state, listed(game, state)[place])
    }

    fn read_move(&self, state: &ErasedState, text: &str) -> Result<usize> {
        let (game, state) = (&self.0, state.of::<G>());
        let mv = game.read_move(state, text)?;
        match listed(game, state).iter().position(|&own| own == mv) {
            Some(place) => Ok(place),
            None => refuse!("`{text}` is not among the moves that the game lists"),
        }
    }

    fn read_position(&self, text: &str) -> Result<ErasedState> {
        Ok(ErasedState(Arc::new(self.0.read_position(text)?)))
    }

    fn diagram(&self, state: &ErasedState) -> String {
        self.0.diagram(state.of::<G>())
    }

    fn picture(&self, state: &ErasedState) -> Picture {
        self.0.picture(state.of::<G>())
    }

    fn player(&self, name: &str) -> Result<Box<dyn ErasedPlayer>> {
        Ok(Box::new(Seated {
            loaded: names::load(&self.0, name)?,
            game: self.0.clone(),
        }))
    }
}

impl Game for ErasedGame {
    type State = ErasedState;
    type Move = usize;

    fn start(&self) -> ErasedState {
        self.start.clone()
    }

    fn turn(&self, state: &ErasedState) -> Turn {
        self.rules.turn(state)
    }

    fn moves(&self, state: &ErasedState, out: &mut Vec<usize>) {
        *out = (0..self.rules.weights(state).len()).collect();
    }

    fn chances(&self, state: &ErasedState, out: &mut Vec<(usize, u32)>) {
        *out = self.rules.weights(state).into_iter().enumerate().collect();
    }

    fn apply(&self, state: &mut ErasedState, place: usize) {
        *state = self.rules.after(state, place);
    }

    fn points(&self, state: &ErasedState, result: i8) -> i32 {
        self.rules.points(state, result)
    }
}

impl Playable for ErasedGame {
    const NAME: &'static str = "";
    const SIDES: [&'static str; 2] = [""; 2];

    fn facts(&self) -> Facts {
        self.facts
    }

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        Vec::new()
    }

    fn write_move(&self, state: &ErasedState, place: usize) -> String {
        self.rules.write_move(state, place)
    }

    fn read_move(&self, state: &ErasedState, text: &str) -> Result<usize> {
        self.rules.read_move(state, text)
    }

    /// No text at all is the start.
    fn read_position(&self, text: &str) -> Result<ErasedState> {
        match text.trim() {
            "" => Ok(self.start()),
            text => self.rules.read_position(text),
        }
    }

    fn diagram(&self, state: &ErasedState) -> String {
        self.rules.diagram(state)
    }

    fn picture(&self, state: &ErasedState) -> Picture {
        self.rules.picture(state)
    }
}

/// A player of the game inside.
struct Seated<G: Game> {
    game: G,
    loaded: Loaded<G>,
}

impl<G: Playable> Seated<G> {
    fn moves_at(&self, state: &ErasedState, places: &[usize]) -> Vec<G::Move> {
        let moves = listed(&self.game, state.of::<G>());
        places.iter().map(|&place| moves[place]).collect()
    }
}

impl<G: Playable> ErasedPlayer for Seated<G> {
    fn is_program(&self) -> bool {
        self.loaded.is_program
    }

    fn estimate(&mut self, game: &ErasedGame, state: &ErasedState) -> Result<Estimate> {
        let Some(net) = &mut self.loaded.net else {
            refuse!("a player that is not a network has no value for a position");
        };
        if let plies @ 1.. = self.loaded.plies {
            refuse!("a value is the network's own, with no look-ahead; leave out `@{plies}`");
        }
        fault::catch(|| {
            if *state == game.start {
                return Ok(estimate_of_start(&self.game, net));
            }
            Ok(estimate(&self.game, net, state.of::<G>()))
        })
    }
}

impl<G: Playable> Player<ErasedGame> for Seated<G> {
    fn scores(&mut self, state: &ErasedState, places: &[usize]) -> Result<Vec<f32>> {
        let moves = self.moves_at(state, places);
        self.loaded.player.scores(state.of::<G>(), &moves)
    }

    fn choose(
        &mut self,
        state: &ErasedState,
        places: &[usize],
        stream: &mut Stream,
    ) -> Result<usize> {
        let moves = self.moves_at(state, places);
        self.loaded.player.choose(state.of::<G>(), &moves, stream)
    }

    fn fork(&self) -> Box<dyn Player<ErasedGame>> {
        Box::new(Self {
            game: self.game.clone(),
            loaded: self.loaded.fork(),
        })
    }
}

impl<G: Playable> Advisor<ErasedGame> for Seated<G> {
    fn choose(&mut self, _: &ErasedGame, state: &ErasedState) -> Result<usize> {
        self.loaded.choose(&self.game, state.of::<G>())
    }

    fn rank(
        &mut self,
        _: &ErasedGame,
        state: &ErasedState,
        played: Option<usize>,
    ) -> Result<Vec<Choice<usize>>> {
        let (game, state) = (&self.game, state.of::<G>());
        let moves = listed(game, state);
        let by_place = |choice: Choice<G::Move>| {
            let place = moves.iter().position(|&mv| mv == choice.mv);
            choice.with_move(place.expect("only legal moves are ranked"))
        };
        let ranked = self.loaded.rank(game, state, played.map(|at| moves[at]))?;
        Ok(ranked.into_iter().map(by_place).collect())
    }
}
