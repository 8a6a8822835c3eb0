//! That the rules learn, and that they compute the right thing.

mod behaviour;
mod devices;
mod equivalence;
mod kept_weights;
mod learning;
mod optimisers;
mod random_walk;
mod recording;
mod replay;
mod rules;
pub mod set_up;

use std::sync::Arc;

use tdlab_core::game::Playable;
use tdlab_core::random::Stream;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::ultimate::Ultimate;
use tdlab_net::reference::{assert_close, autodiff_gradient};
use tdlab_net::*;

use self::random_walk::{RandomWalk, Walker};
use self::recording::{Recording, defined_return};
use self::set_up::*;
use super::self_play::{Episode, Ply, SelfPlay, Transition, Values, watch_one_game};
use super::*;
