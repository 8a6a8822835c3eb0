//! A lab with a game of its own:
//!
//!     cargo run --release --example own_game -- run examples/own_game.toml
//!
//! The game is Nim. The players take turns to remove any number of stones from one heap, and
//! whoever takes the last stone wins. Perfect play is known, so we can see how near a network
//! comes.

use std::process::ExitCode;
use std::sync::Arc;

use tdlab::Lab;
use tdlab::game::{Baseline, Encoder, Game, Input, Pick, Playable, Side, Turn};

const HEAPS: [usize; 3] = [3, 5, 7];

#[derive(Clone)]
struct Nim;

#[derive(Clone)]
struct Table {
    heaps: [usize; 3],
    mover: Side,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Take {
    heap: usize,
    stones: usize,
}

impl Game for Nim {
    type State = Table;
    type Move = Take;
    /// Without dice, a match needs random first moves for its games to differ.
    const RANDOM_OPENING: u32 = 2;

    fn start(&self) -> Table {
        Table {
            heaps: HEAPS,
            mover: Side::First,
        }
    }

    fn turn(&self, table: &Table) -> Turn {
        if table.heaps == [0; 3] {
            Turn::Over(-table.mover.sign())
        } else {
            Turn::Decide(table.mover)
        }
    }

    fn moves(&self, table: &Table, out: &mut Vec<Take>) {
        out.clear();
        for (heap, &size) in table.heaps.iter().enumerate() {
            out.extend((1..=size).map(|stones| Take { heap, stones }));
        }
    }

    fn apply(&self, table: &mut Table, take: Take) {
        table.heaps[take.heap] -= take.stones;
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
    const HAS_DRAWS: bool = false;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("sizes", Arc::new(Sizes))]
    }

    fn write_move(&self, _: &Table, take: Take) -> String {
        format!("{} from heap {}", take.stones, take.heap + 1)
    }

    fn diagram(&self, table: &Table) -> String {
        let row = |stones| format!("| {}", "o".repeat(stones));
        table.heaps.map(row).join("\n")
    }

    /// Bouton's rule: leave heaps whose sizes cancel in binary.
    fn baselines(&self) -> Vec<Baseline<Self>> {
        let perfect = |game: &Nim, table: &Table, take| {
            let [a, b, c] = game.after(table, take).heaps;
            if a ^ b ^ c == 0 { 1.0 } else { 0.0 }
        };
        vec![Baseline::new("perfect", perfect).picking(Pick::AnyBest)]
    }
}

#[expect(clippy::print_stderr, reason = "this is a command line")]
fn main() -> ExitCode {
    // This takes a few milliseconds, and names most slips in the rules, the notation or the
    // encoder.
    if let Err(fault) = tdlab::conformance::check_game(&Nim) {
        eprintln!("error: {fault}");
        return ExitCode::FAILURE;
    }
    Lab::new().game(Nim).main()
}
