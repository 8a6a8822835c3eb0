//! One game between two players.

use super::Player;
use crate::Result;
use crate::game::{Game, Turn, draw};
use crate::random::{Purpose, Stream};

/// Two seated players, `First` and then `Second`.
pub(crate) struct Table<G: Game> {
    pub game: G,
    pub players: [Box<dyn Player<G>>; 2],
}

impl<G: Game> Table<G> {
    pub fn new(game: &G, players: [&dyn Player<G>; 2]) -> Self {
        Self { game: game.clone(), players: players.map(|player| player.fork()) }
    }

    /// Plays game `number` of the series `seed` and returns `First`'s points. `watch` sees each move and event
    /// with the state before it. The dice do not depend on what the players do.
    pub fn play(&mut self, seed: u64, number: u64, mut watch: impl FnMut(&G::State, G::Move)) -> Result<i8> {
        let mut dice = Stream::new(seed, Purpose::MatchDice, number);
        let mut choices = Stream::new(seed, Purpose::Choices, number);
        let (mut state, mut moves, mut chances) = (self.game.start(), Vec::new(), Vec::new());
        loop {
            let mv = match self.game.turn(&state) {
                Turn::Over(points) => return Ok(points),
                Turn::Chance(_) => {
                    self.game.chances(&state, &mut chances);
                    draw(&chances, &mut dice)
                }
                Turn::Decide(side) => {
                    self.game.moves(&state, &mut moves);
                    match moves[..] {
                        [forced] => forced,
                        _ => moves[self.players[side.index()].choose(&state, &moves, &mut choices)?],
                    }
                }
            };
            watch(&state, mv);
            self.game.apply(&mut state, mv);
        }
    }

    /// The moves and events of game `number` of the series `seed`.
    pub fn record(&mut self, seed: u64, number: u64) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.play(seed, number, |_, mv| moves.push(mv))?;
        Ok(moves)
    }
}
