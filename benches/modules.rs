//! `cargo bench --bench modules`: how quickly a lab's own modules and rules train, on one thread.
//!
//! Each is timed against another set-up, in short turns, so that the machine's changes of speed
//! fall on both alike. An argument picks the rows whose names contain it.

#![allow(dead_code, reason = "only some of the examples' parts are wanted")]
#![expect(clippy::print_stdout, reason = "this is a command line")]

#[path = "../examples/connect_four/coherence.rs"]
mod coherence;
#[path = "../examples/connect_four/game.rs"]
mod game;
#[path = "../examples/own_network.rs"]
mod own_network;
#[path = "../examples/connect_four/tuples.rs"]
mod tuples;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tdlab::burn::module::Module;
use tdlab::burn::nn::{LayerNorm, LayerNormConfig, Linear, LinearConfig};
use tdlab::burn::tensor::backend::Backend;
use tdlab::burn::tensor::{Tensor, activation};
use tdlab::game::Playable;
use tdlab::game::backgammon::Backgammon;
use tdlab::learn::{LearnerConfig, Loss, Trainer};
use tdlab::net::{Activation, Device, Head, Model, NetworkConfig, Shape};
use tdlab::{Lab, Result, burn};

const TURN: Duration = Duration::from_millis(40);
/// An untrained network's games are long and odd, so the first turns are not counted.
const WARMING_TURNS: usize = 10;
const TIMED_TURNS: usize = 25;

const ACTIVATIONS: [&str; 12] = [
    "sigmoid",
    "tanh",
    "relu",
    "leaky-relu",
    "gelu",
    "silu",
    "elu",
    "softplus",
    "mish",
    "selu",
    "tanh-gelu",
    "log-sigmoid",
];

#[derive(Default, Serialize, Deserialize)]
struct Written {
    kind: String,
}

#[derive(Module, Debug)]
struct Layers<B: Backend> {
    first: Linear<B>,
    /// The gate, or the two layers of a residual block.
    more: Vec<Linear<B>>,
    norm: Option<LayerNorm<B>>,
    output: Linear<B>,
}

impl Model for Written {
    type Module<B: Backend> = Layers<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Layers<B> {
        let (width, kind) = (shape.hidden[0], self.kind.as_str());
        let layer = |fan_in| LinearConfig::new(fan_in, width).init(device);
        let has_norm = matches!(kind, "normalised" | "residual");
        Layers {
            first: layer(shape.inputs),
            more: match kind {
                "gated" => vec![layer(shape.inputs)],
                "residual" => vec![layer(width), layer(width)],
                _ => Vec::new(),
            },
            norm: has_norm.then(|| LayerNormConfig::new(width).init(device)),
            output: LinearConfig::new(width, shape.outputs).init(device),
        }
    }

    fn forward<B: Backend>(&self, layers: &Layers<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        let (sums, more) = (layers.first.forward(inputs.clone()), &layers.more);
        let normalised = |sums| layers.norm.as_ref().expect("it has one").forward(sums);
        layers.output.forward(match self.kind.as_str() {
            "sigmoid" => activation::sigmoid(sums),
            "tanh" => activation::tanh(sums),
            "relu" => activation::relu(sums),
            "leaky-relu" => activation::leaky_relu(sums, 0.01),
            "gelu" => activation::gelu(sums),
            "silu" => activation::silu(sums),
            "elu" => activation::elu(sums, 1.0),
            "softplus" => activation::softplus(sums, 1.0),
            "mish" => activation::mish(sums),
            "selu" => activation::selu(sums),
            "tanh-gelu" => activation::gelu_approximate(sums),
            "log-sigmoid" => activation::log_sigmoid(sums),
            "normalised" => activation::leaky_relu(normalised(sums), 0.01),
            "gated" => sums * activation::sigmoid(more[0].forward(inputs)),
            _ => {
                sums.clone() + more[1].forward(activation::gelu(more[0].forward(normalised(sums))))
            }
        })
    }
}

#[derive(Clone, Default)]
struct SetUp {
    network: NetworkConfig,
    learner: LearnerConfig,
    device: Device,
}

impl SetUp {
    /// The modern recipe. The classic one is the default.
    fn modern() -> Self {
        let mut modern = Self::default();
        modern.network.inputs = "mover".into();
        modern.network.outputs = Head::Points;
        modern.learner.method = "lambda-return".into();
        modern.learner.loss = Loss::CrossEntropy;
        (modern.learner.lambda, modern.learner.alpha) = (0.3, 0.08);
        modern
    }

    fn written(mut self, kind: &str) -> Self {
        self.network.model = "written".into();
        self.network.options.set("kind", kind);
        if kind != "sigmoid" {
            // Units without a bound need smaller steps.
            self.learner.alpha /= 10.0;
        }
        self
    }

    fn connect_four(inputs: &str, method: &str) -> Self {
        let mut set_up = Self::default();
        set_up.network.model = "table".into();
        set_up.network.inputs = inputs.into();
        set_up.network.outputs = Head::Equity;
        set_up.learner.method = method.into();
        (set_up.learner.alpha, set_up.learner.exploration) = (0.002, 0.1);
        set_up
    }
}

/// Prints the first set-up's plies a second, and their ratio to the second's.
fn compare<G: Playable>(name: &str, game: &G, set_ups: [SetUp; 2]) -> Result<()> {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    if wanted.is_some_and(|wanted| !name.contains(&wanted)) {
        return Ok(());
    }
    let mut timed = Vec::new();
    for it in set_ups {
        let trainer = Trainer::new(game, &it.network, &it.learner, 1 << 30, 1, it.device)?;
        timed.push((trainer, 0, Duration::ZERO));
    }
    for turn in 0..WARMING_TURNS + TIMED_TURNS {
        for (trainer, plies, time) in &mut timed {
            let (start, before) = (Instant::now(), trainer.plies());
            while start.elapsed() < TURN {
                trainer.play_wave()?;
            }
            if turn >= WARMING_TURNS {
                *plies += trainer.plies() - before;
                *time += start.elapsed();
            }
        }
    }
    let mut speeds = Vec::new();
    for (trainer, plies, time) in timed {
        // A run that has diverged would be an error here.
        trainer.checkpoint()?;
        speeds.push(plies as f64 / time.as_secs_f64());
    }
    println!(
        "{name:<48} {:>9.0} {:>7.2}",
        speeds[0],
        speeds[0] / speeds[1]
    );
    Ok(())
}

fn main() -> Result<()> {
    let lab = Lab::new().model::<Written>("written");
    let lab = lab.model::<own_network::Convolutional>("conv");
    let lab = lab.game(game::ConnectFour).model::<tuples::Table>("table");
    lab.rule::<coherence::Coherence>("coherence").install()?;

    for kind in ACTIVATIONS
        .into_iter()
        .chain(["normalised", "gated", "residual"])
    {
        for (rule, mlp) in [("λ-returns", SetUp::modern()), ("traces", SetUp::default())] {
            let name = format!("{kind}, {rule}, over mlp");
            compare(&name, &Backgammon, [mlp.clone().written(kind), mlp])?;
        }
    }

    let mut conv = SetUp::modern();
    conv.network.model = "conv".into();
    (conv.network.hidden, conv.network.activation) = (vec![32], Activation::Relu);
    conv.learner.alpha = 0.04;
    let on_ndarray = SetUp {
        device: Device::Ndarray,
        ..conv.clone()
    };
    compare("own_network, over ndarray", &Backgammon, [conv, on_ndarray])?;

    for inputs in ["6-tuples", "8-tuples"] {
        let both = ["coherence", "traces"].map(|method| SetUp::connect_four(inputs, method));
        compare(
            &format!("coherence on {inputs}, over traces"),
            &game::ConnectFour,
            both,
        )?;
    }
    Ok(())
}
