//! Another program as a player.

use std::sync::{Arc, Mutex};

use super::Player;
use crate::Result;
use crate::game::{Game, Launcher, Program};

/// Copies of this player share their running programs, and start another only when all are busy.
#[derive(Clone)]
pub(super) struct ProgramPlayer<G: Game> {
    launch: Launcher<G>,
    plies: u32,
    idle: Arc<Mutex<Vec<Box<dyn Program<G>>>>>,
}

impl<G: Game> ProgramPlayer<G> {
    /// Starts one at once, so that a missing program is noticed before any games are played.
    pub fn new(launch: Launcher<G>, plies: u32) -> Result<Self> {
        Ok(Self { launch, plies, idle: Arc::new(Mutex::new(vec![launch(plies)?])) })
    }
}

impl<G: Game> Player<G> for ProgramPlayer<G> {
    /// 1 for the program's move and 0 for the rest, since it names only that one.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let idle = || self.idle.lock().expect("no holder panics");
        let spare = idle().pop();
        let mut program = spare.map_or_else(|| (self.launch)(self.plies), Ok)?;
        let chosen = program.choose(state, moves)?;
        idle().push(program);
        Ok(moves.iter().map(|&mv| f32::from(u8::from(mv == chosen))).collect())
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
