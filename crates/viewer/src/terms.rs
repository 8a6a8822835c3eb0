//! What a game is played for, where there is a choice.

use tdlab_core::game::Game;

pub trait Terms<G: Game>: Copy + PartialEq + 'static {
    /// What a person may choose from.
    const MENU: &[Self] = &[];
    /// Those of a series to so many points or, without a length, the usual ones.
    fn asked_for(length: Option<u8>) -> Option<Self>;
    /// Those of a game that is under way.
    fn of(state: &G::State, allows_offers: bool) -> Self;
    /// Where a game under them begins, and whether it allows offers.
    fn begin(self, game: &G, set_up: Option<G::State>) -> (G::State, bool);

    fn name(self) -> String {
        String::new()
    }

    /// For the menu while it is closed, when it has room for few letters.
    fn short_name(self) -> String {
        self.name()
    }
}

/// The only terms of most games.
#[derive(Clone, Copy, PartialEq)]
pub struct Plain;

impl<G: Game> Terms<G> for Plain {
    fn asked_for(length: Option<u8>) -> Option<Self> {
        length.is_none().then_some(Self)
    }

    fn of(_: &G::State, _: bool) -> Self {
        Self
    }

    fn begin(self, game: &G, set_up: Option<G::State>) -> (G::State, bool) {
        (set_up.unwrap_or_else(|| game.start()), false)
    }
}
