//! From a graph to a program: a slot for each node's results, and a place for each tensor.

use std::collections::HashMap;
use std::sync::Arc;

use super::Obstacle;
use super::graph::{Element, Graph, Id, Normalisation, Op, Product};
use crate::kernels::blocks::LANES;
use crate::kernels::function::Function;
use crate::program::dense::Dense;
use crate::program::elementwise::{Arithmetic, Choose, Map, Zip};
use crate::program::normalise::Normalise;
use crate::program::operation::Slot;
use crate::program::rearrange::{Rearrange, Source};
use crate::program::reduce::Reduce;
use crate::program::sparse::{Route, Routes, Sparse};
use crate::program::steps::{AnyOperation, DenseLayers, Program, Step};
use crate::structure::shape::TensorInfo;
use crate::vectors::layout::Placer;
use crate::vectors::place::{Form, Place};
use crate::{Activation, MAX_OUTPUTS};

/// Of one position's results. Each thread holds those of some dozens of positions.
const MOST_NUMBERS: usize = 1 << 20;

pub fn lower(graph: &Graph, logits: Id, tensors: &[TensorInfo]) -> Result<Program, Obstacle> {
    let mut lowering = Lowering {
        graph,
        uses: graph.uses(logits),
        placer: Placer::new(tensors),
        steps: Vec::new(),
        blocks: 0,
        results: HashMap::new(),
        copies: HashMap::new(),
        layers: HashMap::new(),
        relu_biases: Vec::new(),
    };
    let mut is_risky = false;
    for node in 0..=logits {
        if lowering.uses[node] > 0 {
            lowering.compute(node)?;
            is_risky |= can_give_nan(&graph.ops[node]);
        }
    }
    let dense_layers = dense_layers(graph, logits, tensors);
    let logits = lowering.slot(logits, graph.lens[logits])?;
    Ok(Program {
        steps: lowering.steps,
        logits,
        blocks: lowering.blocks,
        layout: Arc::new(lowering.placer.finish()),
        relu_biases: lowering.relu_biases,
        can_give_nan: is_risky,
        dense_layers,
    })
}

fn can_give_nan(op: &Op) -> bool {
    match op {
        Op::Map(function, _) => function.can_give_nan(),
        Op::Zip(arithmetic, ..) => *arithmetic == Arithmetic::Divide,
        Op::Constant(numbers) => !numbers.iter().all(|number| number.is_finite()),
        _ => false,
    }
}

fn dense_layers(graph: &Graph, logits: Id, tensors: &[TensorInfo]) -> Option<DenseLayers> {
    let tensor = |node: Id| match graph.ops[node] {
        Op::Tensor(number) if tensors[number].is_trained => Some(number),
        _ => None,
    };
    let (mut hidden, mut layers, mut activations) = (Vec::new(), Vec::new(), Vec::new());
    let mut node = logits;
    loop {
        let Op::Product(
            layer @ Product {
                is_transposed: false,
                ..
            },
        ) = graph.ops[node]
        else {
            return None;
        };
        let numbers = [tensor(layer.weights)?, tensor(layer.bias?)?];
        if tensors[numbers[0]].dims != [graph.lens[layer.input], graph.lens[node]]
            || tensors[numbers[1]].dims.len() != 1
        {
            return None;
        }
        layers.insert(0, numbers);
        let (activation, sums) = match graph.ops[layer.input] {
            Op::Inputs => break,
            Op::Map(Function::Sigmoid, sums) => (Activation::Sigmoid, sums),
            Op::Map(Function::Relu, sums) => (Activation::Relu, sums),
            Op::Map(Function::Tanh, sums) => (Activation::Tanh, sums),
            _ => return None,
        };
        activations.push(activation);
        hidden.insert(0, graph.lens[sums]);
        node = sums;
    }
    let activation = activations.first().copied().unwrap_or(Activation::Sigmoid);
    let mut used = layers.concat();
    used.sort_unstable();
    let is_plain =
        used.into_iter().eq(0..tensors.len()) && activations.iter().all(|it| *it == activation);
    is_plain.then_some(DenseLayers {
        hidden,
        activation,
        tensors: layers,
    })
}

struct Lowering<'a> {
    graph: &'a Graph,
    uses: Vec<usize>,
    placer: Placer<'a>,
    steps: Vec<Step>,
    blocks: usize,
    /// The step that computes a node. Other nodes are copied together only when some step needs
    /// them.
    results: HashMap<Id, usize>,
    /// By node and length of row.
    copies: HashMap<(Id, usize), Slot>,
    /// The steps that could still take an activation, with their biases.
    layers: HashMap<usize, Place>,
    relu_biases: Vec<Place>,
}

impl Lowering<'_> {
    fn compute(&mut self, node: Id) -> Result<(), Obstacle> {
        let len = self.graph.lens[node];
        match self.graph.ops[node] {
            Op::Inputs | Op::Tensor(_) | Op::Constant(_) | Op::Gather(_) => return Ok(()),
            Op::Map(function, input) => {
                if self.activate(function, input) {
                    self.results.insert(node, self.results[&input]);
                    return Ok(());
                }
                let [input] = self.alike([input])?;
                let is_learnt = input.is_learnt && !function.is_flat();
                self.push(Map { function, input }, len, input.columns, is_learnt)?
            }
            Op::Zip(arithmetic, left, right) => {
                let [left, right] = self.alike([left, right])?;
                let is_learnt = left.is_learnt || right.is_learnt;
                self.push(
                    Zip {
                        arithmetic,
                        left,
                        right,
                    },
                    len,
                    left.columns,
                    is_learnt,
                )?
            }
            Op::Choose { mask, yes, no } => {
                let [mask, yes, no] = self.alike([mask, yes, no])?;
                let is_learnt = yes.is_learnt || no.is_learnt;
                self.push(Choose { mask, yes, no }, len, mask.columns, is_learnt)?
            }
            Op::Reduce {
                reduction,
                input,
                columns,
            } => {
                let input = self.slot(input, columns)?;
                self.push(Reduce { reduction, input }, len, 1, input.is_learnt)?
            }
            Op::Product(product) => self.product(product, len)?,
            Op::Normalisation(normalisation) => self.normalisation(normalisation, len)?,
        };
        self.results.insert(node, self.steps.len() - 1);
        Ok(())
    }

    /// Adds a step with `len` results, in rows of `columns`.
    fn push(
        &mut self,
        operation: impl Into<AnyOperation>,
        len: usize,
        columns: usize,
        is_learnt: bool,
    ) -> Result<Slot, Obstacle> {
        let out = Slot {
            first: self.blocks,
            rows: len / columns,
            columns,
            width: columns.div_ceil(LANES),
            is_learnt,
        };
        self.blocks += out.blocks();
        if self.blocks * LANES > MOST_NUMBERS {
            return Err(format!(
                "works out over {MOST_NUMBERS} numbers for each position"
            ));
        }
        self.steps.push(Step {
            operation: operation.into(),
            out,
            activation: None,
        });
        Ok(out)
    }

    /// Has the step that computes `sums` apply the function too, if it can.
    fn activate(&mut self, function: Function, sums: Id) -> bool {
        let step = self.results.get(&sums).copied();
        let Some(step) = step.filter(|_| self.uses[sums] == 1 && function.can_work_in_place())
        else {
            return false;
        };
        let Some(bias) = self.layers.remove(&step) else {
            return false;
        };
        self.steps[step].activation = Some(function);
        if function == Function::Relu && bias.is_trained {
            self.relu_biases.push(bias);
        }
        true
    }

    fn product(&mut self, product: Product, len: usize) -> Result<Slot, Obstacle> {
        let Product {
            input,
            fan_in,
            fan_out,
            ..
        } = product;
        let by_input = Form::new(fan_in, fan_out, product.is_transposed);
        let by_output = Form::new(fan_out, fan_in, !product.is_transposed);
        let is_sparse = fan_in > 1 && self.is_of_inputs(input);
        let is_narrow = fan_out <= if is_sparse { 1 } else { MAX_OUTPUTS };
        let wanted = if is_narrow { by_output } else { by_input };
        let weights = self.place(product.weights, wanted, is_sparse);
        if weights.form != by_input && weights.form != by_output {
            return Err(self.in_two_shapes(product.weights));
        }
        let bias = self.row(product.bias, fan_out, 0.0)?;
        let is_learnt = weights.is_trained || bias.is_trained;

        let out = if is_sparse && weights.form == wanted {
            let is_plain = self.graph.ops[input] == Op::Inputs && len == fan_out;
            let stride = fan_out.next_multiple_of(LANES);
            let routes =
                (!is_plain).then(|| self.routes(input, |at| (at % fan_in, at / fan_in * stride)));
            let sparse = Sparse {
                weights,
                bias,
                routes,
            };
            self.push(AnyOperation::Sparse(sparse), len, fan_out, is_learnt)?
        } else {
            let dense = Dense {
                input: self.slot(input, fan_in)?,
                weights,
                is_by_output: weights.form == by_output,
                bias,
                follows_relu: matches!(self.graph.ops[input], Op::Map(Function::Relu, _)),
            };
            let is_learnt = is_learnt || dense.input.is_learnt;
            self.push(AnyOperation::Dense(dense), len, fan_out, is_learnt)?
        };
        self.layers.insert(self.steps.len() - 1, bias);
        Ok(out)
    }

    fn normalisation(&mut self, of: Normalisation, len: usize) -> Result<Slot, Obstacle> {
        let normalise = Normalise {
            input: self.slot(of.input, of.columns)?,
            is_centred: of.is_centred,
            epsilon: of.epsilon,
            gain: self.row(of.gain, of.columns, 1.0)?,
            shift: self.row(of.shift, of.columns, 0.0)?,
        };
        let Normalise {
            input, gain, shift, ..
        } = normalise;
        self.layers.insert(self.steps.len(), shift);
        let is_learnt = input.is_learnt || gain.is_trained || shift.is_trained;
        self.push(normalise, len, of.columns, is_learnt)
    }

    /// Slots of one shape for some nodes of one length: the shape that one of them has already.
    fn alike<const N: usize>(&mut self, nodes: [Id; N]) -> Result<[Slot; N], Obstacle> {
        let step = nodes.iter().find_map(|node| self.results.get(node));
        let columns = step.map_or(self.graph.lens[nodes[0]], |&step| {
            self.steps[step].out.columns
        });
        let slots = nodes.iter().map(|&node| self.slot(node, columns));
        let slots = slots.collect::<Result<Vec<Slot>, Obstacle>>()?;
        Ok(std::array::from_fn(|at| slots[at]))
    }

    /// A slot with a node's numbers in rows of `columns`.
    fn slot(&mut self, node: Id, columns: usize) -> Result<Slot, Obstacle> {
        let computed = self.results.get(&node).map(|&step| self.steps[step].out);
        let known = computed.filter(|slot| slot.columns == columns);
        if let Some(slot) = known.or(self.copies.get(&(node, columns)).copied()) {
            return Ok(slot);
        }
        let (len, stride) = (self.graph.lens[node], columns.next_multiple_of(LANES));
        let offset = |at: usize| at / columns * stride + at % columns;
        let slot = if self.is_of_inputs(node) {
            // Each input's value times a weight of one.
            let sparse = Sparse {
                weights: self.row(None, 1, 1.0)?,
                bias: self.row(None, columns, 0.0)?,
                routes: Some(self.routes(node, |at| (0, offset(at)))),
            };
            self.push(AnyOperation::Sparse(sparse), len, columns, false)?
        } else {
            let (mut rearrange, mut sources) = (Rearrange::default(), HashMap::new());
            for (at, element) in self.graph.elements(node).into_iter().enumerate() {
                if self.graph.value(element) == Some(0.0) {
                    continue;
                }
                let source = match sources.get(&element.node()) {
                    Some(&source) => source,
                    None => self.source(element.node())?,
                };
                sources.insert(element.node(), source);
                rearrange.push(source, source.offset(element.index()), offset(at));
            }
            let is_learnt = rearrange.is_learnt();
            self.push(rearrange, len, columns, is_learnt)?
        };
        self.copies.insert((node, columns), slot);
        Ok(slot)
    }

    /// Where the numbers of a node that is no gather can be copied from.
    fn source(&mut self, node: Id) -> Result<Source, Obstacle> {
        let form = match self.graph.ops[node] {
            Op::Tensor(number) => self.placer.usual_form(number),
            Op::Constant(_) => Form::one_row(self.graph.lens[node]),
            _ => return self.alike([node]).map(|[slot]| Source::Results(slot)),
        };
        Ok(Source::Weights(self.place(node, form, false)))
    }

    /// Whether its numbers are all inputs or zeros.
    fn is_of_inputs(&self, node: Id) -> bool {
        let is_sparse = |&element: &Element| {
            self.graph.ops[element.node()] == Op::Inputs || self.graph.value(element) == Some(0.0)
        };
        match &self.graph.ops[node] {
            Op::Gather(elements) => elements.iter().all(is_sparse),
            op => *op == Op::Inputs,
        }
    }

    /// For such a node. `route` gives the row of weights for each of its numbers, and where in the
    /// results that goes.
    fn routes(&self, node: Id, route: impl Fn(usize) -> (usize, usize)) -> Routes {
        let (mut routes, mut inputs) = (Vec::new(), 0);
        for (at, element) in self.graph.elements(node).into_iter().enumerate() {
            if self.graph.ops[element.node()] == Op::Inputs {
                let (row, to) = route(at);
                let [input, row, to] = [element.index(), row, to].map(|number| number as u32);
                routes.push(Route { input, row, to });
                inputs = self.graph.lens[element.node()];
            }
        }
        Routes::new(routes, inputs)
    }

    fn place(&mut self, node: Id, form: Form, is_sparse: bool) -> Place {
        match &self.graph.ops[node] {
            Op::Tensor(number) => self.placer.tensor(*number, form, is_sparse),
            Op::Constant(numbers) => self.placer.constant(numbers.clone(), form),
            _ => unreachable!("only weights have a place"),
        }
    }

    /// A place of one row, such as a bias. Without a node, it is filled with `otherwise`.
    fn row(&mut self, node: Option<Id>, columns: usize, otherwise: f32) -> Result<Place, Obstacle> {
        let form = Form::one_row(columns);
        let Some(node) = node else {
            return Ok(self.placer.constant(vec![otherwise; columns], form));
        };
        let place = self.place(node, form, false);
        if place.form == form {
            Ok(place)
        } else {
            Err(self.in_two_shapes(node))
        }
    }

    fn in_two_shapes(&self, node: Id) -> Obstacle {
        let Op::Tensor(number) = self.graph.ops[node] else {
            unreachable!("a constant is placed afresh for each use")
        };
        format!("uses `{}` in two shapes", self.placer.tensors[number].name)
    }
}
