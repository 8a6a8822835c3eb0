//! A game's constants as values, for code that does not know its type.

use super::{Chance, Colour, Playable};

/// Each is the constant of the same name in [`Game`](super::Game) or [`Playable`].
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub name: &'static str,
    pub sides: [&'static str; 2],
    pub side_colours: [Colour; 2],
    pub max_points: u8,
    pub chance: Chance,
    pub has_draws: bool,
    pub has_forcing_moves: bool,
    pub random_opening: u32,
    pub longest_game: usize,
    pub match_games: u64,
    pub defaults: &'static str,
    pub file_extension: Option<&'static str>,
    pub is_built_in: bool,
    pub blunder: f32,
}

impl Facts {
    pub fn of<G: Playable>() -> Self {
        Self {
            name: G::NAME,
            sides: G::SIDES,
            side_colours: G::SIDE_COLOURS,
            max_points: G::MAX_POINTS,
            chance: G::CHANCE,
            has_draws: G::HAS_DRAWS,
            has_forcing_moves: G::HAS_FORCING_MOVES,
            random_opening: G::RANDOM_OPENING,
            longest_game: G::LONGEST_GAME,
            match_games: G::MATCH_GAMES,
            defaults: G::DEFAULTS,
            file_extension: G::FILE_EXTENSION,
            is_built_in: G::IS_BUILT_IN,
            blunder: G::BLUNDER,
        }
    }
}

/// The furthest that a player may look ahead. Each ply of a game with dice multiplies the work by
/// hundreds.
pub fn max_plies(chance: Chance) -> u32 {
    if chance == Chance::Throughout { 3 } else { 8 }
}
