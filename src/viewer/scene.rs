//! What a game gives the viewer.

use super::render::{Canvas, Ray};
use crate::game::{Playable, Side};

pub trait Viewable: Playable<State: PartialEq> {
    type Scene: Scene<Self>;
    type Entry: Entry<Self>;
    /// Overrides of the default experiment that "Train AI" uses.
    const TRAINING: &'static [&'static str];

    /// How long a move or event takes to show at normal speed.
    fn seconds(&self, state: &Self::State, mv: Self::Move) -> f32;
    /// A decision as the move list shows it.
    fn caption(&self, state: &Self::State, mv: Self::Move) -> String;
    /// What is said aloud about a move, such as that a roll is blocked.
    fn announcement(&self, state: &Self::State, mv: Self::Move) -> Option<String>;
    /// What is shown beside a player's name.
    fn standing(&self, state: &Self::State, side: Side) -> String;
    /// How a game has ended, given `First`'s points.
    fn verdict(&self, points: i8) -> String;
}

/// A move being put together by clicks. It never allows a click that cannot lead to a legal move.
pub trait Entry<G: Viewable>: Clone + PartialEq {
    /// Something that can be clicked.
    type Place: Copy;

    /// `None` if there is nothing to enter, because the only move is to pass.
    fn begin(game: &G, state: &G::State) -> Option<Self>;
    /// `None` is a click on nothing.
    fn click(&mut self, place: Option<Self::Place>);
    fn can_undo(&self) -> bool;
    fn undo(&mut self);
    /// Lets the pieces catch up with the clicks.
    fn animate(&mut self, seconds: f32);
    /// The move, once it is whole.
    fn finished(&self) -> Option<G::Move>;
    /// What to do next.
    fn prompt(&self) -> String;
}

pub type PlaceOf<G> = <<G as Viewable>::Entry as Entry<G>>::Place;

/// One moment to draw.
#[derive(Clone)]
pub struct Shot<G: Viewable> {
    pub state: G::State,
    /// What is happening in `state`, and how far it has come, from 0 to 1.
    pub action: Option<(G::Move, f32)>,
    pub entry: Option<G::Entry>,
    /// The side from which the board is labelled; `None` follows the turn.
    pub reader: Option<Side>,
}

/// The game's board and pieces, around the origin with Y up. It is made once the window is open.
pub trait Scene<G: Viewable> {
    /// Half the board's width and depth, for the camera to fit.
    const EXTENT: [f32; 2];

    fn new() -> Self;
    fn draw(&self, shot: &Shot<G>, canvas: &mut Canvas);
    fn pick(&self, shot: &Shot<G>, ray: Ray) -> Option<PlaceOf<G>>;
}

impl<G: Viewable> PartialEq for Shot<G> {
    fn eq(&self, other: &Self) -> bool {
        (&self.state, self.action, &self.entry, self.reader)
            == (&other.state, other.action, &other.entry, other.reader)
    }
}
