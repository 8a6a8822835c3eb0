//! The Train screen.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Slider, Ui};
use tdlab_core::Result;
use tdlab_experiment::Column;
use tdlab_report::thousands;

use super::trained_curves::{self, Trained};
use super::{Shared, theme, widgets};
use crate::scene::Viewable;
use crate::start::Screen;
use crate::state::{Exhibition, RunEntry, Settings, Showing, UsualRecipe, WindowRun};

/// Brisk, since a short training would otherwise be over within the first few turns.
const USUAL_SPEED: f32 = 4.0;

pub struct TrainScreen<G: Viewable> {
    pub panels: Panels,
    pub exhibition: Option<Exhibition<G>>,
}

impl<G: Viewable> TrainScreen<G> {
    pub fn new(shared: &Shared) -> Result<Self> {
        let recipe = UsualRecipe {
            game: shared.game.clone(),
            overrides: G::TRAINING,
        };
        let is_in_real_time = G::CONTROLS.is_some();
        Ok(Self {
            panels: Panels::new(
                recipe,
                shared,
                if is_in_real_time { 1.0 } else { USUAL_SPEED },
            )?,
            exhibition: None,
        })
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared) {
        if self.panels.poll(shared) && self.panels.finished.is_none() {
            self.exhibition = None;
        }
        if let (Some(exhibition), Some(training)) = (&mut self.exhibition, &self.panels.training)
            && shared.screen == Screen::Train
            && let Some(&(newest, _)) = training.progress().curve.last()
        {
            exhibition.tick(seconds, self.panels.speed, newest as u64);
        }
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, game: &G, shared: &mut Shared) -> Option<String> {
        if self.panels.side(context, shared) {
            let training = self.panels.training.as_ref();
            self.exhibition = training.map(|new| Exhibition::new(game, new.folder.clone()));
        }
        let exhibition = self.exhibition.as_ref();
        self.panels
            .curves(context, exhibition.and_then(|it| it.games));
        exhibition?.timeline.announcement()
    }
}

/// All of the screen but its board.
pub struct Panels {
    recipe: UsualRecipe,
    usual: Settings,
    settings: Settings,
    rules: Vec<&'static str>,
    training: Option<WindowRun>,
    speed: f32,
    finished: Option<RunEntry>,
    metric: Column,
    /// The finished runs, of this sitting or any before it.
    trained: Vec<RunEntry>,
}

impl Panels {
    fn new(recipe: UsualRecipe, shared: &Shared, speed: f32) -> Result<Self> {
        let usual = recipe.usual_settings()?;
        Ok(Self {
            settings: usual.clone(),
            usual,
            rules: recipe.rules(),
            metric: recipe.metric()?,
            trained: shared.data.trained(shared.game.facts.name),
            recipe,
            training: None,
            speed,
            finished: None,
        })
    }

    fn under_way(&self) -> Option<&WindowRun> {
        self.training.as_ref().filter(|run| run.task.is_busy())
    }

    pub fn tab_name(&self) -> String {
        let percent = |run: &WindowRun| 100 * run.progress().games / run.config.games;
        match self.under_way() {
            Some(training) => format!("Train ({}%)", percent(training)),
            None => "Train".into(),
        }
    }

    /// Returns whether a training has just ended.
    fn poll(&mut self, shared: &mut Shared) -> bool {
        let training = self.training.as_mut();
        let Some(result) = training.and_then(|training| training.task.poll().transpose()) else {
            return false;
        };
        self.finished = shared.report(result).flatten();
        shared.add_runs(self.finished.iter().cloned().collect());
        self.trained = shared.data.trained(shared.game.facts.name);
        shared.forget_deleted_runs();
        shared.own_ais_standing = shared.data.opponent_standing(shared.game.facts.name);
        true
    }

    /// Returns whether a new training has been asked for.
    fn side(&mut self, context: &Context, shared: &mut Shared) -> bool {
        let mut is_asked = false;
        theme::side_panel(context, |ui| {
            ui.heading("Train an opponent");
            ui.label(
                "A new network learns by playing against itself. You can use the other screens meanwhile.",
            );
            ui.add_enabled_ui(self.under_way().is_none(), |ui| self.settings(ui));
            ui.add_space(8.0);
            if let Some(training) = self.under_way() {
                progress(ui, training);
            } else if theme::main_action(ui, "Train AI", true, None) {
                let seed = shared.next_seed();
                let started = WindowRun::start(&self.recipe, &shared.data, &self.settings, seed);
                self.training = shared.report(started);
                self.finished = None;
                is_asked = true;
            }
            self.result(ui, shared);
        });
        is_asked
    }

    fn settings(&mut self, ui: &mut Ui) {
        let (settings, usual) = (&mut self.settings, &self.usual);
        theme::section(ui, "Games");
        ui.spacing_mut().slider_width = 210.0;
        let slider = Slider::new(&mut settings.games, 100..=10_000_000).logarithmic(true);
        let slider = slider.custom_formatter(|games, _| thousands(games as u64));
        ui.add(slider.custom_parser(|text| text.trim().replace([',', '_'], "").parse().ok()));
        theme::section(ui, "Hidden units");
        ui.horizontal(|ui| {
            let mut widths = vec![usual.hidden.div_ceil(2), usual.hidden, 2 * usual.hidden];
            widths.dedup();
            for width in widths {
                ui.selectable_value(&mut settings.hidden, width, width.to_string());
            }
        });
        theme::section(ui, "Learner");
        let menu = egui::ComboBox::from_id_salt("learner").width(210.0);
        menu.selected_text(&settings.rule).show_ui(ui, |ui| {
            for &name in &self.rules {
                ui.selectable_value(&mut settings.rule, name.into(), name);
            }
        });
        theme::section(ui, "λ: how far back a surprise is felt");
        ui.add(Slider::new(&mut settings.lambda, 0.0..=1.0).max_decimals(2));
        theme::section(ui, "Step size at the start");
        let slider = Slider::new(&mut settings.alpha, usual.alpha / 20.0..=usual.alpha * 20.0);
        ui.add(slider.logarithmic(true).max_decimals(5));
    }

    /// `on_board` is the games behind the checkpoint that is playing.
    fn curves(&mut self, context: &Context, on_board: Option<u64>) {
        let metric = &self.metric;
        let stored = |entry| Trained::of(entry, metric);
        let mut all = Vec::from_iter(self.trained.iter().map(stored));
        let training = self.training.as_ref().filter(|run| run.task.is_busy());
        all.extend(training.map(|run| Trained {
            name: &run.name,
            config: &run.config,
            curve: run.progress().curve,
        }));
        let Some(newest) = all.last() else { return };
        theme::bottom_panel(context, "curves", |ui| {
            ui.horizontal(|ui| {
                widgets::speed_slider(ui, &mut self.speed, 90.0);
                let shown = newest
                    .curve
                    .iter()
                    .find(|point| Some(point.0 as u64) == on_board);
                let reading = shown.map_or(", by training games".into(), |&(games, score)| {
                    let (games, score) = (thousands(games as u64), metric.show(score));
                    format!(": {score} after {games} games, for the network now playing")
                });
                theme::line(ui, metric.title() + &reading);
            });
            trained_curves::show(ui, &all, metric, on_board);
        });
    }

    fn result(&self, ui: &mut Ui, shared: &mut Shared) {
        let path = shared.data.opponent_path();
        let Some(entry) = &self.finished else {
            if self.training.is_some() && self.under_way().is_none() {
                ui.label("Stopped. Any AI that you trained before is as it was.");
            }
            let promise = "The Play screen will offer the finished network as your AI.";
            return theme::note(ui, promise);
        };
        let score = self.metric.score(&entry.run);
        let score = score.map_or("not measured".into(), |score| self.metric.show(score));
        let ready = format!("Your AI is ready. {}: {score}", self.metric.title());
        ui.colored_label(theme::ACCENT, ready);
        ui.horizontal(|ui| {
            if theme::button(ui, "Play against it") {
                shared.to_challenge = shared.data.opponent();
            }
            if theme::button(ui, "Watch it") {
                shared.to_replay = Some(Showing::run(entry.clone()));
            }
        });
        let saved = format!("Saved as {}", path.display());
        theme::note(
            ui,
            &format!("The Play screen offers it from now on. {saved}"),
        );
    }
}

fn progress(ui: &mut Ui, training: &WindowRun) {
    if theme::main_action(ui, "Cancel", true, None) {
        training.cancel();
    }
    let (games, total) = (training.progress().games, training.config.games);
    let text = format!("{} of {} games", thousands(games), thousands(total));
    let bar = egui::ProgressBar::new(games as f32 / total as f32);
    ui.add(bar.corner_radius(5).text(text));
}
