//! What a match is a series of: single games, unless a game has something longer.

use tdlab_core::Result;
use tdlab_core::game::Game;

use crate::{Luck, NetPlayer, Table};

/// What is played twice, with the seats swapped, to make one observation.
pub trait Contest<G: Game>: Sync {
    /// Plays contest `number` of the series `seed`, for `First`.
    fn play(
        &self,
        table: &mut Table<G>,
        judge: Option<&mut NetPlayer<G>>,
        seed: u64,
        number: u64,
    ) -> Result<Contested>;
}

/// One side's result in a contest.
pub struct Contested {
    pub points: i32,
    pub luck: Luck,
}

pub struct OneGame;

impl<G: Game> Contest<G> for OneGame {
    fn play(
        &self,
        table: &mut Table<G>,
        mut judge: Option<&mut NetPlayer<G>>,
        seed: u64,
        number: u64,
    ) -> Result<Contested> {
        let mut luck = Luck::default();
        let points = table.play(seed, number, &mut |state, mv| {
            if let Some(judge) = &mut judge {
                let lucky = judge.luck(state, mv);
                luck.wins += lucky.wins;
                luck.points += lucky.points;
            }
        })?;
        Ok(Contested { points, luck })
    }
}
