//! The Train screen.

use egui_macroquad::egui::{self, Context, Ui};

use super::graph::{Graph, curve_range};
use super::{Shared, theme};
use crate::report::thousands;
use crate::viewer::scene::Viewable;
use crate::viewer::state::{RunEntry, Showing, Training};

pub struct TrainScreen {
    games: u64,
    hidden: usize,
    widths: [usize; 3],
    training: Option<Training>,
    finished: Option<RunEntry>,
}

impl TrainScreen {
    pub fn new<G: Viewable>(game: &G) -> crate::Result<Self> {
        let config = crate::experiment::Config::defaults_of(game)?;
        let usual = config.network.hidden[0];
        Ok(Self {
            games: config.games,
            hidden: usual,
            widths: [usual / 2, usual, 2 * usual],
            training: None,
            finished: None,
        })
    }

    /// How far the training under way has come.
    pub fn percent(&self) -> Option<u64> {
        let training = self.training.as_ref().filter(|training| training.task.is_busy())?;
        Some(100 * training.progress().games / training.total_games)
    }

    pub fn tick<G: Viewable>(&mut self, shared: &mut Shared<G>) {
        if let Some(result) = self.training.as_mut().and_then(|training| training.task.poll()) {
            self.finished = shared.report(result).flatten();
            shared.runs.splice(0..0, self.finished.clone());
        }
    }

    /// Returns what to announce over the board.
    pub fn show<G: Viewable>(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        theme::side_panel(context, |ui| {
            ui.heading("Train an opponent");
            ui.label(
                "A new network learns by playing against itself. You can use the other screens meanwhile.",
            );
            ui.add_enabled_ui(self.percent().is_none(), |ui| self.settings(ui));
            ui.add_space(8.0);
            self.start_or_cancel(ui, shared);
            self.progress(ui);
            self.result(ui, shared);
        });
        self.finished.as_ref().map(|_| "Your AI is ready".into())
    }

    fn settings(&mut self, ui: &mut Ui) {
        theme::section(ui, "Games");
        ui.spacing_mut().slider_width = 210.0;
        let slider = egui::Slider::new(&mut self.games, 100..=10_000_000).logarithmic(true);
        let slider = slider.custom_formatter(|games, _| thousands(games as u64));
        ui.add(slider.custom_parser(|text| text.trim().replace([',', '_'], "").parse().ok()));
        theme::section(ui, "Hidden units");
        ui.horizontal(|ui| {
            self.widths.map(|width| ui.selectable_value(&mut self.hidden, width, width.to_string()))
        });
    }

    fn start_or_cancel<G: Viewable>(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        if self.percent().is_some() {
            if theme::main_action(ui, "Cancel", true, None)
                && let Some(training) = &self.training
            {
                training.cancel();
            }
        } else if theme::main_action(ui, "Train AI", true, None) {
            let seed = shared.next_seed();
            let started = Training::start(&shared.game, &shared.data, self.games, self.hidden, seed);
            (self.training, self.finished) = (shared.report(started), None);
        }
    }

    fn progress(&self, ui: &mut Ui) {
        let Some(training) = &self.training else { return };
        let progress = training.progress();
        let total = training.total_games;
        let metric = &training.metric;
        let text = format!("{} of {} games", thousands(progress.games), thousands(total));
        ui.add(egui::ProgressBar::new(progress.games as f32 / total as f32).corner_radius(5).text(text));
        let latest =
            progress.curve.last().map_or(String::new(), |point| format!(": {}", metric.show(point.1)));
        theme::section(ui, &(metric.title() + &latest));
        let points = &progress.curve[..];
        let y_label = &|share| format!("{:.0}%", 100.0 * share);
        Graph {
            points,
            x: 0.0..total as f64,
            y: curve_range(points),
            y_label,
            stops: &[],
            cursor: None,
            height: 170.0,
        }
        .show(ui);
    }

    fn result<G: Viewable>(&self, ui: &mut Ui, shared: &mut Shared<G>) {
        let path = shared.data.opponent_path();
        let Some(entry) = &self.finished else {
            if self.training.is_some() && self.percent().is_none() {
                ui.label("Stopped. Any earlier opponent is as it was.");
            }
            ui.label(theme::faint(format!("The finished network becomes {}", path.display())));
            return;
        };
        ui.horizontal(|ui| {
            if theme::action(ui, "Play against it", true, None) {
                shared.to_challenge = shared.data.opponent();
            }
            if theme::action(ui, "Watch it", true, None) {
                shared.to_replay = Some(Showing::run(entry.clone()));
            }
        });
        ui.label(theme::faint(format!("It is your opponent from now on. Saved as {}", path.display())));
    }
}
