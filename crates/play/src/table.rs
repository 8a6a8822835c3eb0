//! One game between two players.

use tdlab_core::game::{Chance, Game, Player, Side, Turn, list_moves};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Result, stop};

use super::repeats::Course;

/// Most games, and most lists of moves, fit in this many places without growing.
const USUAL_LENGTH: usize = 256;

/// Two seated players, `First` and then `Second`.
pub struct Table<G: Game> {
    pub game: G,
    pub players: [Box<dyn Player<G>>; 2],
    pub start: G::State,

    /// How many of the first decisions are made at random.
    pub opening: u32,
    /// Of the latest game.
    pub course: Course,
    /// Whether the latest game was drawn for reaching [`Game::LONGEST_GAME`].
    pub was_endless: bool,
}

impl<G: Game> Table<G> {
    pub fn new(game: &G, players: [&dyn Player<G>; 2]) -> Self {
        Self {
            game: game.clone(),
            players: players.map(|player| player.fork()),
            start: game.start(),

            opening: G::RANDOM_OPENING,
            course: Course::default(),
            was_endless: false,
        }
    }

    /// Plays game `number` of the series `seed` and returns `First`'s points. `watch` sees each
    /// move and event with the state before it. The dice and the random opening do not depend on
    /// what the players do.
    pub fn play(
        &mut self,
        seed: u64,
        number: u64,
        watch: &mut dyn FnMut(&G::State, G::Move),
    ) -> Result<i32> {
        let mut dice = Stream::new(seed, Purpose::MatchDice, number);
        let mut choices = Stream::new(seed, Purpose::Choices, number);
        self.course = Course::default();
        self.was_endless = false;
        let Self {
            game,
            players,
            course,
            ..
        } = self;
        let mut state = self.start.clone();
        let mut moves = Vec::with_capacity(USUAL_LENGTH);
        let mut chances = Vec::new();
        let mut played = Vec::with_capacity(USUAL_LENGTH);
        let mut handicaps = Side::BOTH
            .map(|side| players[side.index()].handicap(side))
            .into_iter()
            .flatten();
        let mut random_moves = 0..self.opening;
        loop {
            let mv = match (handicaps.next(), game.turn(&state)) {
                (Some(handicap), _) => handicap,
                (_, Turn::Over(points)) => {
                    for player in players.iter_mut() {
                        player.review(&played);
                    }
                    return Ok(game.points(&state, points));
                }
                _ if played.len() == G::LONGEST_GAME => {
                    self.was_endless = true;
                    return Ok(0);
                }
                (_, Turn::Chance(side)) => match players[side.index()].before_chance(&state)? {
                    Some(mv) => mv,
                    None if G::CHANCE == Chance::AtTheStart => {
                        game.chances(&state, &mut chances);
                        chances[course
                            .dealt((seed.wrapping_add(number) % chances.len() as u64) as usize)]
                        .0
                    }
                    None => {
                        course.note_roll();
                        game.draw_chance(&state, &mut dice, &mut chances)
                    }
                },
                (_, Turn::Decide(side)) => {
                    stop::check()?;
                    list_moves(game, &state, &mut moves);
                    match (random_moves.next(), &moves[..]) {
                        (_, &[forced]) => forced,
                        (Some(_), _) => moves[course.dealt(dice.below(moves.len()))],
                        (None, _) => {
                            let index =
                                players[side.index()].choose(&state, &moves, &mut choices)?;
                            moves[course.chosen(index)]
                        }
                    }
                }
            };
            watch(&state, mv);
            game.apply(&mut state, mv);
            played.push(mv);
        }
    }

    /// The moves and events of game `number` of the series `seed`.
    pub fn record(&mut self, seed: u64, number: u64) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.play(seed, number, &mut |_, mv| moves.push(mv))?;
        Ok(moves)
    }
}
