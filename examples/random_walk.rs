//! A lab with a game, a model and a metric of its own, which draws figure 12.8 of Sutton and
//! Barto's book:
//!
//!     cargo run --release --example random_walk -- run examples/random_walk.toml --x learner.alpha --by learner.lambda
//!
//! A walker starts in the middle of 19 states, and steps left or right at random. Leaving on the
//! right is worth +1, and on the left −1. Nobody has a choice, so all that is learnt is each
//! state's value, and the true ones are known.

use std::process::ExitCode;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdlab::Lab;
use tdlab::burn::nn::{Initializer, Linear, LinearConfig};
use tdlab::burn::tensor::Tensor;
use tdlab::burn::tensor::backend::Backend;
use tdlab::game::{Chance, Encoder, Game, Input, Playable, Side, Turn};
use tdlab::metric::{Better, Metric, Scoring, Subject};
use tdlab::net::{Model, Shape};

/// The states are −9 to 9, and the walk ends at this distance from the middle.
const EDGE: i8 = 10;

#[derive(Clone)]
struct RandomWalk;

/// tdlab learns the positions after moves. So chance picks each step, and the player then has to
/// take it.
#[derive(Clone)]
struct Walker {
    state: i8,
    step: Option<i8>,
}

impl Game for RandomWalk {
    type State = Walker;
    type Move = i8;
    const CHANCE: Chance = Chance::Throughout;

    /// A first step of 0 has the starting state learnt too.
    fn start(&self) -> Walker {
        Walker {
            state: 0,
            step: Some(0),
        }
    }

    fn turn(&self, walker: &Walker) -> Turn {
        match walker.step {
            _ if walker.state.abs() == EDGE => Turn::Over(walker.state.signum()),
            Some(_) => Turn::Decide(Side::First),
            None => Turn::Chance(Side::First),
        }
    }

    fn moves(&self, walker: &Walker, out: &mut Vec<i8>) {
        *out = Vec::from_iter(walker.step);
    }

    fn chances(&self, _: &Walker, out: &mut Vec<(i8, u32)>) {
        *out = vec![(-1, 1), (1, 1)];
    }

    fn apply(&self, walker: &mut Walker, step: i8) {
        match walker.step.take() {
            Some(_) => walker.state += step,
            None => walker.step = Some(step),
        }
    }
}

impl Playable for RandomWalk {
    const NAME: &'static str = "random-walk";
    const SIDES: [&'static str; 2] = ["Right", "Left"];
    const HAS_DRAWS: bool = false;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("one-hot", Arc::new(OneHot))]
    }

    fn write_move(&self, _: &Walker, step: i8) -> String {
        format!("{step:+}")
    }

    fn diagram(&self, walker: &Walker) -> String {
        (-EDGE..=EDGE)
            .map(|state| if state == walker.state { 'o' } else { '.' })
            .collect()
    }
}

struct OneHot;

impl Encoder<RandomWalk> for OneHot {
    fn inputs(&self) -> usize {
        2 * EDGE as usize - 1
    }

    fn viewpoint(&self, _: &RandomWalk, _: &Walker) -> Side {
        Side::First
    }

    fn encode(&self, _: &RandomWalk, walker: &Walker, out: &mut Vec<Input>) {
        out.push(Input::on((walker.state + EDGE - 1) as usize));
    }
}

/// One weight for each state, starting at zero, and no bias.
#[derive(Default, Serialize, Deserialize)]
struct Table;

impl Model for Table {
    type Module<B: Backend> = Linear<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Linear<B> {
        LinearConfig::new(shape.inputs, shape.outputs)
            .with_bias(false)
            .with_initializer(Initializer::Zeros)
            .init(device)
    }

    fn forward<B: Backend>(&self, table: &Linear<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        table.forward(inputs)
    }
}

struct ValueError;

impl Metric<RandomWalk> for ValueError {
    const NAME: &'static str = "value_error";
    const TITLE: &'static str = "RMS error";
    const BETTER: Better = Better::Lower;
    const SCORING: Scoring = Scoring::Mean;
    const RANGE: std::ops::RangeInclusive<f64> = 0.0..=f64::INFINITY;

    fn measure(&self, subject: &Subject<RandomWalk>) -> tdlab::Result<f64> {
        let mut network = subject.network();
        let mut sum = 0.0;
        for state in 1 - EDGE..EDGE {
            let value = network.expected_points(&Walker { state, step: None })?;
            sum += (f64::from(value) - f64::from(state) / f64::from(EDGE)).powi(2);
        }
        Ok((sum / OneHot.inputs() as f64).sqrt())
    }
}

fn main() -> ExitCode {
    Lab::new()
        .game(RandomWalk)
        .model::<Table>("table")
        .default_metric(ValueError)
        .main()
}
