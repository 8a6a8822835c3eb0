//! A game of your own, trained through the library: `cargo run --release --example own_game`.
//!
//! The game is Nim. The players take turns to remove any number of stones from one heap, and whoever takes the last
//! stone wins. Perfect play is known, so we can see how near the network comes.

use std::sync::Arc;

use tdlab::game::{Baseline, Encoder, Game, Input, Pick, Playable, Side, Turn};
use tdlab::learn::{LearnerConfig, Method, Optimiser, Trainer};
use tdlab::net::{Activation, Device, Head, NetworkConfig};
use tdlab::play::{Match, NetPlayer, load_player};

const HEAPS: [usize; 3] = [3, 5, 7];

#[derive(Clone)]
struct Nim;

#[derive(Clone)]
struct Table {
    heaps: [usize; 3],
    mover: Side,
}

impl Game for Nim {
    type State = Table;
    /// A heap, and how many stones are left in it.
    type Move = (usize, usize);
    /// Without dice, a match needs random first moves for its games to differ.
    const RANDOM_OPENING: u32 = 2;

    fn start(&self) -> Table {
        Table { heaps: HEAPS, mover: Side::First }
    }

    fn turn(&self, table: &Table) -> Turn {
        if table.heaps == [0; 3] { Turn::Over(-table.mover.sign()) } else { Turn::Decide(table.mover) }
    }

    fn moves(&self, table: &Table, out: &mut Vec<Self::Move>) {
        out.clear();
        out.extend((0..3).flat_map(|heap| (0..table.heaps[heap]).map(move |left| (heap, left))));
    }

    fn apply(&self, table: &mut Table, (heap, left): Self::Move) {
        table.heaps[heap] = left;
        table.mover = table.mover.opponent();
    }
}

/// An input for each size of each heap.
struct Sizes;

impl Encoder<Nim> for Sizes {
    fn inputs(&self) -> usize {
        3 * 8
    }

    fn viewpoint(&self, _: &Nim, table: &Table) -> Side {
        table.mover
    }

    fn encode(&self, _: &Nim, table: &Table, out: &mut Vec<Input>) {
        out.extend((0..3).map(|heap| Input::on(8 * heap + table.heaps[heap])));
    }
}

impl Playable for Nim {
    const NAME: &'static str = "nim";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("sizes", Arc::new(Sizes))]
    }

    fn write_move(&self, _: &Table, (heap, left): Self::Move) -> String {
        format!("heap {} to {left}", heap + 1)
    }

    fn diagram(&self, table: &Table) -> String {
        table.heaps.map(|stones| "o".repeat(stones)).join("\n")
    }

    /// Bouton's rule: leave heaps whose sizes cancel in binary.
    fn baselines(&self) -> Vec<Baseline<Self>> {
        let perfect = |game: &Nim, table: &Table, mv| {
            let [a, b, c] = game.after(table, mv).heaps;
            f32::from(u8::from(a ^ b ^ c == 0))
        };
        vec![Baseline::new("perfect", perfect).picking(Pick::AnyBest)]
    }
}

/// Trains a network, and gives its score against each of the opponents.
fn train_and_play(opponents: [&str; 2]) -> tdlab::Result<Vec<f64>> {
    let (mut network, mut learner) = (NetworkConfig::default(), LearnerConfig::default());
    (network.inputs, network.activation, network.outputs) = ("sizes".into(), Activation::Relu, Head::Equity);
    (learner.method, learner.optimiser, learner.batch) = (Method::LambdaReturn, Optimiser::Adam, 16);
    (learner.alpha, learner.exploration, learner.random_opening) = (0.003, 0.3, 2);

    let mut trainer = Trainer::new(&Nim, &network, &learner, 100_000, 1, Device::Cpu)?;
    while !trainer.is_finished() {
        trainer.play_wave();
    }
    let net = NetPlayer::new(&Nim, &trainer.checkpoint()?);
    let score = |name| Ok(Match::new(&Nim, [&net, &*load_player(&Nim, name)?]).play()?.raw.score.mean());
    opponents.into_iter().map(score).collect()
}

fn main() -> tdlab::Result<()> {
    let scores = train_and_play(["random", "perfect"])?;
    println!("Against random: {:.1}%", 100.0 * scores[0]);
    println!("Against perfect play, where 50% is the most there is: {:.1}%", 100.0 * scores[1]);
    Ok(())
}

#[test]
fn the_network_learns_to_play_perfectly() {
    assert_eq!(train_and_play(["random", "perfect"]).unwrap()[1], 0.5);
}
