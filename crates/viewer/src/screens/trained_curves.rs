//! Under the Train screen's board: the curve of the training, beside those of the ones before it.

use egui_macroquad::egui::Ui;
use tdlab_experiment::{Column, Config, differing_keys, label};
use tdlab_report::{COLOURS, span};

use super::graph::{Graph, Line};
use super::{theme, widgets};
use crate::state::{RunEntry, run_number};

/// The settings that the screen offers and that its graph does not show.
const CHOSEN_KEYS: [&str; 4] = [
    "network.hidden",
    "learner.method",
    "learner.lambda",
    "learner.alpha",
];

pub struct Trained<'a> {
    /// Its run's.
    pub name: &'a str,
    pub config: &'a Config,
    pub curve: Vec<(f64, f64)>,
}

impl<'a> Trained<'a> {
    pub fn of(RunEntry { run, .. }: &'a RunEntry, metric: &Column) -> Self {
        Self {
            name: &run.experiment,
            config: &run.config,
            curve: run.metrics.curve("games", &metric.name),
        }
    }
}

/// `all` are in the order in which they were trained. `on_board` is the games behind the checkpoint
/// that is playing.
pub fn show(ui: &mut Ui, all: &[Trained], metric: &Column, on_board: Option<u64>) {
    let skipped = all.len().saturating_sub(COLOURS.len());
    let settings = Vec::from_iter(all[skipped..].iter().map(|it| it.config.training()));
    let mut keys = differing_keys(&Vec::from_iter(&settings));
    keys.retain(|key| CHOSEN_KEYS.contains(&&**key));
    let mut lines = Vec::new();
    ui.horizontal_wrapped(|ui| {
        for ((number, trained), settings) in all.iter().enumerate().skip(skipped).zip(&settings) {
            let colour = theme::colour(COLOURS[number % COLOURS.len()]);
            let name =
                run_number(trained.name).map_or(trained.name.into(), |it| format!("AI {it}"));
            let name = format!("{name}: {}", label(settings, &keys));
            widgets::legend_entry(ui, colour, name.trim_end_matches(": "));
            // The untrained network would flatten everything after it.
            let points = trained.curve.iter().filter(|point| point.0 > 0.0);
            lines.push(Line::plain(points.copied().collect(), colour));
        }
    });
    let heights = lines
        .iter()
        .flat_map(|line| &line.points)
        .map(|point| point.1);
    let graph = Graph {
        lines: &lines,
        length: all[skipped..]
            .iter()
            .map(|it| it.config.games)
            .max()
            .unwrap_or(0) as f64,
        heights: span(heights, metric.bounds(&all[0].config.game)),
        are_shares: metric.is_share(),
        marks: &[],
        cursors: &Vec::from_iter(on_board.map(|games| games as f64)),
        height: 140.0,
    };
    graph.show(ui);
}
