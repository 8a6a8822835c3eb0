//! The Train screen.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Ui};
use tdlab_core::Result;
use tdlab_report::thousands;

use super::graph::{Graph, Line, curve_range};
use super::{Shared, theme, widgets};
use crate::Screen;
use crate::scene::Viewable;
use crate::state::{Exhibition, RunEntry, Settings, Showing, Timeline, Training};

/// Brisk, since a short training would otherwise be over within the first few turns.
const USUAL_SPEED: f32 = 4.0;

pub struct TrainScreen<G: Viewable> {
    usual: Settings,
    settings: Settings,
    rules: Vec<&'static str>,
    training: Option<Training>,
    exhibition: Option<Exhibition<G>>,
    speed: f32,
    finished: Option<RunEntry>,
}

impl<G: Viewable> TrainScreen<G> {
    pub fn new() -> Result<Self> {
        let usual = Settings::usual::<G>()?;
        Ok(Self {
            settings: usual.clone(),
            usual,
            rules: Settings::rules::<G>(),
            training: None,
            exhibition: None,
            speed: if G::CONTROLS.is_some() {
                1.0
            } else {
                USUAL_SPEED
            },
            finished: None,
        })
    }

    /// How far the training under way has come.
    pub fn percent(&self) -> Option<u64> {
        let training = self
            .training
            .as_ref()
            .filter(|training| training.task.is_busy())?;
        Some(100 * training.progress().games / training.total_games)
    }

    pub fn timeline(&self) -> Option<&Timeline<G>> {
        self.exhibition
            .as_ref()
            .map(|exhibition| &exhibition.timeline)
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared<G>) {
        let Some(training) = &mut self.training else {
            return;
        };
        if let Some(result) = training.task.poll() {
            self.finished = shared.report(result).flatten();
            self.exhibition.take_if(|_| self.finished.is_none());
            shared.add_runs(self.finished.iter().cloned().collect());
            shared.forget_deleted_runs();
            shared.own_ais_standing = shared.data.opponent_standing(G::NAME);
        }
        if let (Screen::Train, Some(exhibition), Some(&(newest, _))) = (
            shared.screen,
            &mut self.exhibition,
            training.progress().curve.last(),
        ) {
            exhibition.tick(seconds, self.speed, newest as u64);
        }
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        theme::side_panel(context, |ui| {
            ui.heading("Train an opponent");
            ui.label(
                "A new network learns by playing against itself. You can use the other screens meanwhile.",
            );
            ui.add_enabled_ui(self.percent().is_none(), |ui| self.settings(ui));
            ui.add_space(8.0);
            self.start_or_cancel(ui, shared);
            self.result(ui, shared);
        });
        if self.exhibition.is_some() {
            theme::bottom_panel(context, "curve", |ui| self.curve(ui));
        }
        self.timeline()?.announcement()
    }

    fn settings(&mut self, ui: &mut Ui) {
        let Settings {
            games,
            hidden,
            rule,
            lambda,
            alpha,
        } = &mut self.settings;
        theme::section(ui, "Games");
        ui.spacing_mut().slider_width = 210.0;
        let slider = egui::Slider::new(games, 100..=10_000_000).logarithmic(true);
        let slider = slider.custom_formatter(|games, _| thousands(games as u64));
        ui.add(slider.custom_parser(|text| text.trim().replace([',', '_'], "").parse().ok()));
        theme::section(ui, "Hidden units");
        let widths = [
            self.usual.hidden / 2,
            self.usual.hidden,
            2 * self.usual.hidden,
        ];
        ui.horizontal(|ui| {
            widths.map(|width| ui.selectable_value(hidden, width, width.to_string()))
        });
        theme::section(ui, "Learner");
        egui::ComboBox::from_id_salt("learner")
            .width(210.0)
            .selected_text(&*rule)
            .show_ui(ui, |ui| {
                for &name in &self.rules {
                    ui.selectable_value(rule, name.into(), name);
                }
            });
        theme::section(ui, "λ: how far back a surprise is felt");
        ui.add(egui::Slider::new(lambda, 0.0..=1.0).max_decimals(2));
        theme::section(ui, "Step size at the start");
        let steps = self.usual.alpha / 20.0..=self.usual.alpha * 20.0;
        ui.add(
            egui::Slider::new(alpha, steps)
                .logarithmic(true)
                .max_decimals(5),
        );
    }

    fn start_or_cancel(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        if self.percent().is_none() {
            if theme::main_action(ui, "Train AI", true, None) {
                let seed = shared.next_seed();
                let started = Training::start(&shared.game, &shared.data, &self.settings, seed);
                (self.training, self.finished) = (shared.report(started), None);
                self.exhibition = self
                    .training
                    .as_ref()
                    .map(|training| Exhibition::new(&shared.game, training.folder.clone()));
            }
        } else if let Some(training) = &self.training {
            if theme::main_action(ui, "Cancel", true, None) {
                training.cancel();
            }
            let (games, total) = (training.progress().games, training.total_games);
            let text = format!("{} of {} games", thousands(games), thousands(total));
            ui.add(
                egui::ProgressBar::new(games as f32 / total as f32)
                    .corner_radius(5)
                    .text(text),
            );
        }
    }

    fn curve(&mut self, ui: &mut Ui) {
        let (Some(training), Some(exhibition)) = (&self.training, &self.exhibition) else {
            return;
        };
        let (points, metric) = (&training.progress().curve, &training.metric);
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 90.0;
            widgets::speed_slider(ui, &mut self.speed);
            if let Some(&(games, score)) = points
                .iter()
                .find(|point| Some(point.0 as u64) == exhibition.games)
            {
                let (games, score) = (thousands(games as u64), metric.show(score));
                let text = format!(
                    "On the board after {games} games. {}: {score}",
                    metric.title()
                );
                ui.add(egui::Label::new(text).truncate());
            }
        });
        let graph = Graph {
            lines: &[Line {
                points,
                colour: theme::ACCENT,
            }],
            x: 0.0..training.total_games as f64,
            y: curve_range(points),
            y_label: &|share| format!("{:.0}%", 100.0 * share),
            stops: &[],
            ticks: &[],
            cursor: exhibition.games.map(|games| games as f64),
            height: 120.0,
        };
        graph.show(ui);
    }

    fn result(&self, ui: &mut Ui, shared: &mut Shared<G>) {
        let path = shared.data.opponent_path();
        let Some(entry) = &self.finished else {
            if self.training.is_some() && self.percent().is_none() {
                ui.label("Stopped. Any AI that you trained before is as it was.");
            }
            ui.label(theme::faint(
                "The Play screen will offer the finished network as your AI.",
            ));
            return;
        };
        ui.colored_label(theme::ACCENT, format!("Ready: {}", shared.own_ais_title()));
        ui.horizontal(|ui| {
            if theme::action(ui, "Play against it", true, None) {
                shared.to_challenge = shared.data.opponent();
            }
            if theme::action(ui, "Watch it", true, None) {
                shared.to_replay = Some(Showing::run(entry.clone()));
            }
        });
        ui.label(theme::faint(format!(
            "The Play screen offers it from now on. Saved as {}",
            path.display()
        )));
    }
}
