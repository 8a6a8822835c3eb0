//! One game between two players.

use std::hash::{DefaultHasher, Hasher};

use tdlab_core::game::{Chance, Game, Outcome, Player, Side, Transcript, Turn, list_moves};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Result, stop};

/// Most games, and most lists of moves, fit in this many places without growing.
const USUAL_LENGTH: usize = 256;

/// Two seated players, `First` and then `Second`.
pub struct Table<G: Game> {
    pub game: G,
    pub players: [Box<dyn Player<G>>; 2],
    pub start: G::State,
    /// How many of the first decisions are made at random.
    pub opening: u32,
    /// After this many moves and events, a game is drawn.
    pub longest_game: usize,
    /// Of the latest game.
    pub course: Course,
    /// Gathers the games that are played, unless it is `None`.
    pub kept: Option<Vec<Transcript<G>>>,
}

impl<G: Game> Table<G> {
    pub fn new(game: &G, players: [&dyn Player<G>; 2]) -> Self {
        Self {
            game: game.clone(),
            players: players.map(|player| player.fork()),
            start: game.start(),
            opening: G::RANDOM_OPENING,
            longest_game: G::LONGEST_GAME,
            course: Course::default(),
            kept: None,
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
        let (game, players, course) = (&self.game, &mut self.players, &mut self.course);
        let mut state = self.start.clone();
        let mut moves = Vec::with_capacity(USUAL_LENGTH);
        let mut chances = Vec::new();
        let mut played = Vec::with_capacity(USUAL_LENGTH);
        let handicaps = Side::BOTH.map(|side| players[side.index()].handicap(side));
        let mut handicaps = handicaps.into_iter().flatten();
        let mut decisions = 0;
        let points = loop {
            let mv = match (handicaps.next(), game.turn(&state)) {
                (Some(handicap), _) => handicap,
                (_, Turn::Over(points)) => {
                    for player in players.iter_mut() {
                        player.review(&played);
                    }
                    break game.points(&state, points);
                }
                _ if played.len() == self.longest_game => {
                    course.was_endless = true;
                    break 0;
                }
                (_, Turn::Chance(side)) => match players[side.index()].before_chance(&state)? {
                    Some(mv) => mv,
                    None if G::CHANCE == Chance::AtTheStart => {
                        game.chances(&state, &mut chances);
                        let start = (seed.wrapping_add(number) % chances.len() as u64) as usize;
                        course.opening.write_usize(start);
                        chances[start].0
                    }
                    None => {
                        course.has_dice = true;
                        game.draw_chance(&state, &mut dice, &mut chances)
                    }
                },
                (_, Turn::Decide(side)) => {
                    stop::check()?;
                    list_moves(game, &state, &mut moves);
                    decisions += 1;
                    if moves.len() == 1 {
                        moves[0]
                    } else if decisions <= self.opening {
                        let index = dice.below(moves.len());
                        course.opening.write_usize(index);
                        moves[index]
                    } else {
                        let index = players[side.index()].choose(&state, &moves, &mut choices)?;
                        if !course.has_dice {
                            course.choices.write_usize(index);
                        }
                        moves[index]
                    }
                }
            };
            watch(&state, mv);
            game.apply(&mut state, mv);
            played.push(mv);
        };
        if let Some(kept) = &mut self.kept {
            let mut transcript = Transcript::new(Default::default(), played);
            transcript.start = Some(self.start.clone());
            if self.course.was_endless {
                transcript.end_early(Outcome::Agreed, 0);
            }
            kept.push(transcript);
        }
        Ok(points)
    }

    /// The moves and events of game `number` of the series `seed`.
    pub fn record(&mut self, seed: u64, number: u64) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.play(seed, number, &mut |_, mv| moves.push(mv))?;
        Ok(moves)
    }
}

/// Enough of how a game went to tell it from any other, unless dice were rolled in it.
#[derive(Clone, Default)]
pub struct Course {
    /// The start and the random moves that were dealt, by their indices.
    pub(super) opening: DefaultHasher,
    /// The players' moves, likewise.
    pub(super) choices: DefaultHasher,
    pub(super) has_dice: bool,
    /// Whether it was drawn for reaching [`Game::LONGEST_GAME`].
    pub(super) was_endless: bool,
}
