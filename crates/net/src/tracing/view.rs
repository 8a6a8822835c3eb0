//! A node seen as a tensor. Slicing, swapping and joining tensors only lists which numbers go
//! where.

use burn::tensor::Slice;

use super::graph::{Element, Graph, Id};

/// The node's numbers fill these dimensions, with the last going fastest.
#[derive(Clone)]
pub struct View {
    pub node: Id,
    pub dims: Vec<usize>,
}

/// For each place along one axis of a new tensor, how far it moves within the old one's numbers.
/// `None` is padding.
pub type Axis = Vec<Option<usize>>;

/// Where each number of a tensor with these axes comes from.
fn sources(axes: &[Axis]) -> Vec<Option<usize>> {
    let mut sources = vec![Some(0)];
    for axis in axes {
        let along = |start: Option<usize>| axis.iter().map(move |&step| Some(start? + step?));
        sources = sources.into_iter().flat_map(along).collect();
    }
    sources
}

impl View {
    pub fn new(node: Id, dims: &[usize]) -> Self {
        let dims = dims.to_vec();
        Self { node, dims }
    }

    /// An axis that visits these places along one of its own dimensions.
    pub fn axis(&self, dim: usize, places: impl Iterator<Item = usize>) -> Axis {
        let stride: usize = self.dims[dim + 1..].iter().product();
        places.map(|place| Some(place * stride)).collect()
    }

    pub fn whole_axis(&self, dim: usize) -> Axis {
        self.axis(dim, 0..self.dims[dim])
    }

    /// Those that change nothing.
    pub fn axes(&self) -> Vec<Axis> {
        (0..self.dims.len())
            .map(|dim| self.whole_axis(dim))
            .collect()
    }

    pub fn sliced_axes(&self, slices: &[Slice]) -> Vec<Axis> {
        let mut axes = self.axes();
        for (dim, slice) in slices.iter().enumerate() {
            let (range, step) = slice.to_range_and_step(self.dims[dim]);
            axes[dim] = match step {
                ..0 => self.axis(dim, range.rev().step_by(step.unsigned_abs())),
                _ => self.axis(dim, range.step_by(step.unsigned_abs())),
            };
        }
        axes
    }
}

impl Graph {
    pub fn pick(&mut self, view: &View, axes: &[Axis]) -> Id {
        let (elements, zero) = (self.elements(view.node), self.constant(vec![0.0]));
        let element =
            |source: Option<usize>| source.map_or(Element::new(zero, 0), |at| elements[at]);
        self.gather(sources(axes).into_iter().map(element).collect())
    }

    /// With its dimensions in this order.
    pub fn permute(&mut self, view: &View, order: &[usize]) -> Id {
        let long = order.iter().filter(|&&dim| view.dims[dim] > 1);
        if long.is_sorted() {
            return view.node;
        }
        let axes: Vec<Axis> = order.iter().map(|&dim| view.whole_axis(dim)).collect();
        self.pick(view, &axes)
    }

    /// Repeated along its dimensions of size 1, and along new ones before them, to fill `dims`.
    pub fn broadcast(&mut self, view: &View, dims: &[usize]) -> Id {
        if self.lens[view.node] == dims.iter().product::<usize>() {
            return view.node;
        }
        let new = dims.len() - view.dims.len();
        let axis = |(dim, &size): (usize, &usize)| match dim.checked_sub(new) {
            Some(own) if view.dims[own] == size => view.whole_axis(own),
            _ => vec![Some(0); size],
        };
        let axes: Vec<Axis> = dims.iter().enumerate().map(axis).collect();
        self.pick(view, &axes)
    }

    pub fn concatenate(&mut self, views: &[View], dim: usize) -> Id {
        let parts: Vec<_> = views.iter().map(|view| self.elements(view.node)).collect();
        let rounds: usize = views[0].dims[..dim].iter().product();
        let mut elements = Vec::new();
        for round in 0..rounds {
            for part in &parts {
                let len = part.len() / rounds;
                elements.extend(&part[round * len..][..len]);
            }
        }
        self.gather(elements)
    }

    /// With `values` in place of a slice.
    pub fn assign(&mut self, view: &View, slices: &[Slice], values: Id) -> Id {
        let mut elements = self.elements(view.node);
        let places = sources(&view.sliced_axes(slices)).into_iter().flatten();
        for (place, value) in places.zip(self.elements(values)) {
            elements[place] = value;
        }
        self.gather(elements)
    }
}
