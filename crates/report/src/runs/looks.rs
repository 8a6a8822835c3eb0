//! The colour and the dashes that a configuration has in every figure, on the page and in the
//! viewer. They follow the plan's settings, and not ranks or options, so they stay put.

use tdlab_core::game::Colour;
use tdlab_experiment::{Settings, by_keys, label};

use super::group::{distinct, telling_keys};
use crate::sorting::sorted;

/// After Okabe and Ito, for readers with any common colour blindness. Violet and grey take the
/// place of their yellow and black, so that all show on both white and dark.
pub const COLOURS: [Colour; 8] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [130, 90, 220],
    [140, 140, 140],
];
/// For a key with more values than there are colours, from its least to its greatest.
const RAINBOW: [Colour; 5] = [
    [110, 80, 215],
    [10, 135, 205],
    [20, 160, 110],
    [215, 150, 10],
    [210, 50, 70],
];
const DASHES: [Option<Dash>; 5] = [None, dash(9, 4), dash(2, 3), dash(20, 5), dash(5, 6)];

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Look {
    pub colour: Colour,
    /// `None` is a solid line.
    pub dash: Option<Dash>,
}

/// The length of a dash, and of the gap after it.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Dash {
    pub on: u8,
    pub off: u8,
}

const fn dash(on: u8, off: u8) -> Option<Dash> {
    Some(Dash { on, off })
}

/// The colour that lies a `share` of the way along some stops.
pub fn blend(stops: &[Colour], share: f64) -> Colour {
    let position = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let stop = (position as usize).min(stops.len() - 2);
    std::array::from_fn(|channel| {
        let [from, to] = [stop, stop + 1].map(|at| f64::from(stops[at][channel]));
        (from + (to - from) * (position - stop as f64)).round() as u8
    })
}

/// Whether there are more configurations than changing one key at a time would give. `sizes` has
/// each key's number of values.
pub fn crosses_keys(configurations: usize, sizes: &[usize]) -> bool {
    configurations + sizes.len() > 1 + sizes.iter().sum::<usize>()
}

/// The values that some keys take together, in order.
struct Scale {
    keys: Vec<String>,
    values: Vec<String>,
}

impl Scale {
    fn new(keys: &[String], all: &[&Settings]) -> Self {
        let in_order = sorted(all.to_vec(), |a, b| by_keys(keys, a, b));
        let mut values = Vec::from_iter(in_order.iter().map(|it| label(it, keys)));
        values.dedup();
        let keys = keys.to_vec();
        Self { keys, values }
    }

    fn place(&self, settings: &Settings) -> usize {
        let own = label(settings, &self.keys);
        self.values.iter().position(|it| *it == own).unwrap_or(0)
    }
}

pub struct Palette {
    colours: Scale,
    dashes: Option<Scale>,
}

impl Palette {
    /// For the configurations of each stage. Keys that are `tuned` count only if no other varies.
    ///
    /// In a grid, one key gets the colours and another the dashes. Anything else gets a colour for
    /// each configuration.
    pub fn new(stages: [Vec<&Settings>; 2], tuned: &[String]) -> Self {
        let mut keys = stages.each_ref().map(|all| telling_keys(all)).concat();
        if keys.iter().any(|key| !tuned.contains(key)) {
            keys.retain(|key| !tuned.contains(key));
        }
        let all = stages.concat();
        let count = |keys: &[String]| distinct(&all, keys);
        // A key that only follows others, as each width's own step size does, gets no look.
        let mut free = Vec::new();
        let values_of = |key: &String| count(std::slice::from_ref(key));
        for key in sorted(keys.clone(), |a, b| values_of(a).cmp(&values_of(b))) {
            let before = count(&free);
            free.push(key);
            if count(&free) == before {
                free.pop();
            }
        }
        let configurations = count(&free);
        let mut scales = Vec::from_iter(free.chunks(1).map(|key| Scale::new(key, &all)));
        let sizes = Vec::from_iter(scales.iter().map(|scale| scale.values.len()));
        let cells: f64 = sizes.iter().map(|&size| size as f64).product();
        if !crosses_keys(configurations, &sizes) || cells >= 2.0 * configurations as f64 {
            let keys = if scales.len() == 1 { &free } else { &keys };
            let colours = Scale::new(keys, &all);
            return Self {
                colours,
                dashes: None,
            };
        }
        if sizes[0] <= DASHES.len() && sizes[1] > DASHES.len() {
            scales.swap(0, 1);
        }
        Self {
            dashes: Some(scales.remove(1)),
            colours: scales.remove(0),
        }
    }

    pub fn look(&self, settings: &Settings) -> Look {
        let (place, count) = (self.colours.place(settings), self.colours.values.len());
        let is_a_range = self.colours.keys.len() == 1 && count > COLOURS.len();
        let dash = match &self.dashes {
            Some(dashes) => dashes.place(settings),
            None if is_a_range => 0,
            None => place / COLOURS.len(),
        };
        Look {
            colour: if is_a_range {
                blend(&RAINBOW, place as f64 / (count - 1) as f64)
            } else {
                COLOURS[place % COLOURS.len()]
            },
            dash: DASHES[dash % DASHES.len()],
        }
    }
}
