//! The positions of one game, each known by its *path*: a line for where it starts, as the game
//! reads positions, and a line for each move or event since.

use std::collections::HashMap;

use serde_json::{Value, json};
use tdlab_any_game::{ErasedGame, ErasedState};
use tdlab_core::Result;
use tdlab_core::game::{Game, Playable, Turn, listed, total_weight};

/// Past this, all positions are forgotten, and played again when they are next asked for.
const MOST_BYTES: usize = 1 << 30;
/// A guess at what a state takes besides its path.
const STATE_BYTES: usize = 256;

pub struct Positions {
    pub game: ErasedGame,
    known: HashMap<String, ErasedState>,
    bytes: usize,
}

impl Positions {
    pub fn new(game: ErasedGame) -> Self {
        Self {
            game,
            known: HashMap::new(),
            bytes: 0,
        }
    }

    pub fn state(&mut self, path: &str) -> Result<ErasedState> {
        let mut reached = path;
        let mut state = loop {
            if let Some(state) = self.known.get(reached) {
                break state.clone();
            }
            match reached.rsplit_once('\n') {
                Some((before, _)) => reached = before,
                None => break self.game.read_position(reached)?,
            }
        };
        for step in path[reached.len()..].split('\n').skip(1) {
            state = self.game.after(&state, self.game.read_move(&state, step)?);
            reached = &path[..reached.len() + 1 + step.len()];
            self.remember(reached, &state);
        }
        Ok(state)
    }

    fn remember(&mut self, path: &str, state: &ErasedState) {
        if self.bytes > MOST_BYTES {
            self.known.clear();
            self.bytes = 0;
        }
        self.bytes += path.len() + STATE_BYTES;
        self.known.insert(path.into(), state.clone());
    }

    /// What a `Position` holds in Python.
    pub fn describe(&mut self, path: &str) -> Result<Value> {
        let state = self.state(path)?;
        let turn = self.game.turn(&state);
        Ok(json!({
            "path": path,
            "side": turn.side().map(|side| side.index()),
            "is_chance": matches!(turn, Turn::Chance(_)),
            "result": turn.result(),
        }))
    }

    /// Text that lists the moves from the start gets them as its path.
    pub fn read(&mut self, path: &str) -> Result<Value> {
        let diagram = self.state(path).map(|state| self.game.diagram(&state))?;
        let (mut state, mut from_start) = (self.game.start(), String::new());
        for typed in path.split_terminator(',') {
            let Ok(mv) = self.game.read_move(&state, typed.trim()) else {
                return self.describe(path);
            };
            from_start = format!("{from_start}\n{}", self.game.write_move(&state, mv));
            state = self.game.after(&state, mv);
        }
        // A game's own notation for positions may only look like moves.
        let is_same = self.game.diagram(&state) == diagram;
        self.describe(if is_same { &from_start } else { path })
    }

    /// The path goes on with the game's own spelling of the move.
    pub fn apply(&mut self, path: &str, typed: &str) -> Result<Value> {
        let state = self.state(path)?;
        let mv = self.game.read_move(&state, typed)?;
        let path = format!("{path}\n{}", self.game.write_move(&state, mv));
        self.remember(&path, &self.game.after(&state, mv));
        self.describe(&path)
    }

    pub fn moves(&mut self, path: &str) -> Result<Value> {
        let state = self.state(path)?;
        let moves = listed(&self.game, &state).into_iter();
        Ok(moves.map(|mv| self.game.write_move(&state, mv)).collect())
    }

    /// Each event that can come next, with its probability.
    pub fn chances(&mut self, path: &str) -> Result<Value> {
        let (state, mut chances) = (self.state(path)?, Vec::new());
        if let Turn::Chance(_) = self.game.turn(&state) {
            self.game.chances(&state, &mut chances);
        }
        let total = f64::from(total_weight(&chances));
        let entry = |&(event, weight): &(usize, u32)| {
            let probability = f64::from(weight) / total;
            json!([self.game.write_move(&state, event), probability])
        };
        Ok(chances.iter().map(entry).collect())
    }
}
