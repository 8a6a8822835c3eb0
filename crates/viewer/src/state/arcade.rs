//! A match in real time: the keyboard is read at every step, and games follow one another up to a
//! winning score.

use tdlab_core::Result;
use tdlab_core::game::{Side, Turn};
use tdlab_core::random::{Purpose, Stream};
use tdlab_play::Player;

use super::live_game::seat;
use super::{Timeline, player_title};
use crate::scene::{Controls, Viewable};

pub const WINNING_SCORE: u32 = 5;
/// How long a game's end stays in view.
const PAUSE_SECONDS: f32 = 0.9;

pub struct Arcade<G: Viewable> {
    pub controls: Controls<G>,
    pub titles: [String; 2],
    programs: [Option<Box<dyn Player<G>>>; 2],
    stream: Stream,
    pub timeline: Timeline<G>,
    pub score: [u32; 2],
    pub is_running: bool,
    seconds_at_end: f32,
}

impl<G: Viewable> Arcade<G> {
    pub fn new(game: &G, controls: Controls<G>, names: &[String; 2], seed: u64) -> Result<Self> {
        let mut arcade = Self {
            controls,
            titles: names.each_ref().map(|name| player_title(name)),
            programs: seat(game, names)?,
            stream: Stream::new(seed, Purpose::MatchDice, 0),
            timeline: Timeline::new(game, game.start(), &[]),
            score: [0; 2],
            is_running: false,
            seconds_at_end: 0.0,
        };
        arcade.begin_game();
        Ok(arcade)
    }

    fn begin_game(&mut self) {
        self.timeline.restart();
        for (side, program) in Side::BOTH.into_iter().zip(&self.programs) {
            if let Some(mv) = program.as_ref().and_then(|program| program.handicap(side)) {
                self.timeline.push(mv);
            }
        }
        self.seconds_at_end = 0.0;
    }

    pub fn is_human(&self, side: Side) -> bool {
        self.programs[side.index()].is_none()
    }

    pub fn winner(&self) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|side| self.score[side.index()] >= WINNING_SCORE)
    }

    /// `held` is each side's direction: −1 for up, 1 for down, or 0.
    pub fn tick(&mut self, mut seconds: f32, held: [i8; 2]) -> Result<()> {
        let (mut moves, mut chances) = (Vec::new(), Vec::new());
        while self.is_running {
            self.timeline.head.play();
            seconds = self.timeline.head.tick(seconds);
            let (game, state) = (&self.timeline.game, self.timeline.last_state());
            let mv = match game.turn(state) {
                _ if seconds <= 0.0 => break,
                Turn::Over(points) => {
                    self.rest(seconds, points);
                    break;
                }
                Turn::Chance(_) => game.draw_chance(state, &mut self.stream, &mut chances),
                Turn::Decide(side) => match &mut self.programs[side.index()] {
                    None => (self.controls.steer)(held[side.index()]),
                    Some(program) => {
                        game.moves(state, &mut moves);
                        let chosen = program.choose(state, &moves, &mut self.stream);
                        moves[chosen.inspect_err(|_| self.is_running = false)?]
                    }
                },
            };
            self.timeline.push(mv);
        }
        Ok(())
    }

    fn rest(&mut self, seconds: f32, points: i8) {
        if self.seconds_at_end == 0.0 && points != 0 {
            self.score[usize::from(points < 0)] += 1;
        }
        self.seconds_at_end += seconds;
        self.is_running = self.winner().is_none();
        if self.is_running && self.seconds_at_end > PAUSE_SECONDS {
            self.begin_game();
        }
    }
}
