//! A game in which one side can move again for as long as it likes.

use std::sync::Arc;

use tdlab_core::game::{Encoder, Game, Input, Playable, Player, Side, Turn};
use tdlab_learn::{LearnerConfig, Trainer};
use tdlab_net::{Device, NetworkConfig};

use crate::search::uct::Uct;

/// `First` makes this many forced moves. After them it may wait, or resign.
#[derive(Clone)]
struct Waiting {
    forced: u32,
}

impl Game for Waiting {
    /// The moves so far; `None` once it has resigned.
    type State = Option<u32>;
    /// Whether it waits.
    type Move = bool;

    fn start(&self) -> Option<u32> {
        Some(0)
    }

    fn turn(&self, moves: &Option<u32>) -> Turn {
        moves.map_or(Turn::Over(-1), |_| Turn::Decide(Side::First))
    }

    fn moves(&self, moves: &Option<u32>, out: &mut Vec<bool>) {
        *out = vec![true];
        if *moves >= Some(self.forced) {
            out.push(false);
        }
    }

    fn apply(&self, moves: &mut Option<u32>, waits: bool) {
        *moves = moves.filter(|_| waits).map(|count| count + 1);
    }
}

impl Playable for Waiting {
    const NAME: &'static str = "waiting";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("only", Arc::new(self.clone()))]
    }

    fn write_move(&self, _: &Self::State, mv: Self::Move) -> String {
        mv.to_string()
    }

    fn diagram(&self, _: &Self::State) -> String {
        String::new()
    }
}

impl Encoder<Waiting> for Waiting {
    fn inputs(&self) -> usize {
        1
    }

    fn viewpoint(&self, _: &Waiting, _: &Option<u32>) -> Side {
        Side::First
    }

    fn encode(&self, _: &Waiting, _: &Option<u32>, _: &mut Vec<Input>) {}
}

#[test]
fn self_play_ends_a_game_in_which_the_loser_would_wait_for_ever() {
    let network = NetworkConfig {
        hidden: vec![],
        inputs: "only".into(),
        ..Default::default()
    };
    let (game, learner) = (Waiting { forced: 0 }, LearnerConfig::default());
    let mut trainer = Trainer::new(&game, &network, &learner, 1, 1, Device::Cpu).unwrap();
    trainer.play_wave().unwrap();
    assert_eq!(trainer.checkpoint().unwrap().games(), 1);
    assert_eq!(trainer.plies(), Waiting::LONGEST_GAME as u64);
}

#[test]
fn tree_search_follows_a_long_line_on_a_small_stack() {
    let search = || Uct::new(&Waiting { forced: 3000 }, 3000).scores(&Some(0), &[true]);
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    let scores = thread.spawn(search).unwrap().join().unwrap();
    assert_eq!(scores.unwrap(), [1.0]);
}
