//! What a module computes for one position. Each node is a flat list of numbers.

use crate::kernels::function::Function;
use crate::program::elementwise::Arithmetic;
use crate::program::reduce::Reduction;

/// A node's number. A node comes after its operands.
pub type Id = usize;

/// One number of a node.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Element {
    node: u32,
    index: u32,
}

impl Element {
    pub fn new(node: Id, index: usize) -> Self {
        let (node, index) = (node as u32, index as u32);
        Self { node, index }
    }

    pub fn node(self) -> Id {
        self.node as Id
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum Op {
    Inputs,
    /// One of the module's, by its number.
    Tensor(usize),
    Constant(Vec<f32>),
    /// Numbers of other nodes, none of which is of this kind.
    Gather(Vec<Element>),
    Map(Function, Id),
    Zip(Arithmetic, Id, Id),
    Choose {
        mask: Id,
        yes: Id,
        no: Id,
    },
    /// Of each row of so many columns.
    Reduce {
        reduction: Reduction,
        input: Id,
        columns: usize,
    },
    Product(Product),
    Normalisation(Normalisation),
}

/// `input · weights + bias`, for each row of the input.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Product {
    pub input: Id,
    /// A tensor or a constant, read as a matrix of `fan_in` rows and `fan_out` columns.
    pub weights: Id,
    pub fan_in: usize,
    pub fan_out: usize,
    /// Whether its numbers go down that matrix's columns.
    pub is_transposed: bool,
    pub bias: Option<Id>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Normalisation {
    pub input: Id,
    pub columns: usize,
    pub is_centred: bool,
    pub epsilon: f32,
    pub gain: Option<Id>,
    pub shift: Option<Id>,
}

impl Op {
    pub fn operands(&self) -> Vec<Id> {
        match *self {
            Self::Inputs | Self::Tensor(_) | Self::Constant(_) => Vec::new(),
            Self::Gather(ref elements) => {
                let mut nodes: Vec<Id> = elements.iter().map(|element| element.node()).collect();
                nodes.sort_unstable();
                nodes.dedup();
                nodes
            }
            Self::Map(_, input) | Self::Reduce { input, .. } => vec![input],
            Self::Zip(_, left, right) => vec![left, right],
            Self::Choose { mask, yes, no } => vec![mask, yes, no],
            // Weights need no step of their own, so they are left out.
            Self::Product(Product { input, .. })
            | Self::Normalisation(Normalisation { input, .. }) => vec![input],
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub ops: Vec<Op>,
    /// How many numbers each node has.
    pub lens: Vec<usize>,
}

impl Graph {
    /// Equal nodes are one node.
    pub fn add(&mut self, op: Op, len: usize) -> Id {
        self.ops
            .iter()
            .position(|known| *known == op)
            .unwrap_or_else(|| {
                self.ops.push(op);
                self.lens.push(len);
                self.ops.len() - 1
            })
    }

    pub fn constant(&mut self, numbers: Vec<f32>) -> Id {
        let len = numbers.len();
        self.add(Op::Constant(numbers), len)
    }

    pub fn elements(&self, node: Id) -> Vec<Element> {
        match &self.ops[node] {
            Op::Gather(elements) => elements.clone(),
            _ => (0..self.lens[node])
                .map(|index| Element::new(node, index))
                .collect(),
        }
    }

    /// A node with these numbers.
    pub fn gather(&mut self, elements: Vec<Element>) -> Id {
        let len = elements.len();
        let constants = elements.iter().map(|&element| self.value(element));
        if let Some(node) = self.source(&elements, |at| at)
            && self.lens[node] == len
        {
            node
        } else if let Some(numbers) = constants.collect() {
            self.constant(numbers)
        } else {
            self.add(Op::Gather(elements), len)
        }
    }

    /// If it is a constant.
    pub fn value(&self, element: Element) -> Option<f32> {
        match &self.ops[element.node()] {
            Op::Constant(numbers) => Some(numbers[element.index()]),
            _ => None,
        }
    }

    /// The node whose number `index(at)` is at each place `at` of the list, if there is one.
    pub fn source(&self, elements: &[Element], index: impl Fn(usize) -> usize) -> Option<Id> {
        let node = elements.first()?.node();
        let is_from_it =
            |(at, &element): (usize, &Element)| element == Element::new(node, index(at));
        elements.iter().enumerate().all(is_from_it).then_some(node)
    }

    /// Whether its numbers are known before any position is.
    pub fn is_weights(&self, node: Id) -> bool {
        matches!(self.ops[node], Op::Tensor(_) | Op::Constant(_))
    }

    /// For each node, how many others read it on the way to `last`.
    pub fn uses(&self, last: Id) -> Vec<usize> {
        let mut uses = vec![0; self.ops.len()];
        uses[last] = 1;
        for node in (0..=last).rev() {
            if uses[node] > 0 {
                for operand in self.ops[node].operands() {
                    uses[operand] += 1;
                }
            }
        }
        uses
    }
}
