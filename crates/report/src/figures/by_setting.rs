//! The final score against one setting, with a line for each value of another.

use plotters::prelude::*;
use tdlab_core::game::Colour;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::{Column, shown};

use super::axes::{Axis, Tick, key_title, reach, span};
use super::style::{Area, Drawn, INK, Key, Pen, pixel, rgb};
use crate::runs::group::Group;
use crate::runs::looks::{COLOURS, Look, blend};
use crate::sorting::sorted;
use crate::verdicts::by_setting::{BySetting, Line};
use crate::wording::only_if;

/// Positive values that span this ratio are placed by their logarithm, if that spreads them more
/// evenly.
const LOGARITHMIC_FROM: f64 = 8.0;
/// For lines whose key has no colours, since every colour stands for some other setting.
const GREYS: [Colour; 2] = [INK, [170, 176, 188]];

pub struct ScoreBySetting {
    metric: Column,
    bounds: Bounds,
    x_title: String,
    /// Where each value lies on the axis.
    places: Vec<Tick>,
    keys: Vec<Key>,
    /// Each line's scores at some of the places.
    lines: Vec<Vec<(f64, Sample)>>,
}

/// The smallest gap between neighbours, as a share of the whole range.
fn narrowest_gap(rising: &[f64]) -> f64 {
    let range = rising[rising.len() - 1] - rising[0];
    let gaps = rising.windows(2).map(|pair| (pair[1] - pair[0]) / range);
    gaps.fold(1.0, f64::min)
}

/// Their places on a logarithmic axis, if one suits them. A zero goes a step before the rest.
fn logarithmic_places(rising: &[f64]) -> Option<Vec<f64>> {
    let positive = rising.strip_prefix(&[0.0]).unwrap_or(rising);
    let (&least, &most) = (positive.first()?, positive.last()?);
    if least <= 0.0 || most < LOGARITHMIC_FROM * least {
        return None;
    }
    let mut places = Vec::from_iter(positive.iter().map(|value| value.log10()));
    if positive.len() < rising.len() {
        let step = (most / least).log10() / (positive.len() - 1) as f64;
        places.insert(0, places[0] - step);
    }
    (narrowest_gap(&places) >= narrowest_gap(rising)).then_some(places)
}

/// A line has the colour and the dashes that all its configurations share.
fn looks_of(lines: &[&Line], source: &BySetting, groups: &[Group]) -> Vec<Look> {
    let shared = |line: &&Line| {
        let value_of = |group: &Group| group.settings.get(source.axes.by.as_ref()?).cloned();
        let members = groups.iter().filter(|group| value_of(group) == line.value);
        let looks = Vec::from_iter(members.map(|group| group.look));
        let first = looks.first().copied().unwrap_or_default();
        let colour = looks
            .iter()
            .all(|it| it.colour == first.colour)
            .then_some(first.colour);
        (
            colour,
            first
                .dash
                .filter(|_| looks.iter().all(|it| it.dash == first.dash)),
        )
    };
    let shared = Vec::from_iter(lines.iter().map(shared));
    let have_own_dashes =
        (1..lines.len()).all(|at| shared[..at].iter().all(|it| it.1 != shared[at].1));
    let look = |(place, &(colour, dash)): (usize, &(Option<Colour>, _))| {
        let share = if have_own_dashes {
            0.0
        } else {
            place as f64 / (lines.len() - 1) as f64
        };
        let colour = colour.unwrap_or(blend(&GREYS, share));
        Look { colour, dash }
    };
    shared.iter().enumerate().map(look).collect()
}

impl ScoreBySetting {
    /// `groups` are those that `source` was made of.
    pub fn new(
        source: &BySetting,
        groups: &[Group],
        metric: &Column,
        bounds: Bounds,
    ) -> Option<Self> {
        let labels = Vec::from_iter(source.values.iter().map(|value| shown(value.as_ref())));
        let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
        let logarithms = numbers.as_deref().and_then(logarithmic_places);
        let scale = only_if(logarithms.is_some(), " (log scale)");
        let in_a_row = || (0..labels.len()).map(|place| place as f64).collect();
        let places = logarithms.or(numbers).unwrap_or_else(in_a_row);

        let best = |(at, line)| Some((at, source.best_of(line)?.1));
        let bests = source.lines.iter().enumerate().filter_map(best).collect();
        let mut bests = sorted(bests, |a, b| b.1.total_cmp(&a.1));
        bests.truncate(COLOURS.len());
        bests.sort_by_key(|&(at, _)| at);
        let shown = Vec::from_iter(bests.iter().map(|&(at, _)| &source.lines[at]));
        shown.first()?;
        let names = shown.iter().map(|line| source.name_of(line));
        let points = |line: &&Line| {
            line.points()
                .map(|(at, scores)| (places[at], scores))
                .collect()
        };
        Some(Self {
            metric: metric.clone(),
            bounds,
            x_title: key_title(&source.axes.x) + &scale,
            keys: Key::all(names.zip(looks_of(&shown, source, groups)).collect()),
            lines: shown.iter().map(points).collect(),
            places: places.iter().copied().zip(labels).collect(),
        })
    }

    pub fn caption(source: &BySetting) -> String {
        let cut = only_if(source.lines.len() > COLOURS.len(), " The best lines only.");
        format!("Mean {}, with its 95% interval.{cut}", source.meaning())
    }

    /// A line that stands alone has no name.
    fn named_keys(&self) -> &[Key] {
        if self.keys[0].label.is_empty() {
            &[]
        } else {
            &self.keys
        }
    }

    pub fn height(&self, pen: Pen) -> i32 {
        pen.chart_height() + pen.legend_height(self.named_keys())
    }

    pub fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let area = &pen.legend(area, self.named_keys())?;
        let xs: Vec<f64> = self.places.iter().map(|&(x, _)| x).collect();
        let (first, last) = (xs[0], xs[xs.len() - 1]);
        let margin = if first < last {
            0.06 * (last - first)
        } else {
            1.0
        };
        let widths = first - margin..last + margin;
        let ends = |(_, scores): &(f64, Sample)| reach(scores, self.bounds);
        let heights = span(self.lines.iter().flatten().flat_map(ends), self.bounds);
        let x = Axis::new(widths.clone(), &self.x_title).with_ticks(self.places.clone(), true);
        let y = Axis::new(heights.clone(), &self.metric.score_title());
        let chart = pen.chart(area, x, y.measuring(&self.metric))?;
        // Lines are moved a little apart, so that their intervals do not hide each other, but never
        // near the next value.
        let apart = (0.5 * narrowest_gap(&xs) / self.lines.len() as f64).min(0.008)
            * (widths.end - widths.start);
        for (number, (points, key)) in self.lines.iter().zip(&self.keys).enumerate() {
            let shift = apart * (number as f64 - (self.lines.len() - 1) as f64 / 2.0);
            let (colour, mut means) = (rgb(key.look.colour), Vec::new());
            for (x, scores) in points {
                let at = |y: f64| pixel(&chart, area, (x + shift, y));
                means.push(at(scores.mean()));
                if let Some(Interval(low, high)) = self.bounds.interval_over_runs(scores) {
                    let ends = [low.max(heights.start), high.min(heights.end)].map(at);
                    let are_cut = [low < heights.start, high > heights.end];
                    pen.bar(area, ends, are_cut, colour.mix(0.45))?;
                }
            }
            pen.stroke(area, means.clone(), key.look.dash, pen.line(colour, 2))?;
            for mean in means {
                pen.marker(area, mean, key)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doublings_get_a_logarithmic_axis_even_after_a_zero_and_even_steps_do_not() {
        assert!(logarithmic_places(&[0.01, 0.02, 0.04, 0.08]).is_some());
        let after_zero = logarithmic_places(&[0.0, 1.0, 10.0, 100.0]);
        assert_eq!(after_zero, Some(vec![-1.0, 0.0, 1.0, 2.0]));
        for even in [
            &[1.0, 3.0, 5.0, 7.0, 9.0][..],
            &[0.0, 0.3, 0.5, 0.9, 1.0],
            &[0.0],
        ] {
            assert_eq!(logarithmic_places(even), None);
        }
    }
}
