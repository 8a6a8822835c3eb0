//! What a game gives the viewer.

use egui_macroquad::egui::Key;
use macroquad::math::Vec3;
use tdlab_core::Result;
use tdlab_core::game::{Playable, Player, Side, verdict};
use tdlab_play::CHAMPION;
use tdlab_play::advice::Advisor;

use crate::render::{Canvas, Ray};
use crate::terms::Terms;

pub trait Viewable: Playable<State: PartialEq> {
    type Scene: Scene<Self>;
    type Entry: Entry<Self>;
    type Terms: Terms<Self>;
    /// Overrides of the default experiment that "Train AI" uses.
    const TRAINING: &'static [&'static str] = &[];
    /// Who plays against a person, and advises, unless they say.
    const OPPONENT: &'static str = CHAMPION;
    /// For a game that few people know.
    const RULES: Option<&'static str> = None;
    /// Given for a game that is played in real time.
    const CONTROLS: Option<Controls<Self>> = None;
    /// Whether its own scene and captions show the rolls. If not, they are written out.
    const SHOWS_CHANCE: bool = true;

    /// The name and key of the button that makes an [offer](Self::offer).
    const OFFER_BUTTON: Option<(&'static str, Key)> = None;

    fn load_player(&self, name: &str) -> Result<Box<dyn Player<Self>>> {
        tdlab_games::load_player(name)
    }

    fn load_advisor(&self, name: &str) -> Result<Box<dyn Advisor<Self>>> {
        Ok(Box::new(tdlab_games::load(name)?))
    }

    /// What is shown beside a player's name.
    fn standing(&self, _state: &Self::State, _side: Side) -> String {
        String::new()
    }

    /// How long a move or event takes to show at normal speed.
    fn seconds(&self, _state: &Self::State, _mv: Self::Move) -> f32 {
        0.8
    }

    /// A decision as the move list shows it.
    fn caption(&self, state: &Self::State, mv: Self::Move) -> String {
        self.write_move(state, mv)
    }

    /// What is said aloud about a move, such as that a roll is blocked.
    fn announcement(&self, _state: &Self::State, _mv: Self::Move) -> Option<String> {
        None
    }

    /// The position as other programs take it, each way with its name.
    fn ids(&self, _state: &Self::State) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The position that some pasted text names. `None` if it holds nothing like an ID.
    fn read_id(&self, _text: &str) -> Option<Result<Self::State>> {
        None
    }

    /// An unlisted move that a side may make before chance acts, if the game's terms allow offers.
    fn offer(&self, _state: &Self::State) -> Option<Self::Move> {
        None
    }

    /// What a person is asked where the legal moves are buttons, and not clicks on the board.
    fn question(&self, _state: &Self::State) -> Option<&'static str> {
        None
    }

    /// What the player of this name thinks of making an offer.
    fn prospects(&self, _state: &Self::State, _advisor: &str) -> Result<Prospects> {
        Ok(Prospects::default())
    }

    /// For a game's start, whether its series has had earlier games.
    fn is_later_in_series(&self, _state: &Self::State) -> bool {
        false
    }

    /// The start of the series' next game, after one that gave `First` these points.
    fn next_game(&self, _state: &Self::State, _points: i32) -> Option<Self::State> {
        None
    }

    /// A line about the series' score, or about any unusual rule.
    fn score(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// How a game has ended, given `First`'s points.
    fn verdict(&self, _state: &Self::State, points: i8) -> String {
        if points == 0 {
            "Drawn".into()
        } else {
            verdict(self.facts().sides, Some(points.into()))
        }
    }
}

/// What may come of an offer. Without rows, the title says why there are none.
#[derive(Default)]
pub struct Prospects {
    pub title: String,
    pub rows: Vec<Prospect>,
}

pub struct Prospect {
    pub name: &'static str,
    pub points: f32,
    /// Whether it comes about if both sides choose well.
    pub is_right: bool,
}

/// How a game is played from the keyboard.
#[derive(Clone)]
pub struct Controls<G: Viewable> {
    /// The move for a held direction: −1 for up, 1 for down, or 0.
    pub steer: fn(i8) -> G::Move,
    /// Each difficulty, easiest first, with the name of its player.
    pub levels: &'static [(&'static str, &'static str)],
}

/// A move being put together by clicks and drags. It never allows a click that cannot lead to a
/// legal move.
pub trait Entry<G: Viewable>: Clone + PartialEq {
    /// Something that can be clicked.
    type Place: Copy;
    /// Whether a whole move can still be undone, until the player says that it is done.
    const WAITS_FOR_DONE: bool = false;

    /// `None` if there is nothing to enter, because the only move is to pass.
    fn begin(game: &G, state: &G::State) -> Option<Self>;
    /// `None` is a click on nothing.
    fn click(&mut self, place: Option<Self::Place>);
    /// Picks up the piece at a place, and says whether there was one that can move.
    fn lift(&mut self, place: Self::Place) -> bool;
    /// Lets go of it. Where it cannot go, it returns.
    fn put_down(&mut self, place: Option<Self::Place>);
    fn can_undo(&self) -> bool;
    fn undo(&mut self);
    /// Lets the pieces catch up with the clicks.
    fn animate(&mut self, _seconds: f32) {}
    /// Whole moves that clicks on the board cannot tell apart, by name.
    fn buttons(&self) -> Vec<(String, G::Move)> {
        Vec::new()
    }
    /// The position so far, if the pieces move before the move is made.
    fn position(&self) -> Option<G::State> {
        None
    }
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
    /// The next move, which starts from where `action` ends.
    pub entry: Option<G::Entry>,
    /// Where the entry's chosen piece has been dragged to.
    pub held: Option<Vec3>,
    /// The side that sits in front, if one person is playing.
    pub reader: Option<Side>,
}

impl<G: Viewable> Shot<G> {
    pub fn of(state: G::State, action: Option<(G::Move, f32)>) -> Self {
        Self {
            state,
            action,
            entry: None,
            held: None,
            reader: None,
        }
    }

    /// How far the action has come. Without one, all is at rest.
    pub fn progress(&self) -> f32 {
        self.action.map_or(1.0, |(_, progress)| progress)
    }

    /// The state once the action is over.
    pub fn next(&self, game: &G) -> G::State {
        self.action
            .map_or(self.state.clone(), |(mv, _)| game.after(&self.state, mv))
    }
}

/// The game's board and pieces, around the origin with Y up. It is made once the window is open.
pub trait Scene<G: Viewable> {
    /// Half the board's width and depth, for the camera to fit.
    const EXTENT: [f32; 2];

    fn new(game: &G) -> Self;
    fn draw(&self, shot: &Shot<G>, canvas: &mut Canvas);
    fn pick(&self, shot: &Shot<G>, ray: Ray) -> Option<PlaceOf<G>>;
    /// From where to where a move would take pieces, if it came after the shot. A placing begins
    /// where it ends.
    fn paths(&self, shot: &Shot<G>, mv: G::Move) -> Vec<[Vec3; 2]>;
}

impl<G: Viewable> PartialEq for Shot<G> {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
            && self.action == other.action
            && self.entry == other.entry
            && self.held == other.held
            && self.reader == other.reader
    }
}
