//! Another program as a player.

use std::sync::{Arc, Mutex};

use tdlab_core::Result;
use tdlab_core::game::{Game, Launch, Launcher, Player, Program};

/// Copies of this player share their running programs, and start another only when all are busy.
#[derive(Clone)]
pub struct ProgramPlayer<G: Game> {
    launcher: Launcher<G>,
    launch: Launch,
    remembers: bool,
    idle: Arc<Mutex<Vec<Box<dyn Program<G>>>>>,
}

impl<G: Game> ProgramPlayer<G> {
    /// Starts one at once, so that a missing program is noticed before any games are played.
    pub fn new(launcher: Launcher<G>, launch: Launch) -> Result<Self> {
        let first = launcher(&launch)?;
        Ok(Self {
            launcher,
            launch,
            remembers: first.remembers(),
            idle: Arc::new(Mutex::new(vec![first])),
        })
    }

    /// A program that fails is not asked again.
    fn ask<T>(&self, question: impl FnOnce(&mut dyn Program<G>) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().expect("no holder panics");
        let spare = idle().pop();
        let mut program = match spare {
            Some(program) => program,
            None => (self.launcher)(&self.launch)?,
        };
        let answer = question(&mut *program)?;
        idle().push(program);
        Ok(answer)
    }
}

impl<G: Game> Player<G> for ProgramPlayer<G> {
    /// 1 for the program's move and 0 for the rest, since it names only that one.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let chosen = self.ask(|program| program.choose(state, moves))?;
        Ok(moves.iter().map(|&mv| f32::from(mv == chosen)).collect())
    }

    fn before_chance(&mut self, state: &G::State) -> Result<Option<G::Move>> {
        self.ask(|program| program.before_chance(state))
    }

    fn remembers(&self) -> bool {
        self.remembers
    }

    fn review(&mut self, moves: &[G::Move]) {
        for program in self.idle.lock().expect("no holder panics").iter_mut() {
            program.review(moves);
        }
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
