//! A tournament's cross-table: each row's result against each column.

use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::game::Colour;
use tdlab_core::{Result, files};

use super::axes::Axis;
use super::figure::{Content, Figure, Layout, pdf};
use super::style::{Area, Drawn, INK, Pen, rgb};
use crate::runs::looks::blend;

/// From a faint lead to the largest, and the same for a deficit. Colour-blind readers can tell
/// them apart.
const AHEAD: [Colour; 2] = [[209, 229, 240], [67, 147, 195]];
const BEHIND: [Colour; 2] = [[253, 219, 199], [230, 120, 80]];
const UNSURE: Colour = [238, 240, 244];

pub struct CrossTable {
    pub players: Vec<String>,
    /// What the players are, for the axes.
    pub kind: String,
    pub cells: Vec<CrossCell>,
}

pub struct CrossCell {
    pub row: usize,
    pub column: usize,
    pub text: String,
    /// How far the row's player is ahead, if it surely is, or is surely behind.
    pub sure_lead: Option<f64>,
}

impl CrossTable {
    /// As SVG or PDF if the path's extension says so, and otherwise as PNG.
    pub fn save(self, path: &Path, subject: &str, caption: String) -> Result<()> {
        let figure = Figure {
            file_stem: None,
            title: "Cross-table".into(),
            caption,
            content: Content::CrossTable(self),
        };
        let layout = Layout::Alone(subject);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("svg") => files::save(path, figure.svg(layout)?),
            Some("pdf") => files::save(path, pdf(&figure.svg(layout)?)?),
            _ => files::save(path, figure.png(layout)?),
        }
    }

    pub(super) fn height(&self) -> i32 {
        (34 * self.players.len() as i32).max(140) + 60
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let count = self.players.len();
        let axis = |title: &str, names: &mut dyn Iterator<Item = &String>| {
            let ticks = (0..).zip(names);
            let ticks = ticks.map(|(at, name)| (f64::from(at) + 0.5, name.clone()));
            Axis::new(0.0..count as f64, title).with_ticks(ticks.collect(), false)
        };
        let x = axis(&format!("Opponent{}", self.kind), &mut self.players.iter());
        let y = axis(
            &format!("Player{}", self.kind),
            &mut self.players.iter().rev(),
        );
        let mut chart = pen.chart(area, x, y)?;

        let room = pen.units(chart.plotting_area().dim_in_pixel().0) / count as i32;
        let size = pen.size_to_fit(self.cells.iter().map(|cell| &*cell.text), room);
        let leads = self.cells.iter().filter_map(|cell| cell.sure_lead);
        let largest = leads.fold(0.0, f64::max);
        for cell in &self.cells {
            let (x, y) = (cell.column as f64, (count - 1 - cell.row) as f64);
            let shade = match cell.sure_lead {
                Some(lead) if lead > 0.0 => blend(&AHEAD, lead / largest),
                Some(lead) => blend(&BEHIND, -lead / largest),
                None => UNSURE,
            };
            let corners = [(x + 0.01, y + 0.015), (x + 0.99, y + 0.985)];
            chart.draw_series([Rectangle::new(corners, rgb(shade).filled())])?;
            if let Some(size) = size {
                let style = pen.centred_text(size, INK, HPos::Center);
                chart.draw_series([Text::new(cell.text.clone(), (x + 0.5, y + 0.5), style)])?;
            }
        }
        Ok(())
    }
}
