//! A network of one hidden layer, in the order of `crate::weights`. Its units go four to a column.

use cubecl::prelude::*;

use super::encoding::SparseInputs;
use crate::layout::{LANES, MAX_WIDTH, RELU, ROUGH_SIGMOID, TANH};

pub type Four = Vector<f32, Const<4>>;
pub const MAX_OUTPUTS: u32 = tdlab_net::MAX_OUTPUTS as u32;

#[derive(CubeType)]
pub struct Network {
    /// Any running mean follows them.
    pub weights: SliceMut<Four>,
    pub inputs: u32,
    pub width: u32,
    pub columns: u32,
    pub outputs: u32,
    pub activation: u32,
    /// The position at hand, and for each column its sums or its units.
    pub position: SparseInputs,
    pub hidden: SharedMemory<Four>,
    /// A number for each output of each lane, and of one lane more.
    pub by_lane: SharedMemory<f32>,
}

#[cube]
impl Network {
    pub fn new(
        weights: SliceMut<Four>,
        inputs: u32,
        width: u32,
        outputs: u32,
        activation: u32,
    ) -> Network {
        Network {
            weights,
            inputs,
            width,
            columns: (width + 3) / 4,
            outputs,
            activation,
            position: SparseInputs::new(),
            hidden: SharedMemory::<Four>::new(comptime![MAX_WIDTH / 4]),
            by_lane: SharedMemory::<f32>::new(comptime![((LANES + 1) * MAX_OUTPUTS) as usize]),
        }
    }

    pub fn input_place(&self, input: u32, column: u32) -> usize {
        (input * self.columns + column) as usize
    }

    pub fn output_place(&self, logit: u32, column: u32) -> usize {
        self.input_place(self.inputs + 1 + logit, column)
    }

    pub fn bias_place(&self, logit: u32) -> usize {
        self.output_place(self.outputs, logit)
    }

    pub fn size(&self) -> usize {
        self.bias_place(self.outputs)
    }

    pub fn bias(&self, logit: u32) -> f32 {
        self.weights[self.bias_place(logit)][0]
    }

    pub fn add(&mut self, place: usize, change: Four) {
        let weights = self.weights[place];
        self.weights[place] = weights + change;
    }

    /// How many columns the busiest lane has.
    pub fn columns_a_lane(&self) -> u32 {
        (self.columns + LANES - 1) / LANES
    }

    /// The first layer's sums for the position at hand.
    pub fn sums(&self, column: u32) -> Four {
        let mut sums = Four::new(0.0f32);
        for at in 0..self.position.count as usize {
            let weights = self.weights[self.input_place(self.position.numbers[at], column)];
            sums += Four::new(self.position.values[at]) * weights;
        }
        sums
    }

    /// 1 for each unit of a column, and 0 for the padding after the last.
    pub fn unit_mask(&self, column: u32) -> Four {
        let mut mask = Four::new(0.0f32);
        #[unroll]
        for unit in 0..4u32 {
            mask[unit as usize] = f32::cast_from(4 * column + unit < self.width);
        }
        mask
    }

    /// Adds a column's share to each logit.
    pub fn add_to_logits(&self, logits: &mut Array<f32>, units: Four, column: u32) {
        logits[0] += Four::dot(units, self.weights[self.output_place(0, column)]);
        if self.outputs > 1 {
            #[unroll]
            for logit in 1..MAX_OUTPUTS {
                logits[logit as usize] +=
                    Four::dot(units, self.weights[self.output_place(logit, column)]);
            }
        }
    }

    /// The activation's derivative, from its value.
    pub fn slopes(&self, units: Four) -> Four {
        let one = Four::new(1.0f32);
        let relu = Four::cast_from(units.greater_than(Four::new(0.0f32)));
        select(
            self.activation == RELU,
            relu,
            select(
                self.activation == TANH,
                one - units * units,
                units * (one - units),
            ),
        )
    }
}

#[cube]
pub fn zero_outputs() -> Array<f32> {
    let mut outputs = Array::<f32>::new(comptime![MAX_OUTPUTS as usize]);
    #[unroll]
    for output in 0..MAX_OUTPUTS {
        outputs[output as usize] = 0.0;
    }
    outputs
}

#[cube]
pub fn activate(activation: u32, sums: Four) -> Four {
    let one = Four::new(1.0f32);
    let mut units = Four::max(sums, Four::new(0.0f32));
    if activation == ROUGH_SIGMOID {
        // The ratio of polynomials with which `cpu` ranks the plays of self-play.
        let x = Four::clamp(sums, Four::new(-10.0f32), Four::new(10.0f32));
        let square = x * x;
        let above = ((square * Four::new(0.012_954_936f32) + Four::new(8.048_113f32)) * square
            + Four::new(316.407_56f32))
            * x;
        let below = (square + Four::new(137.506_9f32)) * square + Four::new(1_265.870_5f32);
        units = above / below + Four::new(0.5f32);
    } else if activation != RELU {
        // tanh(x) = 2·sigmoid(2x) − 1.
        let stretch = Four::new(select(activation == TANH, 2.0f32, 1.0f32));
        let x = Four::clamp(stretch * sums, Four::new(-30.0f32), Four::new(30.0f32));
        units = stretch / (one + Four::exp(-x)) + (one - stretch);
    }
    units
}

#[cube]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + f32::exp(-f32::clamp(logit, -30.0, 30.0)))
}

/// `Head::counterpart`: which of `side`'s outputs stands for this one of `First`'s. The gammons
/// change places.
#[cube]
pub fn counterpart(output: u32, side: u32) -> u32 {
    select(side == 0 || output == 0, output, (output + 1) % 4 + 1)
}

/// One of `First`'s outputs, from the value of its counterpart.
#[cube]
pub fn reoriented(value: f32, output: u32, side: u32) -> f32 {
    select(side == 1 && output == 0, 1.0 - value, value)
}

/// `Head::targets`, for one output of a side that has won so many points, or lost them.
#[cube]
pub fn target(output: u32, points: u32, has_won: bool) -> f32 {
    f32::cast_from(select(
        has_won,
        output < points,
        output > 2 && output - 2 < points,
    ))
}
