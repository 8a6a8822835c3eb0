//! Final scores over two swept keys, such as λ and the step size.

use std::collections::HashSet;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_experiment::{Column, State, plain};

use super::style::{Axis, Drawn, INK, Pen, fitted, key_title};
use crate::runs::group::{Group, values_of};
use crate::sorting::sorted;
use crate::wording::only_if;

const ALPHA: &str = "learner.alpha";
const LAMBDA: &str = "learner.lambda";
const MOST_VALUES: usize = 14;
/// Five stops of viridis, from weakest to strongest.
const SHADES: [[f64; 3]; 5] = [
    [68., 1., 84.],
    [59., 82., 139.],
    [33., 145., 140.],
    [94., 201., 98.],
    [253., 231., 37.],
];

struct Cell {
    column: usize,
    row: usize,
    /// `None` if its runs' divergence or failure has left it with none.
    score: Option<f64>,
}

pub struct HeatMap {
    metric: Column,
    /// For the columns and the rows: the key, and its values in order.
    axes: [(String, Vec<String>); 2],
    /// Strongest first.
    cells: Vec<Cell>,
    hides_other_keys: bool,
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
            let labels = values.iter().map(|value| plain(value.as_ref()));
            (key.to_owned(), Vec::from_iter(labels))
        });
        let longest = axes[0].1.len().max(axes[1].1.len());
        if longest > MOST_VALUES {
            return None;
        }
        let cell = |group: &Group| {
            let [column, row] = axes.each_ref().map(|(key, values)| {
                let own = plain(group.settings.get(key));
                values.iter().position(|value| *value == own)
            });
            let score = group.mean(metric);
            let has_ended = group.count(State::Unfinished) + group.count(State::Paused) == 0;
            let has_failed = has_ended && group.failures() > 0;
            let (column, row) = (column?, row?);
            (score.is_some() || has_failed).then_some(Cell { column, row, score })
        };
        let cells: Vec<Cell> = groups.iter().filter_map(cell).collect();
        let strength = |cell: &Cell| cell.score.map_or(f64::MIN, |score| metric.sign() * score);
        let mut cells = sorted(cells, |a, b| strength(b).total_cmp(&strength(a)));
        let mut taken = HashSet::new();
        cells.retain(|cell| taken.insert((cell.column, cell.row)));
        (cells.len() > longest).then(|| Self {
            metric: metric.clone(),
            axes,
            cells,
            hides_other_keys: keys.len() > 2,
        })
    }

    pub fn subtitle(&self) -> String {
        let hidden = only_if(self.hides_other_keys, ", at the best of the other settings");
        format!(
            "{}: mean final score{hidden}, shaded by rank. Each row's best is framed.",
            fitted(&self.metric.score_title())
        )
    }

    /// By rank, so that one collapsed run does not wash out the differences among the good ones.
    fn shade(&self, rank: usize) -> (RGBColor, bool) {
        let height = 1.0 - rank as f64 / (self.cells.len() - 1) as f64;
        let position = height * (SHADES.len() - 1) as f64;
        let stop = (position as usize).min(SHADES.len() - 2);
        let [r, g, b] = std::array::from_fn(|c| {
            (SHADES[stop][c] + (SHADES[stop + 1][c] - SHADES[stop][c]) * (position - stop as f64))
                as u8
        });
        (RGBColor(r, g, b), height > 0.6)
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let [(x_key, columns), (y_key, rows)] = &self.axes;
        let room = pen.width_of(rows.iter().map(String::as_str), 13).min(200) + 45;
        let x = Axis::horizontal(0.0..columns.len() as f64, &key_title(x_key));
        let y = Axis::vertical(0.0..rows.len() as f64, &key_title(y_key), room);
        let mut chart = pen.chart(area, x, y)?;
        let mut write = |at: (f64, f64), offset, label: &str, across| {
            let text = Text::new(fitted(label), offset, pen.centred_text(13, across));
            chart.draw_series([EmptyElement::at(at) + text]).map(drop)
        };
        let (below, beside) = ((0, pen.px(14)), (pen.px(-8), 0));
        for (column, value) in columns.iter().enumerate() {
            write((column as f64 + 0.5, 0.0), below, value, HPos::Center)?;
        }
        for (row, value) in rows.iter().enumerate() {
            write((0.0, row as f64 + 0.5), beside, value, HPos::Right)?;
        }
        let size = if columns.len() > 9 { 11 } else { 14 };
        for (rank, cell) in self.cells.iter().enumerate() {
            let (x, y) = (cell.column as f64, cell.row as f64);
            let earlier = &self.cells[..rank];
            let equals = earlier.iter().filter(|own| own.score == cell.score).count();
            let (shade, is_light) = self.shade(rank - equals);
            let corners = [(x + 0.01, y + 0.015), (x + 0.99, y + 0.985)];
            chart.draw_series([Rectangle::new(corners, shade.filled())])?;
            let ink = if is_light { &INK } else { &WHITE };
            if earlier.iter().all(|stronger| stronger.row != cell.row) {
                let (left, right, low, high) = (x + 0.05, x + 0.95, y + 0.08, y + 0.92);
                let frame = [
                    (left, low),
                    (right, low),
                    (right, high),
                    (left, high),
                    (left, low),
                ];
                chart.draw_series([PathElement::new(frame, pen.line(*ink, 2))])?;
            }
            let score = cell.score.map(|score| self.metric.show(score));
            let text = score.unwrap_or("failed".into());
            let style = pen.centred_text(size, HPos::Center).color(ink);
            chart.draw_series([Text::new(text, (x + 0.5, y + 0.5), style)])?;
        }
        Ok(())
    }
}
