//! N-tuples: each is a few neighbouring cells, with an input for every way to fill them.

use serde::{Deserialize, Serialize};
use tdlab::Stream;
use tdlab::burn::module::Param;
use tdlab::burn::tensor::Tensor;
use tdlab::burn::tensor::backend::Backend;
use tdlab::game::{Encoder, Input, Side};
use tdlab::net::{Model, Shape};

use super::game::{Board, COLUMNS, ConnectFour, ROWS, cell};

const TUPLES: usize = 70;

pub struct Tuples {
    /// The cells of each tuple, and those of its mirror image, which shares its inputs.
    cells: Vec<[Vec<usize>; 2]>,
    /// The ways to fill a tuple. A cell is yellow, red, open to the next disc, or higher up.
    ways: usize,
}

impl Tuples {
    pub fn new(length: usize) -> Self {
        let mut stream = Stream::from_seed(1);
        let tuple = |_| {
            let walk = random_walk(length, &mut stream);
            let mirrored = walk
                .iter()
                .map(|&(column, row)| cell(COLUMNS - 1 - column, row));
            [
                walk.iter()
                    .map(|&(column, row)| cell(column, row))
                    .collect(),
                mirrored.collect(),
            ]
        };
        Self {
            cells: (0..TUPLES).map(tuple).collect(),
            ways: 1 << (2 * length),
        }
    }
}

/// The first so many cells that a king wanders over.
fn random_walk(length: usize, stream: &mut Stream) -> Vec<(usize, usize)> {
    let (mut column, mut row) = (stream.below(COLUMNS), stream.below(ROWS));
    let mut walk = Vec::new();
    while walk.len() < length {
        if !walk.contains(&(column, row)) {
            walk.push((column, row));
        }
        column = (column + stream.below(3)).clamp(1, COLUMNS) - 1;
        row = (row + stream.below(3)).clamp(1, ROWS) - 1;
    }
    walk
}

impl Encoder<ConnectFour> for Tuples {
    /// Each side to move has a set of its own.
    fn inputs(&self) -> usize {
        2 * TUPLES * self.ways
    }

    fn viewpoint(&self, _: &ConnectFour, _: &Board) -> Side {
        Side::First
    }

    fn encode(&self, _: &ConnectFour, board: &Board, out: &mut Vec<Input>) {
        let [low, high] = board.discs.map(|discs| discs | board.open());
        let states: [usize; 64] =
            std::array::from_fn(|bit| (low >> bit & 1 | (high >> bit & 1) << 1) as usize);
        for (tuple, images) in self.cells.iter().enumerate() {
            let first = (board.mover.index() * TUPLES + tuple) * self.ways;
            for cells in images {
                let way = cells.iter().fold(0, |way, &cell| 4 * way + states[cell]);
                out.push(Input::on(first + way));
            }
        }
    }
}

/// A weight for each input, starting at zero. An `mlp` with `hidden = []` would start at random.
#[derive(Default, Serialize, Deserialize)]
pub struct Table;

impl Model for Table {
    type Module<B: Backend> = Param<Tensor<B, 2>>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Self::Module<B> {
        Param::from_tensor(Tensor::zeros([shape.inputs, shape.outputs], device))
    }

    fn forward<B: Backend>(&self, table: &Self::Module<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        inputs.matmul(table.val())
    }
}
