//! A network on a device: its weights, and the pass through them.

use std::sync::Arc;

use fearless_simd::Level;
use tdlab_core::Result;
use tdlab_core::game::InputRows;

use crate::autodiff::BurnPass;
use crate::kernels::blocks::Block;
use crate::program::pass::KernelPass;
use crate::{Architecture, Device, Evaluator, Outputs, Pass, Vector, Weights, gpu};

pub struct Network {
    pub architecture: Arc<Architecture>,
    /// Its common factor is always 1, since the passes read the stored numbers.
    pub weights: Vector,
    pub pass: Box<dyn Pass>,
    /// The frozen weights.
    fixed: Arc<[Block]>,
}

impl Network {
    pub fn new(weights: &Weights, device: Device) -> Result<Self> {
        let pass: Box<dyn Pass> = match device {
            Device::Cpu => return Ok(Self::for_play(weights)),
            Device::Ndarray => Box::new(BurnPass::on_ndarray(weights)),
            Device::Wgpu => gpu::pass(weights)?,
        };
        Ok(Self::with_pass(weights, Level::new(), |_| pass))
    }

    /// On the processor, where all matches are played.
    pub fn for_play(weights: &Weights) -> Self {
        Self::on_processor(weights, Level::new())
    }

    /// The same with the instructions that every processor of this kind has, so that they all round
    /// alike.
    pub fn portable(weights: &Weights) -> Self {
        Self::on_processor(weights, Level::baseline())
    }

    /// With the kernels if the model can have them, and otherwise with Burn.
    pub(crate) fn on_processor(weights: &Weights, level: Level) -> Self {
        let architecture = &weights.architecture;
        let (head, part) = (architecture.shape.head, architecture.kind.part());
        Self::with_pass(weights, level, |fixed| match architecture.program() {
            Some(program) => Box::new(KernelPass::new(program.clone(), fixed, head, part, level)),
            None => Box::new(BurnPass::on_ndarray(weights)),
        })
    }

    fn with_pass(
        weights: &Weights,
        level: Level,
        pass: impl FnOnce(Arc<[Block]>) -> Box<dyn Pass>,
    ) -> Self {
        let Weights {
            architecture,
            values,
        } = weights;
        architecture.examine();
        let layout = &architecture.layout;
        let fixed: Arc<[Block]> = layout.fixed(values).into();
        Self {
            architecture: architecture.clone(),
            weights: Vector::new(layout, layout.trained(values), level),
            pass: pass(fixed.clone()),
            fixed,
        }
    }

    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(&self.weights, &mut *self.pass)
    }

    /// The outputs of these positions, by [`Pass::forward`].
    pub fn forward(&mut self, positions: &InputRows) -> Vec<Outputs> {
        let mut outputs = Vec::new();
        if positions.len() > 0 {
            self.pass
                .forward(&self.weights, positions.all(), &mut outputs);
        }
        outputs
    }

    /// The last hidden layer's activations at each of these positions. Only a trace shows which
    /// those are.
    pub fn features(&mut self, positions: &InputRows) -> Option<Vec<Vec<f32>>> {
        self.forward(positions);
        self.pass.features()
    }

    /// The trained ones among these numbers.
    pub fn to_vector(&self, weights: &Weights) -> Vector {
        let layout = &self.architecture.layout;
        let mut vector = Vector::new(layout, layout.trained(&weights.values), self.weights.level);
        vector.note_zero_rows();
        vector
    }

    /// The numbers of a vector whose common factor is 1.
    pub fn to_weights(&self, vector: &Vector) -> Weights {
        Weights::new(
            &self.architecture,
            self.architecture.layout.values(&vector.blocks, &self.fixed),
        )
    }

    pub fn own_weights(&self) -> Weights {
        self.to_weights(&self.weights)
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self {
            architecture: self.architecture.clone(),
            weights: self.weights.clone(),
            pass: self.pass.fork(),
            fixed: self.fixed.clone(),
        }
    }
}
