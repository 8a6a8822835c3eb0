//! A model whose layers are drawn at random from all that the kernels are said to cover.

use burn::module::{Module, Param};
use burn::tensor::activation::*;
use burn::tensor::backend::Backend;
use burn::tensor::module::{conv1d, conv2d, embedding, linear};
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Distribution, Tensor, s};
use serde::{Deserialize, Serialize};
use tdlab_core::Stream;

use crate::autodiff::transfer::typed;
use crate::{Model, Shape};

pub const LAYERS: usize = 24;
pub const ACTIVATIONS: usize = 24;

/// Each stage is a layer, an activation, and a dense layer that leads to the next stage's width.
#[derive(Default, Serialize, Deserialize)]
pub struct RandomModule {
    pub layers: Vec<usize>,
    pub activations: Vec<usize>,
    pub seed: u64,
}

#[derive(Module, Debug)]
pub struct Tensors<B: Backend> {
    all: Vec<Param<Tensor<B, 1>>>,
}

/// Hands out a module's tensors in turn, and makes each that it does not yet have.
struct Supply<B: Backend> {
    all: Vec<Param<Tensor<B, 1>>>,
    taken: usize,
    stream: Stream,
}

impl<B: Backend> Supply<B> {
    fn take<const D: usize>(&mut self, dims: [usize; D]) -> Tensor<B, D> {
        let (len, is_frozen) = (dims.iter().product::<usize>(), self.stream.below(6) == 0);
        if self.taken == self.all.len() {
            let bound = 1.5 / (dims[0] as f64).sqrt().max(2.0);
            let drawn = Tensor::random(
                [len],
                Distribution::Uniform(-bound, bound),
                &Default::default(),
            );
            self.all.push(Param::from_tensor(drawn));
            if is_frozen && self.taken > 1 {
                self.all[self.taken] = self.all[self.taken].clone().no_grad();
            }
        }
        self.taken += 1;
        self.all[self.taken - 1].val().reshape(dims)
    }

    fn dense<const D: usize>(&mut self, x: Tensor<B, D>, width: usize) -> Tensor<B, D> {
        let weights = self.take([x.dims()[D - 1], width]);
        let bias = (self.stream.below(4) > 0).then(|| self.take([width]));
        linear(x, weights, bias)
    }

    fn layer_norm<const D: usize>(&mut self, x: Tensor<B, D>) -> Tensor<B, D> {
        let width = x.dims()[D - 1];
        let [gain, shift] = [(); 2].map(|()| self.take([width]).into_primitive().tensor());
        typed(B::layer_norm(
            x.into_primitive().tensor(),
            gain,
            Some(shift),
            1e-2,
        ))
    }

    /// Every width is 10 times something.
    fn layer(&mut self, kind: usize, x: Tensor<B, 2>) -> Tensor<B, 2> {
        let ([n, width], device) = (x.dims(), x.device());
        let rows = x.clone().reshape([n, 10, width / 10]);
        let new = [1, 3, 5, 16, 37, 80][self.stream.below(6)];
        let [stride, dilation, groups] = [(); 3].map(|()| 1 + self.stream.below(2));
        let padding = self.stream.below(3);
        match kind {
            0 => self.dense(x, new),
            1 => x.matmul(self.take([width, new])) + self.take([1, new]),
            2 => self.dense(x.clone(), new) * sigmoid(self.dense(x, new)),
            3 => self.layer_norm(x),
            4 => x.clone() / (x.square().mean_dim(1) + 1e-2).sqrt() * self.take([1, width]),
            5 => {
                let tied = self.take([width, new]);
                x.clone() + x.matmul(tied.clone()).tanh().matmul(tied.transpose())
            }
            6 => {
                let tied = self.take([width, new]);
                x.clone().matmul(tied.clone()) - x.flip([1]).matmul(tied)
            }
            7 => softmax(self.dense(x, new + 1), 1),
            8 => log_softmax(self.dense(rows, new), 1).flatten(1, 2),
            9 => {
                let y = self.dense(rows, new);
                let parts = vec![y.clone().max_dim(1), y.clone().min_dim(1), y.mean_dim(1)];
                Tensor::cat(parts, 2).flatten(1, 2)
            }
            10 => {
                let (front, back) = (x.clone().narrow(1, 1, 7), x.slice(s![.., 2..;-3]));
                Tensor::cat(vec![self.dense(front.clone(), new), back, front], 1)
            }
            11 => {
                let (filters, bias) = (self.take([2 * new, 2 / groups, 3]), self.take([2 * new]));
                let options = ConvOptions::new([stride], [padding], [dilation], groups);
                conv1d(x.reshape([n, 2, width / 2]), filters, Some(bias), options).flatten(1, 2)
            }
            12 => {
                let filters = self.take([2 * new.min(9), 2 / groups, 3, 2]);
                let options = ConvOptions::new([stride, 1], [padding, 1], [dilation, 1], groups);
                conv2d(x.reshape([n, 2, 5, width / 10]), filters, None, options).flatten(1, 3)
            }
            13 => {
                let y = self.dense(rows.swap_dims(1, 2), new + 2);
                self.layer_norm(y).flatten(1, 2)
            }
            14 => {
                (x * self.take([1, width]).exp() - self.take([1, 1]))
                    / (self.take([1, width]).abs() + 1.0)
            }
            15 => embedding(
                self.take([width / 10, new]),
                rows.argmax(2).reshape([n, 10]),
            )
            .flatten(1, 2),
            16 => {
                let places = Tensor::arange(0..10, &device).unsqueeze() + 2;
                (rows + embedding(self.take([12, width / 10]), places)).flatten(1, 2)
            }
            17 => {
                let padded = rows
                    .clone()
                    .pad((1, 2, 0, 1), 0.25 * padding as f32)
                    .flatten(1, 2);
                Tensor::cat(
                    vec![padded, rows.sum_dim(1).repeat_dim(1, 2).flatten(1, 2)],
                    1,
                )
            }
            18 => {
                let numbers: Vec<f32> = (0..width * new)
                    .map(|at| (at % 7) as f32 / 20.0 - 0.15)
                    .collect();
                x.matmul(Tensor::<B, 1>::from_floats(&numbers[..], &device).reshape([width, new]))
            }
            19 => self.dense(x.clone(), new).max_pair(self.dense(x, new)),
            20 => x.clone() * self.dense(x.clone(), 1) + x.sum_dim(1) / 20,
            21 => prelu(self.dense(x, new), self.take([new])),
            22 => glu(self.dense(x, 2 * new), 1),
            23 => self
                .dense(rows.permute([1, 0, 2]), new)
                .permute([1, 2, 0])
                .flatten(1, 2),
            // The kernels do not cover these.
            100 => self.dense(x, 4).cumsum(1),
            101 => self.dense(x.clone(), 4).detach() * self.dense(x, 4),
            102 => x.matmul(self.take([width, 4]).abs()),
            105 => {
                let y = self.dense(x, 4).repeat_dim(0, 2);
                y.clone().narrow(0, 0, n) * y.narrow(0, n, n).exp()
            }
            106 => {
                let y = self.dense(x, 8) + self.take([8]).unsqueeze();
                y.clone() + (y.clone().clamp(-6.0, 6.0) - y).detach()
            }
            104 => self.dense(x, 4).repeat_dim(1, 3),
            _ => {
                let y = self.dense(x, 4);
                assert_eq!(y.to_data().shape[0], n);
                y
            }
        }
    }
}

fn activate<B: Backend>(kind: usize, x: Tensor<B, 2>) -> Tensor<B, 2> {
    match kind {
        0 => x,
        1 => sigmoid(x),
        2 => tanh(x),
        3 => relu(x),
        4 => leaky_relu(x, 0.1),
        5 => gelu(x),
        6 => silu(x),
        7 => elu(x, 0.7),
        8 => selu(x),
        9 => softplus(x, 2.0),
        10 => mish(x),
        11 => gelu_approximate(x),
        12 => hard_swish(x),
        13 => log_sigmoid(x),
        14 => softsign(x),
        15 => x.clamp(-0.3, 0.4),
        16 => x.clamp_min(0.0).square(),
        17 => x.clone().sin() + x.cos(),
        18 => (x.abs() + 0.5).powf_scalar(1.5).recip(),
        19 => (x.square() + 0.1).sqrt().log1p().erf(),
        20 => soft_shrink(x, 0.1),
        21 => {
            x.clone()
                * x.clone()
                    .greater_elem(0.2)
                    .bool_or(x.lower_elem(-0.1))
                    .bool_not()
                    .float()
        }
        24 => relu(x).sqrt(),
        22 => crate::Activation::Sigmoid.apply(x),
        _ => crate::Activation::Tanh.apply(x),
    }
}

impl RandomModule {
    /// Gives the logits, and all the tensors.
    fn run<B: Backend>(
        &self,
        all: Vec<Param<Tensor<B, 1>>>,
        mut x: Tensor<B, 2>,
    ) -> (Tensor<B, 2>, Tensors<B>) {
        let stream = Stream::from_seed(self.seed);
        let mut supply = Supply {
            all,
            taken: 0,
            stream,
        };
        for (stage, (&layer, &activation)) in self.layers.iter().zip(&self.activations).enumerate()
        {
            x = activate(activation, supply.layer(layer, x));
            let width = if stage + 1 == self.layers.len() {
                5
            } else {
                [20, 30, 80][supply.stream.below(3)]
            };
            x = supply.dense(x, width);
        }
        (x, Tensors { all: supply.all })
    }
}

impl Model for RandomModule {
    type Module<B: Backend> = Tensors<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Tensors<B> {
        self.run(Vec::new(), Tensor::zeros([1, shape.inputs], device))
            .1
    }

    fn forward<B: Backend>(&self, tensors: &Tensors<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        self.run(tensors.all.clone(), inputs).0
    }
}
