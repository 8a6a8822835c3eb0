//! Burn's larger operations, made of the graph's few.

use super::Obstacle;
use super::graph::{Graph, Id, Op, Product};
use super::view::{Axis, View};
use crate::kernels::function::{Comparison, Function};
use crate::program::elementwise::Arithmetic;
use crate::program::reduce::Reduction;

/// A look-up by computed indices compares each of them with every row's number.
const MOST_COMPARISONS: usize = 1 << 16;

/// Of a tensor that is rearranged or computed. Tracing lists its numbers one by one.
pub const LARGEST_TENSOR: usize = 1 << 24;

/// How a filter slides along one dimension.
#[derive(Clone, Copy)]
pub struct Slide {
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Graph {
    /// Element by element, with both repeated to fill `dims`.
    pub fn combine(&mut self, arithmetic: Arithmetic, both: [&View; 2], dims: &[usize]) -> Id {
        let [left, right] = both.map(|view| self.broadcast(view, dims));
        self.zip(arithmetic, left, right)
    }

    pub fn power(&mut self, x: Id, power: f32) -> Id {
        match power {
            0.5 => self.map(Function::Sqrt, x),
            2.0 => self.map(Function::Square, x),
            3.0 => {
                let square = self.power(x, 2.0);
                self.zip(Arithmetic::Multiply, square, x)
            }
            _ => self.map(Function::Power(power), x),
        }
    }

    pub fn reduce(&mut self, reduction: Reduction, view: &View, dim: usize) -> Id {
        let others = (0..view.dims.len()).filter(|&other| other != dim);
        let order: Vec<usize> = others.chain([dim]).collect();
        let (input, columns) = (self.permute(view, &order), view.dims[dim]);
        let op = Op::Reduce {
            reduction,
            input,
            columns,
        };
        self.add(op, self.lens[input] / columns)
    }

    pub fn minimum(&mut self, view: &View, dim: usize) -> Id {
        let negated = View::new(self.map(Function::NEGATION, view.node), &view.dims);
        let largest = self.reduce(Reduction::Max, &negated, dim);
        self.map(Function::NEGATION, largest)
    }

    /// The place of the first of the largest numbers.
    pub fn argmax(&mut self, view: &View, dim: usize) -> Id {
        let (dims, size) = (&view.dims, view.dims[dim]);
        let mut reduced = dims.clone();
        reduced[dim] = 1;
        let largest = View::new(self.reduce(Reduction::Max, view, dim), &reduced);
        let is_largest = self.compare(Comparison::Equal, [view, &largest], dims);

        let stride: usize = dims[dim + 1..].iter().product();
        let to_the_end = (0..self.lens[view.node]).map(|at| (size - at / stride % size) as f32);
        let to_the_end = self.constant(to_the_end.collect());
        let of_largest = self.zip(Arithmetic::Multiply, is_largest, to_the_end);
        let of_first = self.reduce(Reduction::Max, &View::new(of_largest, dims), dim);
        self.map(Function::affine(-1.0, size as f32), of_first)
    }

    pub fn compare(&mut self, comparison: Comparison, both: [&View; 2], dims: &[usize]) -> Id {
        let difference = self.combine(Arithmetic::Subtract, both, dims);
        self.map(Function::Compare(comparison, 0.0), difference)
    }

    /// Each row of `input` times a matrix, whose dimensions are the last two of `matrix`.
    pub fn product(&mut self, input: Id, matrix: &View) -> Result<Id, Obstacle> {
        let obstacle = || {
            "multiplies by a matrix (`Matmul`) that is not a whole parameter, its transpose or a \
             constant"
        };
        let [.., fan_in, fan_out] = matrix.dims[..] else {
            return Err(obstacle().into());
        };
        let transposed = match &self.ops[matrix.node] {
            Op::Gather(elements) => {
                self.source(elements, |at| at % fan_out * fan_in + at / fan_out)
            }
            _ => None,
        };
        let weights = transposed.unwrap_or(matrix.node);
        let is_whole = |node: Id| self.lens[node] == fan_in * fan_out;
        if !(self.is_weights(weights) && is_whole(weights) && is_whole(matrix.node)) {
            return Err(obstacle().into());
        }
        let product = Product {
            input,
            weights,
            fan_in,
            fan_out,
            is_transposed: transposed.is_some(),
            bias: None,
        };
        Ok(self.add(Op::Product(product), self.lens[input] / fan_in * fan_out))
    }

    pub fn linear(
        &mut self,
        input: Id,
        matrix: &View,
        bias: Option<&View>,
    ) -> Result<Id, Obstacle> {
        let sums = self.product(input, matrix)?;
        let Some(bias) = bias else { return Ok(sums) };
        let columns = self.lens[bias.node];
        let dims = [self.lens[sums] / columns, columns];
        let both = [&View::new(sums, &dims), &View::new(bias.node, &[columns])];
        Ok(self.combine(Arithmetic::Add, both, &dims))
    }

    /// From `[images, channels, …]` to `out`, as a product of each patch with the filters.
    pub fn convolve(
        &mut self,
        [image, filters]: [&View; 2],
        bias: Option<&View>,
        slides: &[Slide],
        out: &[usize],
    ) -> Result<Id, Obstacle> {
        let (count, channels) = (filters.dims[0], filters.dims[1]);
        let groups = image.dims[1] / channels;
        let places: usize = out[2..].iter().product();

        if out[0] * groups * places * (self.lens[filters.node] / count).max(count) > LARGEST_TENSOR
        {
            return Err(format!(
                "has a convolution whose patches hold over {LARGEST_TENSOR} numbers"
            ));
        }

        // Each dimension is padded first, and then has an axis for the places and one for the taps.
        let mut axes = image.axes();
        for (axis, slide) in axes[2..].iter_mut().zip(slides) {
            let padding = vec![None; slide.padding];
            *axis = [&padding[..], axis, &padding].concat();
        }
        let dims: Vec<usize> = axes.iter().map(Vec::len).collect();
        let padded = View::new(self.pick(image, &axes), &dims);
        let spaced = |dim: usize, count: usize, step: usize| {
            padded.axis(dim, (0..count).map(|at| at * step))
        };
        let mut axes: Vec<Axis> = vec![padded.whole_axis(0), spaced(1, groups, channels)];
        axes.extend(
            (2..)
                .zip(slides)
                .map(|(dim, slide)| spaced(dim, out[dim], slide.stride)),
        );
        axes.push(spaced(1, channels, 1));
        let taps = |(dim, slide): (usize, &Slide)| spaced(dim, filters.dims[dim], slide.dilation);
        axes.extend((2..).zip(slides).map(taps));
        let patches = self.pick(&padded, &axes);

        let taps = self.lens[filters.node] / count;
        let matrix = self.permute(&View::new(filters.node, &[count, taps]), &[1, 0]);
        let sums = self.linear(patches, &View::new(matrix, &[taps, count]), bias)?;

        // Every group's patches have met all the filters, of which only its own count.
        let sums = View::new(sums, &[out[0], groups, places, count]);
        let in_a_group = count / groups;
        let own = (0..count).map(|filter| Some(filter / in_a_group * places * count + filter));
        Ok(self.pick(
            &sums,
            &[sums.whole_axis(0), own.collect(), sums.whole_axis(2)],
        ))
    }

    /// The places along `dim` that `indices` name, as an embedding does.
    pub fn select(&mut self, view: &View, dim: usize, indices: Id) -> Result<Id, Obstacle> {
        let (size, count) = (view.dims[dim], self.lens[indices]);
        if let Op::Constant(places) = &self.ops[indices]
            && places
                .iter()
                .all(|place| (0.0..size as f32).contains(place))
        {
            let mut axes = view.axes();
            axes[dim] = view.axis(dim, places.iter().map(|&place| place as usize));
            return Ok(self.pick(view, &axes));
        }
        if dim > 0 || !self.is_weights(view.node) || size * count > MOST_COMPARISONS {
            return Err("looks up computed indices (`Select`) in other than a small table".into());
        }
        let numbers = self.constant((0..size).map(|row| row as f32).collect());
        let both = [
            &View::new(indices, &[count, 1]),
            &View::new(numbers, &[size]),
        ];
        let dims = [count, size];
        let one_hot = View::new(self.compare(Comparison::Equal, both, &dims), &dims);
        // An index that is out of range gives 0 / 0, and so a fault.
        let found = View::new(self.reduce(Reduction::Sum, &one_hot, 1), &[count, 1]);
        let one_hot = self.combine(Arithmetic::Divide, [&one_hot, &found], &dims);
        self.product(
            one_hot,
            &View::new(view.node, &[size, self.lens[view.node] / size]),
        )
    }
}
