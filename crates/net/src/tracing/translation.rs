//! From Burn's operations to a graph. The `match`es here are the list of what the kernels cover.
//!
//! Whole numbers and truth values are held as real numbers.

use std::collections::{HashMap, HashSet};

use burn::tensor::DType;
use burn_ir::{
    BaseOperationIr as Base, BinaryOpIr, BoolOperationIr as Bool, FloatOperationIr as Float,
    IntOperationIr as Int, ModuleOperationIr as Module, NumericOperationIr as Numeric, OperationIr,
    ReduceDimOpIr, ReduceOpIr, ScalarOpIr, TensorId, TensorIr,
};

use super::Obstacle;
use super::graph::{Graph, Id, Op};
use super::layers::{LARGEST_TENSOR, Slide};
use super::tracer::Trace;
use super::view::View;
use crate::kernels::function::{Comparison, Function};
use crate::program::elementwise::Arithmetic;
use crate::program::reduce::Reduction;

/// `None` for an operation that is not covered.
type Translated = Result<Option<Id>, Obstacle>;

/// Gives the graph, and its node of the logits.
pub fn translate(trace: &Trace) -> Result<(Graph, Id), Obstacle> {
    let mut translator = Translator::default();
    for (number, tensor) in trace.given.iter().enumerate() {
        let is_last = number + 1 == trace.given.len();
        let op = if is_last {
            Op::Inputs
        } else {
            Op::Tensor(number)
        };
        let node = translator.graph.add(op, tensor.shape.num_elements());
        translator.nodes.insert(tensor.id, node);
    }
    let logits = trace.logits.as_ref().expect("`forward` has been traced");
    for operation in needed(trace, logits) {
        check_sizes(operation)?;
        let out = operation.outputs().next().expect("only results are needed");
        let is_exact = !matches!(out.dtype, DType::F16 | DType::BF16 | DType::QFloat(_));
        let node = translator
            .translate(operation, out, trace)?
            .filter(|_| is_exact);
        let node =
            node.ok_or_else(|| format!("uses `{}`, which the kernels lack", name_of(operation)))?;
        translator.nodes.insert(out.id, node);
    }
    let logits = translator.node(logits);
    Ok((translator.graph, logits))
}

/// In order. This leaves out the drawing of the first weights.
fn needed<'a>(trace: &'a Trace, logits: &TensorIr) -> Vec<&'a OperationIr> {
    let given: HashSet<TensorId> = trace.given.iter().map(|tensor| tensor.id).collect();
    let mut wanted = HashSet::from([logits.id]);
    let mut needed = Vec::new();
    for operation in trace.operations.iter().rev() {
        let is_wanted = |out: &TensorIr| wanted.contains(&out.id) && !given.contains(&out.id);
        if operation.outputs().any(is_wanted) {
            wanted.extend(operation.inputs().map(|input| input.id));
            needed.push(operation);
        }
    }
    needed.reverse();
    needed
}

fn check_sizes(operation: &OperationIr) -> Result<(), Obstacle> {
    let takes_any_size = matches!(
        operation,
        OperationIr::BaseFloat(Base::Reshape(_))
            | OperationIr::Float(_, Float::Matmul(_))
            | OperationIr::Module(Module::Linear(_))
    );
    for size in operation.nodes().iter().map(|it| it.shape.num_elements()) {
        if size == 0 || size > LARGEST_TENSOR && !takes_any_size {
            return Err(format!(
                "gives `{}` a tensor of {size} numbers",
                name_of(operation)
            ));
        }
    }
    Ok(())
}

/// Burn tells it only in such text as `NumericFloat(F32, CumSum(DimOpIr { …`.
fn name_of(operation: &OperationIr) -> String {
    let text = format!("{operation:?}");
    let head = text.split(" {").next().unwrap_or_default();
    head.rsplit(['(', ' ']).nth(1).unwrap_or(head).into()
}

#[derive(Default)]
struct Translator {
    graph: Graph,
    nodes: HashMap<TensorId, Id>,
}

impl Translator {
    fn translate(&mut self, operation: &OperationIr, out: &TensorIr, trace: &Trace) -> Translated {
        Ok(match operation {
            OperationIr::Init(_) => {
                let data = trace.data[&out.id].clone().convert::<f32>();
                data.into_vec()
                    .ok()
                    .map(|numbers| self.graph.constant(numbers))
            }
            OperationIr::BaseFloat(base)
            | OperationIr::BaseInt(base)
            | OperationIr::BaseBool(base) => {
                return self.base(base, out);
            }
            // These round to whole numbers.
            OperationIr::NumericInt(
                _,
                Numeric::Div(_) | Numeric::DivScalar(_) | Numeric::Mean(_) | Numeric::MeanDim(_),
            ) => None,
            OperationIr::NumericFloat(_, numeric) | OperationIr::NumericInt(_, numeric) => {
                self.numeric(numeric, out)
            }
            OperationIr::Float(_, float) => return self.float(float),
            OperationIr::Module(module) => return self.module(module, out),
            OperationIr::Int(Int::IntoFloat(cast))
            | OperationIr::Bool(Bool::IntoFloat(cast) | Bool::IntoInt(cast)) => {
                Some(self.node(&cast.input))
            }
            OperationIr::Bool(Bool::Not(it)) => {
                Some(self.map(Function::affine(-1.0, 1.0), &it.input))
            }
            OperationIr::Bool(Bool::And(it)) => Some(self.zip(Arithmetic::Multiply, it)),
            OperationIr::Bool(Bool::Or(it)) => {
                let sum = self.zip(Arithmetic::Add, it);
                Some(
                    self.graph
                        .map(Function::Compare(Comparison::Above, 0.0), sum),
                )
            }
            _ => None,
        })
    }

    fn base(&mut self, operation: &Base, out: &TensorIr) -> Translated {
        Ok(Some(match operation {
            Base::Reshape(it) => self.node(&it.input),
            Base::Cast(it) => self.node(&it.input),
            Base::Expand(it) => self.filling(&it.input, out),
            Base::Permute(it) => self.graph.permute(&self.view(&it.input), &it.axes),
            Base::SwapDims(it) => {
                let mut order: Vec<usize> = (0..out.shape.num_dims()).collect();
                order.swap(it.dim1, it.dim2);
                self.graph.permute(&self.view(&it.input), &order)
            }
            Base::Flip(it) => {
                let view = self.view(&it.input);
                let mut axes = view.axes();
                for &dim in &it.axes {
                    axes[dim].reverse();
                }
                self.graph.pick(&view, &axes)
            }
            Base::RepeatDim(it) => {
                let view = self.view(&it.tensor);
                self.graph.concatenate(&vec![view; it.times], it.dim)
            }
            Base::Slice(it) => {
                let view = self.view(&it.tensor);
                self.graph.pick(&view, &view.sliced_axes(&it.ranges))
            }
            Base::SliceAssign(it) => {
                self.graph
                    .assign(&self.view(&it.tensor), &it.ranges, self.node(&it.value))
            }
            Base::Cat(it) => {
                let views: Vec<View> = it.tensors.iter().map(|tensor| self.view(tensor)).collect();
                self.graph.concatenate(&views, it.dim)
            }
            Base::Select(it) => {
                self.graph
                    .select(&self.view(&it.tensor), it.dim, self.node(&it.indices))?
            }
            Base::MaskWhere(it) => {
                let [mask, yes, no] =
                    [&it.mask, &it.value, &it.tensor].map(|it| self.filling(it, out));
                self.graph.choose(mask, yes, no)
            }
            Base::MaskFill(it) => {
                let [mask, no] = [&it.mask, &it.tensor].map(|it| self.filling(it, out));
                let yes = self.filled(it.value.elem(), out);
                self.graph.choose(mask, yes, no)
            }
            Base::Equal(it) => self.compare(Comparison::Equal, it),
            Base::EqualElem(it) => self.compare_to_number(Comparison::Equal, it),
            Base::Empty(_) | Base::Zeros(_) => self.filled(0.0, out),
            Base::Ones(_) => self.filled(1.0, out),
            _ => return Ok(None),
        }))
    }

    fn numeric(&mut self, operation: &Numeric, out: &TensorIr) -> Option<Id> {
        let number = |it: &ScalarOpIr| it.rhs.elem::<f32>();
        Some(match operation {
            Numeric::Add(it) => self.zip(Arithmetic::Add, it),
            Numeric::Sub(it) => self.zip(Arithmetic::Subtract, it),
            Numeric::Mul(it) => self.zip(Arithmetic::Multiply, it),
            Numeric::Div(it) => self.zip(Arithmetic::Divide, it),
            Numeric::AddScalar(it) => self.map(Function::affine(1.0, number(it)), &it.lhs),
            Numeric::SubScalar(it) => self.map(Function::affine(1.0, -number(it)), &it.lhs),
            Numeric::MulScalar(it) => self.map(Function::affine(number(it), 0.0), &it.lhs),
            Numeric::DivScalar(it) => self.map(Function::Quotient(number(it)), &it.lhs),
            Numeric::PowiScalar(it) => self.graph.power(self.node(&it.lhs), number(it)),
            Numeric::Abs(it) => self.map(Function::Abs, &it.input),
            Numeric::Clamp(it) => {
                let (min, max) = (it.min.elem(), it.max.elem());
                self.map(Function::Clamp { min, max }, &it.tensor)
            }
            Numeric::Full(it) => self.filled(it.value.elem(), out),
            Numeric::Lower(it) => self.compare(Comparison::Below, it),
            Numeric::LowerEqual(it) => self.compare(Comparison::AtMost, it),
            Numeric::GreaterEqual(it) => self.compare(Comparison::AtLeast, it),
            Numeric::Greater(it) => self.compare(Comparison::Above, it),
            Numeric::LowerElem(it) => self.compare_to_number(Comparison::Below, it),
            Numeric::LowerEqualElem(it) => self.compare_to_number(Comparison::AtMost, it),
            Numeric::GreaterEqualElem(it) => self.compare_to_number(Comparison::AtLeast, it),
            Numeric::GreaterElem(it) => self.compare_to_number(Comparison::Above, it),
            Numeric::SumDim(it) => self.reduce(Reduction::Sum, it),
            Numeric::MeanDim(it) => self.reduce(Reduction::Mean, it),
            Numeric::MaxDim(it) => self.reduce(Reduction::Max, it),
            Numeric::MinDim(it) => self.graph.minimum(&self.view(&it.input), it.axis),
            Numeric::ArgMax(it) => self.graph.argmax(&self.view(&it.input), it.axis),
            Numeric::Sum(it) => self.reduce_all(Reduction::Sum, it),
            Numeric::Mean(it) => self.reduce_all(Reduction::Mean, it),
            _ => return None,
        })
    }

    fn float(&mut self, operation: &Float) -> Translated {
        Ok(Some(match operation {
            Float::Exp(it) => self.map(Function::Exp, &it.input),
            Float::Log(it) => self.map(Function::Log, &it.input),
            Float::Log1p(it) => {
                let sum = self.map(Function::affine(1.0, 1.0), &it.input);
                self.graph.map(Function::Log, sum)
            }
            Float::Erf(it) => self.map(Function::Erf, &it.input),
            Float::Sqrt(it) => self.map(Function::Sqrt, &it.input),
            Float::Recip(it) => self.map(Function::Recip, &it.input),
            Float::Sin(it) => self.map(Function::Sin, &it.input),
            Float::Cos(it) => self.map(Function::Cos, &it.input),
            Float::Tanh(it) => self.map(Function::Tanh, &it.input),
            Float::Trunc(it) => self.map(Function::Trunc, &it.input),
            Float::IntoInt(it) => self.map(Function::Trunc, &it.input),
            Float::PowfScalar(it) => self.graph.power(self.node(&it.lhs), it.rhs.elem()),
            Float::Matmul(it) => self
                .graph
                .product(self.node(&it.lhs), &self.view(&it.rhs))?,
            _ => return Ok(None),
        }))
    }

    fn module(&mut self, operation: &Module, out: &TensorIr) -> Translated {
        macro_rules! convolution {
            ($it:ident) => {{
                let (options, bias) = (&$it.options, $it.bias.as_ref().map(|it| self.view(it)));
                let slide = |dim: usize| Slide {
                    stride: options.stride[dim],
                    padding: options.padding[dim],
                    dilation: options.dilation[dim],
                };
                let slides: Vec<Slide> = (0..options.stride.len()).map(slide).collect();
                let both = [&self.view(&$it.x), &self.view(&$it.weight)];
                self.graph
                    .convolve(both, bias.as_ref(), &slides, &out.shape)
            }};
        }
        let node = match operation {
            Module::Linear(it) => {
                let bias = it.bias.as_ref().map(|bias| self.view(bias));
                self.graph
                    .linear(self.node(&it.x), &self.view(&it.weight), bias.as_ref())
            }
            Module::Conv1d(it) => convolution!(it),
            Module::Conv2d(it) => convolution!(it),
            _ => return Ok(None),
        };
        node.map(Some)
    }

    fn node(&self, tensor: &TensorIr) -> Id {
        self.nodes[&tensor.id]
    }

    fn view(&self, tensor: &TensorIr) -> View {
        View::new(self.node(tensor), &tensor.shape)
    }

    /// Repeated to fill the shape of `out`.
    fn filling(&mut self, tensor: &TensorIr, out: &TensorIr) -> Id {
        self.graph.broadcast(&self.view(tensor), &out.shape)
    }

    fn filled(&mut self, number: f32, out: &TensorIr) -> Id {
        self.graph.constant(vec![number; out.shape.num_elements()])
    }

    fn map(&mut self, function: Function, input: &TensorIr) -> Id {
        self.graph.map(function, self.node(input))
    }

    fn zip(&mut self, arithmetic: Arithmetic, it: &BinaryOpIr) -> Id {
        let both = [&self.view(&it.lhs), &self.view(&it.rhs)];
        self.graph.combine(arithmetic, both, &it.out.shape)
    }

    fn compare(&mut self, comparison: Comparison, it: &BinaryOpIr) -> Id {
        let both = [&self.view(&it.lhs), &self.view(&it.rhs)];
        self.graph.compare(comparison, both, &it.out.shape)
    }

    fn compare_to_number(&mut self, comparison: Comparison, it: &ScalarOpIr) -> Id {
        self.map(Function::Compare(comparison, it.rhs.elem()), &it.lhs)
    }

    fn reduce(&mut self, reduction: Reduction, it: &ReduceDimOpIr) -> Id {
        self.graph.reduce(reduction, &self.view(&it.input), it.axis)
    }

    fn reduce_all(&mut self, reduction: Reduction, it: &ReduceOpIr) -> Id {
        let flat = View::new(self.node(&it.input), &[it.input.shape.num_elements()]);
        self.graph.reduce(reduction, &flat, 0)
    }
}
