//! Generic code is compiled by the crate that calls it. These have the searches of backgammon
//! compiled here, and so fully optimised, whoever asks for them.

use tdlab_core::Result;
use tdlab_core::game::{Oracle, Player, Side};
use tdlab_core::stats::Sample;
use tdlab_play::NetPlayer;
use tdlab_play::rollout::Rollout;

use crate::backgammon::rules::{Backgammon, Position};

/// `side`'s points from `position` without the cube, in games where `player` plays both sides, less
/// the luck that `judge` sees.
pub fn roll_out(
    player: &dyn Player<Backgammon>,
    judge: &NetPlayer<Backgammon>,
    position: &Position,
    side: Side,
    games: u64,
    after_each_game: &(dyn Fn() + Sync),
) -> Result<Sample> {
    let rollout = Rollout {
        game: &Backgammon,
        player,
        judge,
        games,
    };
    rollout.play(&position.bare(), side, after_each_game)
}

#[inline(never)]
pub fn as_oracle(net: &mut NetPlayer<Backgammon>) -> &mut dyn Oracle<Backgammon> {
    net
}
