//! Copying numbers to new places: slices, concatenation, broadcasting and a convolution's patches.

use super::operation::{Context, Deltas, Operation, Slot, Stores};
use crate::kernels::blocks::{Block, LANES, floats, floats_mut};
use crate::vectors::place::Form;
use crate::{Place, Vector};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Results(Slot),
    Weights(Place),
}

impl Source {
    /// Where its number of this index lies, counting the padding.
    pub fn offset(self, index: usize) -> usize {
        match self {
            Self::Results(slot) => Form::new(slot.rows, slot.columns, false).offset(index),
            Self::Weights(place) => place.form.offset(index),
        }
    }
}

/// Numbers that lie `step` apart in their source, and side by side in the results.
#[derive(Clone, Copy)]
struct Run {
    from: usize,
    step: isize,
    to: usize,
    len: usize,
}

/// Results that nothing is copied to are zero.
#[derive(Default)]
pub struct Rearrange {
    parts: Vec<(Source, Vec<Run>)>,
}

impl Rearrange {
    /// Has it copy one more number. Both offsets count padding, and `to` rises from call to call.
    pub fn push(&mut self, source: Source, from: usize, to: usize) {
        let known = self.parts.iter().position(|(known, _)| *known == source);
        let part = known.unwrap_or_else(|| {
            self.parts.push((source, Vec::new()));
            self.parts.len() - 1
        });
        let runs = &mut self.parts[part].1;
        if let Some(run) = runs.last_mut()
            && run.to + run.len == to
        {
            if run.len == 1 {
                run.step = from as isize - run.from as isize;
            }
            if run.source(run.len) == from {
                run.len += 1;
                return;
            }
        }
        let (step, len) = (1, 1);
        runs.push(Run {
            from,
            step,
            to,
            len,
        });
    }

    pub fn is_learnt(&self) -> bool {
        self.parts.iter().any(|(source, _)| match source {
            Source::Results(slot) => slot.is_learnt,
            Source::Weights(place) => place.is_trained,
        })
    }
}

impl Run {
    #[inline(always)]
    fn source(self, at: usize) -> usize {
        self.from.wrapping_add_signed(self.step * at as isize)
    }

    #[inline(always)]
    fn copy(self, source: &[f32], out: &mut [f32]) {
        let out = &mut out[self.to..][..self.len];
        match self.step {
            0 => out.fill(source[self.from]),
            1 if self.len >= LANES => out.copy_from_slice(&source[self.from..][..self.len]),
            _ => {
                for (at, number) in out.iter_mut().enumerate() {
                    *number = source[self.source(at)];
                }
            }
        }
    }

    /// The way back: `source += factor · delta`.
    #[inline(always)]
    fn add_back(self, source: &mut [f32], factor: f32, delta: &[f32]) {
        let delta = &delta[self.to..][..self.len];
        if self.step == 0 {
            source[self.from] += factor * delta.iter().sum::<f32>();
        } else {
            for (at, delta) in delta.iter().enumerate() {
                source[self.source(at)] += factor * delta;
            }
        }
    }
}

impl Operation for Rearrange {
    fn forward(&self, context: Context, weights: Stores, out: &mut [Block]) {
        out.fill(Block::default());
        for (source, runs) in &self.parts {
            // Weights are the same for every position.
            let (blocks, stride) = match *source {
                Source::Results(slot) => (context.values.of(slot), slot.blocks()),
                Source::Weights(place) => (weights.of(place), 0),
            };
            for (position, out) in out.chunks_exact_mut(context.out.blocks()).enumerate() {
                for run in runs {
                    run.copy(floats(&blocks[position * stride..]), floats_mut(out));
                }
            }
        }
    }

    fn backward(&self, context: Context, _: Stores, delta: &mut [Block], mut deltas: Deltas) {
        for (source, runs) in &self.parts {
            if let Source::Results(slot) = *source
                && slot.is_learnt
            {
                let all_below = deltas.of(slot).chunks_exact_mut(slot.blocks());
                for (below, delta) in all_below.zip(delta.chunks_exact(context.out.blocks())) {
                    for run in runs {
                        run.add_back(floats_mut(below), 1.0, floats(delta));
                    }
                }
            }
        }
    }

    fn add_gradient(&self, context: Context, delta: &[Block], factor: f32, target: &mut Vector) {
        for (source, runs) in &self.parts {
            if let Source::Weights(place) = *source
                && place.is_trained
            {
                let weights = floats_mut(&mut target.blocks[place.blocks()]);
                for delta in delta.chunks_exact(context.out.blocks()) {
                    for run in runs {
                        run.add_back(weights, factor, floats(delta));
                    }
                }
            }
        }
    }
}
