//! The latest steps of self-play, kept so that each can be learnt from several times.

use std::collections::VecDeque;
use std::sync::Arc;

use tdlab_core::game::{Input, InputRows, Side};
use tdlab_net::{MAX_OUTPUTS, Outputs};

use crate::LearnerConfig;
use crate::rule_api::valuer::EncodedPosition;

const STEPS_IN_A_PAGE: usize = 1024;
/// With more, a run's state would be too large to read back. Only a dense encoder comes near.
pub(crate) const MOST_INPUTS: usize = 1 << 27;
/// In a file, a step starts with its viewpoint, whether it is the last, its number of inputs, and
/// two sets of outputs.
const WORDS_BEFORE_INPUTS: usize = 3 + 2 * MAX_OUTPUTS;

/// All of a step but the inputs of its first position. The values are for `First`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct StepTarget {
    pub viewpoint: Side,
    /// As the network had it when the game was played, or the result.
    pub next_value: Outputs,
    pub correction: Outputs,
    pub is_last: bool,
}

#[derive(Clone, Default, Debug)]
pub struct Steps {
    pub positions: InputRows,
    pub targets: Vec<StepTarget>,
}

impl Steps {
    pub fn push(&mut self, inputs: &[Input], target: StepTarget) {
        self.positions.push(|out| out.extend_from_slice(inputs));
        self.targets.push(target);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Input], StepTarget)> {
        let positions = self.positions.all().iter();
        positions.zip(self.targets.iter().copied())
    }

    pub fn clear(&mut self) {
        self.positions.clear();
        self.targets.clear();
    }
}

/// Copies share their pages, since a run's state is copied many times a second.
#[derive(Clone, Debug)]
pub struct Replay {
    pub old_steps_per_new: usize,
    window: usize,
    pages: VecDeque<Arc<Steps>>,
    /// How many steps of the first page have left the window.
    forgotten: usize,
    len: usize,
    inputs: usize,
}

impl Replay {
    /// `None` unless the configuration asks for replay.
    pub fn new(config: &LearnerConfig) -> Option<Self> {
        (config.replay > 0).then(|| Self {
            old_steps_per_new: config.replay,
            window: config.replay_window,
            pages: VecDeque::new(),
            forgotten: 0,
            len: 0,
            inputs: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Step 0 is the oldest.
    pub fn step(&self, number: usize) -> (&[Input], StepTarget) {
        let place = self.forgotten + number;
        let page = &self.pages[place / STEPS_IN_A_PAGE];
        let row = place % STEPS_IN_A_PAGE;
        (page.positions.row(row), page.targets[row])
    }

    /// The position that a step leads to, if it is in the window. A game's steps are added last
    /// first, so that is where the step before starts.
    pub fn next_position(&self, number: usize) -> Option<EncodedPosition<'_>> {
        let (inputs, StepTarget { viewpoint, .. }) = self.step(number.checked_sub(1)?);
        (!self.step(number).1.is_last).then_some(EncodedPosition { inputs, viewpoint })
    }

    fn steps(&self) -> impl Iterator<Item = (&[Input], StepTarget)> {
        (0..self.len).map(|number| self.step(number))
    }

    /// Adds a step, and forgets those that it pushes out of the window.
    pub fn push(&mut self, inputs: &[Input], target: StepTarget) {
        let is_full = |page: &Arc<Steps>| page.targets.len() == STEPS_IN_A_PAGE;
        if self.pages.back().is_none_or(is_full) {
            self.pages.push_back(Arc::default());
        }
        let page = self.pages.back_mut().expect("there is a page with room");
        Arc::make_mut(page).push(inputs, target);
        self.len += 1;
        self.inputs += inputs.len();
        while self.len > self.window || self.inputs > MOST_INPUTS {
            self.inputs -= self.step(0).0.len();
            self.len -= 1;
            self.forgotten += 1;
            if self.forgotten == STEPS_IN_A_PAGE {
                self.pages.pop_front();
                self.forgotten = 0;
            }
        }
    }

    /// For a file. Real numbers are stored as their bits.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(WORDS_BEFORE_INPUTS * self.len + 2 * self.inputs);
        for (inputs, target) in self.steps() {
            let viewpoint = target.viewpoint.index() as u32;
            words.extend([viewpoint, target.is_last.into(), inputs.len() as u32]);
            words.extend(target.next_value.map(f32::to_bits));
            words.extend(target.correction.map(f32::to_bits));
            for input in inputs {
                words.extend([input.index, input.value.to_bits()]);
            }
        }
        words
    }

    /// Adds the steps of [`Replay::to_words`]. `None` unless they are sound for a network with this
    /// many inputs.
    pub fn push_words(&mut self, mut words: &[u32], input_count: usize) -> Option<()> {
        let finite = |bits: u32| Some(f32::from_bits(bits)).filter(|number| number.is_finite());
        while !words.is_empty() {
            let (&[viewpoint, is_last, count, ref values @ ..], rest) =
                words.split_first_chunk::<WORDS_BEFORE_INPUTS>()?;
            let (pairs, rest) = rest.split_at_checked(2 * count as usize)?;
            let values: Vec<f32> = values.iter().copied().map(finite).collect::<Option<_>>()?;
            let target = StepTarget {
                viewpoint: *Side::BOTH.get(viewpoint as usize)?,
                next_value: *values.first_chunk()?,
                correction: *values.last_chunk()?,
                is_last: is_last != 0,
            };
            let mut inputs = Vec::new();
            for &[index, bits] in pairs.as_chunks().0 {
                if index as usize >= input_count {
                    return None;
                }
                let value = finite(bits)?;
                inputs.push(Input { index, value });
            }
            self.push(&inputs, target);
            words = rest;
        }
        Some(())
    }
}

impl PartialEq for Replay {
    fn eq(&self, other: &Self) -> bool {
        (self.old_steps_per_new, self.window) == (other.old_steps_per_new, other.window)
            && self.steps().eq(other.steps())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn empty(replay_window: usize) -> Replay {
        let config = LearnerConfig {
            replay: 1,
            replay_window,
            ..Default::default()
        };
        Replay::new(&config).unwrap()
    }

    fn numbered(number: usize) -> (Vec<Input>, StepTarget) {
        let target = StepTarget {
            viewpoint: Side::BOTH[number % 2],
            next_value: [number as f32; 5],
            correction: [0.5, 0.0, 0.0, 0.0, -1.0],
            is_last: number.is_multiple_of(7),
        };
        (vec![Input::new(number % 10, 0.25); number % 4], target)
    }

    fn filled(window: usize, steps: usize) -> Replay {
        let mut replay = empty(window);
        for (inputs, target) in (0..steps).map(numbered) {
            replay.push(&inputs, target);
        }
        replay
    }

    #[test]
    fn the_window_holds_the_latest_steps() {
        for (window, steps) in [(1, 3000), (1024, 2048), (1500, 5000), (1500, 10)] {
            let replay = filled(window, steps);
            let kept = replay.steps().map(|(inputs, step)| (inputs.to_vec(), step));
            assert!(kept.eq((steps.saturating_sub(window)..steps).map(numbered)));
        }
    }

    #[test]
    fn saved_steps_come_back_unless_they_are_damaged() {
        let (saved, mut loaded) = (filled(1500, 4000), empty(1500));
        let words = saved.to_words();
        loaded.push_words(&words, 10).unwrap();
        assert_eq!(loaded, saved);
        assert!(empty(1500).push_words(&words, 9).is_none());
        let cut_short = &words[..words.len() - 1];
        assert!(empty(1500).push_words(cut_short, 10).is_none());
    }
}
