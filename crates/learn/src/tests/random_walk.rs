//! Sutton and Barto's five-state random walk (example 6.2), whose true values are known: from
//! square `k` of 1 to 5, the walk leaves on the right with probability `k / 6`.

use std::sync::Arc;

use tdlab_core::game::{Chance, Encoder, Game, Input, Playable, Side, Turn};

#[derive(Clone)]
pub struct RandomWalk;

#[derive(Clone)]
pub struct Walker {
    pub square: i8,
    /// Chance picks the step and the player must take it, which makes every square an afterstate.
    pub step: Option<i8>,
}

impl Game for RandomWalk {
    type State = Walker;
    type Move = i8;
    const CHANCE: Chance = Chance::Throughout;

    fn start(&self) -> Walker {
        Walker {
            square: 3,
            step: None,
        }
    }

    fn turn(&self, walker: &Walker) -> Turn {
        match (walker.square, walker.step) {
            (0, _) => Turn::Over(-1),
            (6, _) => Turn::Over(1),
            (_, None) => Turn::Chance(Side::First),
            (_, Some(_)) => Turn::Decide(Side::First),
        }
    }

    fn moves(&self, walker: &Walker, out: &mut Vec<i8>) {
        *out = walker.step.into_iter().collect();
    }

    fn chances(&self, _: &Walker, out: &mut Vec<(i8, u32)>) {
        *out = vec![(-1, 1), (1, 1)];
    }

    fn apply(&self, walker: &mut Walker, step: i8) {
        match walker.step.take() {
            Some(_) => walker.square += step,
            None => walker.step = Some(step),
        }
    }
}

/// One input for each square. Even squares are seen from the other side, to catch a lost sign.
pub struct OneHot;

impl Encoder<RandomWalk> for OneHot {
    fn inputs(&self) -> usize {
        5
    }

    fn viewpoint(&self, _: &RandomWalk, walker: &Walker) -> Side {
        match walker.square % 2 {
            0 => Side::Second,
            _ => Side::First,
        }
    }

    fn encode(&self, _: &RandomWalk, walker: &Walker, out: &mut Vec<Input>) {
        out.push(Input::new(walker.square as usize - 1, 1.0));
    }
}

impl Playable for RandomWalk {
    const NAME: &'static str = "walk";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("only", Arc::new(OneHot))]
    }

    fn write_move(&self, _: &Self::State, mv: Self::Move) -> String {
        mv.to_string()
    }

    fn diagram(&self, _: &Self::State) -> String {
        String::new()
    }
}
