//! A lab whose parts are unusual or wrong, for `tests/cli/labs.rs`. The variable `FAULT` picks what
//! goes wrong, or stands for an edit to the code in `tests/cli/edits.rs`.

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use tdlab::burn::module::{Initializer, Module};
use tdlab::burn::nn::{DropoutConfig, Linear, LinearConfig};
use tdlab::burn::tensor::Tensor;
use tdlab::burn::tensor::backend::Backend;
use tdlab::game::backgammon::{Backgammon, Move, Position};
use tdlab::game::{Baseline, Candidates, Chance, Encoder, Game, Input, Playable, Side, Turn};
use tdlab::learn::{Optimiser, Parameters, Rule, Step, Update, Vector};
use tdlab::metric::{Better, Metric, Scoring, Subject};
use tdlab::net::{Model, Shape};
use tdlab::play::Player;
use tdlab::{Lab, burn};

fn is(fault: &str) -> bool {
    static FAULT: LazyLock<String> = LazyLock::new(|| std::env::var("FAULT").unwrap_or_default());
    *FAULT == fault
}

/// A die of two sides gives the most that the mover may take from ten stones. Whoever takes the
/// last wins.
#[derive(Clone)]
struct Race;

#[derive(Clone)]
struct Pile {
    stones: usize,
    roll: Option<usize>,
    mover: Side,
}

impl Game for Race {
    type State = Pile;
    type Move = usize;
    const CHANCE: Chance = Chance::Throughout;

    fn start(&self) -> Pile {
        Pile {
            stones: 10,
            roll: None,
            mover: Side::First,
        }
    }

    fn turn(&self, pile: &Pile) -> Turn {
        match (pile.stones, pile.roll) {
            (0, _) if is("game-edit") => Turn::Over(pile.mover.sign()),
            (0, _) => Turn::Over(-pile.mover.sign() * if is("game-points") { 2 } else { 1 }),
            (_, None) => Turn::Chance(pile.mover),
            (_, Some(_)) => Turn::Decide(pile.mover),
        }
    }

    fn moves(&self, pile: &Pile, out: &mut Vec<usize>) {
        assert!(!is("game-panic"), "out of stones");
        if !is("game-unclear") {
            out.clear();
        }
        out.extend((1..=pile.roll.unwrap().min(pile.stones)).filter(|_| !is("game-stuck")));
    }

    fn chances(&self, _: &Pile, out: &mut Vec<(usize, u32)>) {
        *out = vec![(1, 1), (2, 1)];
    }

    fn apply(&self, pile: &mut Pile, count: usize) {
        match pile.roll.take() {
            None => pile.roll = Some(count),
            Some(_) => {
                pile.stones -= count;
                pile.mover = pile.mover.opponent();
            }
        }
    }
}

impl Playable for Race {
    const NAME: &'static str = "race";
    const SIDES: [&'static str; 2] = ["Hare", "Tortoise"];
    const DEFAULTS: &'static str = "evaluation.opponents = ['random']";

    fn baselines(&self) -> Vec<Baseline<Self>> {
        vec![Baseline::new("greedy", |_, _, count| {
            count as f32 * if is("opponent-edit") { -1.0 } else { 1.0 }
        })]
    }

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("stones", Arc::new(Stones))]
    }

    fn write_move(&self, _: &Pile, count: usize) -> String {
        match count {
            _ if is("game-notation") => "some".into(),
            _ if is("game-words") => format!("take {count}"),
            _ => count.to_string(),
        }
    }

    fn diagram(&self, pile: &Pile) -> String {
        format!("{} stones", pile.stones)
    }
}

struct Stones;

impl Encoder<Race> for Stones {
    fn inputs(&self) -> usize {
        assert!(!is("encoder-count"), "countless");
        if is("encoder-index") { 9 } else { 10 }
    }

    fn viewpoint(&self, _: &Race, pile: &Pile) -> Side {
        pile.mover
    }

    fn encode(&self, _: &Race, pile: &Pile, out: &mut Vec<Input>) {
        assert!(!is("encoder-panic"), "lost count");
        if is("encoder-clear") {
            out.clear();
        }
        let index = if is("encoder-edit") {
            9 - pile.stones
        } else {
            pile.stones
        };
        let value = if is("encoder-nan") { f32::NAN } else { 1.0 };
        out.push(Input::new(index, value));
    }
}

/// It forgets a candidate for each move.
struct Hasty;

impl Encoder<Race> for Hasty {
    fn inputs(&self) -> usize {
        1
    }

    fn viewpoint(&self, _: &Race, pile: &Pile) -> Side {
        pile.mover
    }

    fn encode(&self, _: &Race, _: &Pile, _: &mut Vec<Input>) {}

    fn encode_moves(&self, _: &Race, _: &Pile, _: &[usize], out: &mut Candidates) {
        out.begin_decision(|_| ());
    }
}

#[derive(Serialize, Deserialize)]
struct Odd;

impl Default for Odd {
    fn default() -> Self {
        assert!(!is("options-panic"), "no defaults");
        Self
    }
}

/// One layer is frozen, one is used twice, and one is not used at all.
#[derive(Module, Debug)]
struct OddLayers<B: Backend> {
    frozen: Linear<B>,
    tied: Vec<Linear<B>>,
    unused: Linear<B>,
    output: Linear<B>,
}

impl Model for Odd {
    type Module<B: Backend> = OddLayers<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> OddLayers<B> {
        let layer = |fan_in, fan_out| LinearConfig::new(fan_in, fan_out).init(device);
        let mut frozen = LinearConfig::new(shape.inputs, 4);
        if is("model-start") {
            frozen.initializer = Initializer::Normal {
                mean: 0.0,
                std: 1.0,
            };
        }
        OddLayers {
            frozen: frozen.init(device).no_grad(),
            tied: vec![layer(4, 4); 2],
            unused: layer(1, if is("model-changed") { 2 } else { 1 }),
            output: layer(4, shape.outputs + usize::from(is("model-shape"))),
        }
    }

    fn forward<B: Backend>(&self, layers: &OddLayers<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        if is("model-panic") || is("model-reads") {
            // Only real positions have a single input on.
            let sums = inputs.clone().sum_dim(1).into_data();
            let is_real = sums.iter::<f32>().all(|sum| sum == 1.0);
            assert!(!(is("model-panic") && is_real), "too sparse");
        }
        let mut units = layers.frozen.forward(inputs);
        for layer in &layers.tied {
            units = layer.forward(units).tanh();
        }
        if is("model-dropout") {
            units = DropoutConfig::new(0.5).init().forward(units);
        }
        if is("model-edit") {
            units = units * 1.1;
        }
        layers.output.forward(units) * if is("model-nan") { f32::NAN } else { 1.0 }
    }
}

/// TD(0) with momentum and a count of its steps, both of which last the whole run.
#[derive(Default, Serialize, Deserialize)]
struct Momentum;

impl Rule for Momentum {
    type Trace = ();
    type Memory = (Vector, f32);

    fn update(
        &self,
        step: &Step,
        _: &mut (),
        (velocity, steps): &mut (Vector, f32),
        weights: &mut Parameters,
    ) {
        assert!(!is("rule-panic"), "lost its way");
        *steps += 1.0;
        let is_edited = is("rule-edit") || is("rule-late") && *steps > 150.0;
        velocity.scale(if is_edited { 0.89 } else { 0.9 });
        let most = if is("rule-clip") {
            0.9
        } else if is("rule-idle-clip") {
            1.0
        } else {
            f32::MAX
        };
        velocity.add_scaled(step.delta.clamp(-most, most), &step.gradient);
        let size = if is("rule-rounding") {
            step.alpha * steps.powf(-0.5)
        } else {
            step.alpha / steps.sqrt()
        };
        weights.add_scaled(if is("rule-nan") { f32::NAN } else { size }, velocity);
        step.log("steps", if is("rule-log") { f32::NAN } else { *steps });
        if is("rule-other-log") {
            step.log("speed", velocity.l1_norm());
        } else if !is("rule-quiet") {
            step.log("speed", velocity.norm());
        }
    }
}

/// Steps along the signs of a running mean of the gradient, which grow shorter as they add up.
#[derive(Serialize, Deserialize)]
struct Signs {
    decay: f32,
}

impl Default for Signs {
    fn default() -> Self {
        Self { decay: 0.5 }
    }
}

impl Optimiser for Signs {
    type State = (Vector, f32);

    fn direction(
        &self,
        update: &Update,
        gradient: &mut Vector,
        (mean, travelled): &mut Self::State,
    ) {
        assert!(!is("optimiser-panic"), "no direction");
        mean.scale(if is("optimiser-edit") {
            0.0
        } else {
            self.decay
        });
        mean.add(&*gradient);
        *travelled += update.alpha;
        let length = if is("optimiser-nan") {
            f32::NAN
        } else {
            1.0 / (1.0 + *travelled)
        };
        gradient.set_each(&*mean, |_, mean| length * mean / (mean.abs() + 0.01));
    }
}

/// It says which checkpoints a score was made from.
struct Age;

impl Metric<Race> for Age {
    const NAME: &'static str = "age";
    const BETTER: Better = Better::Higher;
    const SCORING: Scoring = Scoring::Mean;

    fn measure(&self, subject: &Subject<Race>) -> tdlab::Result<f64> {
        assert!(!is("metric-panic"), "no birthday");
        let age = subject.checkpoint.games() as f64 * if is("metric-edit") { 2.0 } else { 1.0 };
        Ok(if is("metric-nan") { f64::NAN } else { age })
    }
}

/// It takes as few stones as it may.
struct Modest;

impl Player<Race> for Modest {
    fn scores(&mut self, _: &Pile, moves: &[usize]) -> tdlab::Result<Vec<f32>> {
        assert!(!is("player-panic"), "no idea");
        let factor = if is("player-edit") {
            1.0
        } else if is("player-nan") {
            f32::NAN
        } else {
            -1.0
        };
        let scored = if is("player-count") { 1 } else { moves.len() };
        Ok(moves[..scored]
            .iter()
            .map(|&it| factor * it as f32)
            .collect())
    }

    fn fork(&self) -> Box<dyn Player<Race>> {
        Box::new(Self)
    }
}

struct Hitter;

impl Player<Backgammon> for Hitter {
    fn scores(&mut self, position: &Position, moves: &[Move]) -> tdlab::Result<Vec<f32>> {
        let pips = |&mv| {
            Backgammon
                .after(position, mv)
                .pips(position.on_roll().opponent())
        };
        Ok(moves.iter().map(|mv| pips(mv) as f32).collect())
    }

    fn fork(&self) -> Box<dyn Player<Backgammon>> {
        Box::new(Self)
    }
}

#[expect(clippy::print_stderr, reason = "this is a command line")]
fn main() -> ExitCode {
    if std::env::args().nth(1).as_deref() == Some("conform") {
        let Err(fault) = tdlab::conformance::check_game(&Race) else {
            return ExitCode::SUCCESS;
        };
        eprintln!("{fault}");
        return ExitCode::FAILURE;
    }
    let model_name = if is("name-taken") {
        "mlp"
    } else if is("name-odd") {
        "Odd_One"
    } else {
        "odd"
    };
    let lab = Lab::new()
        .game(Race)
        .encoder(Race, "hasty", Hasty)
        .player(
            Race,
            if is("player-name") { "past" } else { "modest" },
            Modest,
        )
        .player(Backgammon, "hitter", Hitter)
        .model::<Odd>(model_name)
        .rule::<Momentum>("momentum")
        .optimiser::<Signs>("signs");
    if is("metric-absent") {
        lab.main()
    } else {
        lab.metric(Age).main()
    }
}
