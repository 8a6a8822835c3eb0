//! Final scores over two swept keys, such as λ and the step size.

use std::collections::{HashMap, HashSet};

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::game::Colour;
use tdlab_experiment::{Column, Fate, State, label, short_key, shown};

use super::axes::{Axis, key_title};
use super::style::{Area, Drawn, INK, Pen, rgb};
use crate::runs::group::{Group, values_of};
use crate::runs::looks::blend;
use crate::sorting::sorted;
use crate::wording::only_if;

const ALPHA: &str = "learner.alpha";
const LAMBDA: &str = "learner.lambda";
const MOST_VALUES: usize = 14;
/// Five stops of viridis, from weakest to strongest.
const SHADES: [Colour; 5] = [
    [68, 1, 84],
    [59, 82, 139],
    [33, 145, 140],
    [94, 201, 98],
    [253, 231, 37],
];
const NO_SCORE: Colour = [228, 231, 237];

struct Cell {
    column: usize,
    row: usize,
    /// `None` if it was dropped at a rung, or its runs' divergence or failure has left it with
    /// none.
    score: Option<f64>,
    text: String,
}

pub struct HeatMap {
    metric: Column,
    /// For the columns and the rows: the key, and its values in order.
    axes: [(String, Vec<String>); 2],
    /// Strongest first.
    cells: Vec<Cell>,
    hides_other_keys: bool,
    is_of_tuning: bool,
}

/// Whether every cell has the same settings of the other keys. If not, the map would credit its two
/// keys with what those have done.
fn are_alike_besides(groups: &[Group], keys: &[String], pair: [&str; 2]) -> bool {
    let (axes, others): (Vec<_>, Vec<_>) =
        keys.iter().cloned().partition(|it| pair.contains(&&**it));
    let mut cells: HashMap<String, HashSet<String>> = HashMap::new();
    for Group { settings, .. } in groups {
        let cell = cells.entry(label(settings, &axes)).or_default();
        cell.insert(label(settings, &others));
    }
    let first = cells.values().next();
    cells.values().all(|cell| Some(cell) == first)
}

impl HeatMap {
    /// `None` unless the groups fill much of a grid.
    pub fn new(groups: &[Group], metric: &Column) -> Option<Self> {
        let keys = Group::differences(groups);
        let varies = |name: &str| keys.iter().any(|key| key == name);
        let pair = match &keys[..] {
            _ if varies(ALPHA) && varies(LAMBDA) => [ALPHA, LAMBDA],
            [first, second] if first == ALPHA => [ALPHA, second],
            [first, second] => [second.as_str(), first],
            _ => return None,
        };
        let axes = pair.map(|key| {
            let values = values_of(groups, Some(key));
            let labels = values.iter().map(|value| shown(value.as_ref()));
            (key.to_owned(), Vec::from_iter(labels))
        });
        let longest = axes[0].1.len().max(axes[1].1.len());
        if longest > MOST_VALUES || !are_alike_besides(groups, &keys, pair) {
            return None;
        }
        let cell = |group: &Group| {
            let [column, row] = axes.each_ref().map(|(key, values)| {
                let own = shown(group.settings.get(key));
                values.iter().position(|value| *value == own)
            });
            let score = group.mean(metric);
            let has_ended = group.count(State::Unfinished) + group.count(State::Paused) == 0;
            let text = match score {
                Some(score) => metric.show(score),
                None if has_ended && group.failures() > 0 => "failed".into(),
                None if group.fate == Some(Fate::Dropped) => "dropped".into(),
                None => return None,
            };
            let (column, row) = (column?, row?);
            Some(Cell {
                column,
                row,
                score,
                text,
            })
        };
        let cells: Vec<Cell> = groups.iter().filter_map(cell).collect();
        let strength = |cell: &Cell| cell.score.map_or(f64::MIN, |score| metric.sign() * score);
        let mut cells = sorted(cells, |a, b| strength(b).total_cmp(&strength(a)));
        let mut taken = HashSet::new();
        cells.retain(|cell| taken.insert((cell.column, cell.row)));
        (cells.iter().filter(|cell| cell.score.is_some()).count() > longest).then(|| Self {
            metric: metric.clone(),
            axes,
            cells,
            hides_other_keys: keys.len() > 2,
            is_of_tuning: groups[0].is_tuning(),
        })
    }

    pub fn caption(&self) -> String {
        let (scores, flattery) = if self.is_of_tuning {
            (
                "mean over the tuning seeds",
                ", and may owe its place to their luck",
            )
        } else {
            ("mean final score", "")
        };
        let hidden = only_if(self.hides_other_keys, ", at the best of the other settings");
        format!(
            "{}: {scores}{hidden}. Brighter is better. The best for each {} is framed{flattery}.",
            self.metric.score_title(),
            short_key(&self.axes[1].0)
        )
    }

    /// How bright a score is, from 0 to 1. The scale ends not far below the median, so that one
    /// collapsed run does not wash out the differences among the good ones.
    fn brightness(&self, score: f64) -> f64 {
        // Scores that are written alike must look alike.
        let decimals = self.metric.decimals() + if self.metric.is_share() { 2 } else { 0 };
        let strength =
            |score: f64| (self.metric.sign() * score * 10_f64.powi(decimals as i32)).round();
        let all = Vec::from_iter(
            self.cells
                .iter()
                .filter_map(|cell| cell.score.map(strength)),
        );
        let (best, median, worst) = (all[0], all[all.len() / 2], all[all.len() - 1]);
        let darkest = if median < best {
            worst.max(best - 4.0 * (best - median))
        } else {
            worst
        };
        1.0 - (best - strength(score)) / (best - darkest).max(1.0)
    }

    /// A narrow figure has the key with more values down its side.
    fn is_turned(&self, pen: Pen) -> bool {
        pen.is_narrow() && self.axes[0].1.len() > self.axes[1].1.len()
    }

    pub fn height(&self, pen: Pen) -> i32 {
        let rows = self.axes[usize::from(!self.is_turned(pen))].1.len() as i32;
        (34 * rows).max(140) + 60
    }

    pub fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let mut axes = self.axes.each_ref().map(|(key, values)| {
            let ticks = (0..)
                .zip(values)
                .map(|(at, value)| (f64::from(at) + 0.5, value.clone()));
            Axis::new(0.0..values.len() as f64, &key_title(key)).with_ticks(ticks.collect(), false)
        });
        let turns = usize::from(self.is_turned(pen));
        axes.rotate_left(turns);
        let [x, y] = axes;
        let mut chart = pen.chart(area, x, y)?;
        let room =
            pen.units(chart.plotting_area().dim_in_pixel().0) / self.axes[turns].1.len() as i32;
        let size = pen.size_to_fit(self.cells.iter().map(|cell| &*cell.text), room);
        for (rank, cell) in self.cells.iter().enumerate() {
            let mut place = [cell.column as f64, cell.row as f64];
            place.rotate_left(turns);
            let [x, y] = place;
            let brightness = cell.score.map(|score| self.brightness(score));
            let shade = brightness.map_or(NO_SCORE, |share| blend(&SHADES, share));
            let corners = [(x + 0.01, y + 0.015), (x + 0.99, y + 0.985)];
            chart.draw_series([Rectangle::new(corners, rgb(shade).filled())])?;
            let is_dark = brightness.is_some_and(|share| share < 0.6);
            let ink = if is_dark { [255; 3] } else { INK };
            let is_beaten = |other: &Cell| other.row == cell.row && other.text != cell.text;
            if cell.score.is_some() && !self.cells[..rank].iter().any(is_beaten) {
                let frame = [(x + 0.025, y + 0.06), (x + 0.975, y + 0.94)];
                chart.draw_series([Rectangle::new(frame, pen.line(rgb(ink), 2))])?;
            }
            if let Some(size) = size {
                let style = pen.centred_text(size, ink, HPos::Center);
                chart.draw_series([Text::new(cell.text.clone(), (x + 0.5, y + 0.5), style)])?;
            }
        }
        Ok(())
    }
}
