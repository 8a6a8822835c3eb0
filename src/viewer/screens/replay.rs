//! The Replay screen.

use egui_macroquad::egui::{self, Align, Context, Key, Layout, Ui};

use super::graph::{Graph, curve_range};
use super::picker::Picker;
use super::{Shared, theme, widgets};
use crate::Result;
use crate::game::{Details, verdict};
use crate::report::thousands;
use crate::viewer::scene::Viewable;
use crate::viewer::state::{Replay, Showing, Task, Timeline};

const GRAPH_HEIGHT: f32 = 78.0;

pub struct ReplayScreen<G: Viewable> {
    replay: Option<Replay<G>>,
    opening: Task<Replay<G>>,
    /// Open while the user is choosing.
    picker: Option<Picker>,
}

impl<G: Viewable> Default for ReplayScreen<G> {
    fn default() -> Self {
        Self { replay: None, opening: Task::default(), picker: Some(Picker::default()) }
    }
}

impl<G: Viewable> ReplayScreen<G> {
    /// Starts loading in the background.
    pub fn open(&mut self, shared: &Shared<G>, showing: Showing) {
        let (game, judges) = (shared.game.clone(), shared.judges());
        self.opening = Task::spawn(move || Replay::open(&game, showing, judges));
    }

    pub fn wait_until_open(&mut self) -> Result<()> {
        let opened = self.opening.wait();
        self.adopt(opened)
    }

    fn adopt(&mut self, opened: Option<Result<Replay<G>>>) -> Result<()> {
        if let Some(replay) = opened {
            (self.replay, self.picker) = (Some(replay?), None);
        }
        Ok(())
    }

    pub fn timeline(&mut self) -> Option<&mut Timeline<G>> {
        self.replay.as_mut().map(|replay| &mut replay.reel.timeline)
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        let opened = self.opening.poll();
        self.adopt(opened)?;
        self.replay.as_mut().map_or(Ok(()), |replay| replay.tick(seconds))
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        theme::side_panel(context, |ui| match (&mut self.picker, &mut self.replay) {
            (Some(picker), replay) => {
                let is_closed = heading(ui, "Pick something to watch", replay.is_some().then_some("Back"));
                picker.show(ui, shared);
                self.picker.take_if(|_| is_closed);
            }
            (None, Some(replay)) => {
                self.picker = heading(ui, "Replay", Some("Open…")).then(Picker::default);
                game_panel(ui, replay, shared);
            }
            (None, None) => {}
        });
        let replay = self.replay.as_mut()?;
        egui::TopBottomPanel::bottom("transport").frame(theme::panel(10)).show(context, |ui| {
            transport(ui, replay, &mut shared.speed);
            let is_run = matches!(replay.showing, Showing::Run { .. });
            ui.columns(1 + usize::from(is_run), |columns| {
                win_graph(&mut columns[0], replay);
                if let Some(column) = columns.get_mut(1) {
                    checkpoint_slider(column, replay);
                }
            });
        });
        replay.reel.timeline.announcement()
    }
}

/// Returns whether the button beside the title was clicked.
fn heading(ui: &mut Ui, title: &str, button: Option<&str>) -> bool {
    let row = ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button.is_some_and(|name| theme::action(ui, name, true, None))
        })
        .inner
    });
    row.inner
}

fn game_panel<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, shared: &mut Shared<G>) {
    let source = match &replay.showing {
        Showing::Run { entry, .. } => entry.title(),
        Showing::Saved { id, .. } => format!("Game {id} of the library"),
        Showing::File { path, .. } | Showing::Checkpoint { path, .. } => {
            path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
    };
    ui.label(source);
    let Details { event, place, date, .. } = &replay.reel.details;
    let agreed = replay
        .reel
        .agreed_result
        .map(|points| verdict(&shared.game, Some(points.into())))
        .unwrap_or_default();
    let facts: Vec<&str> = [event, place, date, &agreed]
        .into_iter()
        .map(String::as_str)
        .filter(|fact| !fact.is_empty())
        .collect();
    if !facts.is_empty() {
        ui.label(theme::faint(facts.join(" · ")));
    }
    ui.horizontal(|ui| {
        if theme::action(ui, "Next game", !matches!(replay.showing, Showing::Saved { .. }), Some(Key::N)) {
            replay.next_game();
        }
        if replay.reel.opinions.iter().any(|opinion| opinion.is_blunder) {
            if theme::action(ui, "Next blunder", true, Some(Key::B)) {
                replay.reel.next_blunder();
            }
        } else if replay.showing.player().is_some() && theme::action(ui, "Play against it", true, None) {
            shared.to_challenge = replay.showing.player();
        }
        ui.label(theme::faint(&replay.reel.place));
    });
    if let Some(problem) = &replay.reel.problem {
        ui.label(theme::faint(format!("This game stops early: {problem}")).color(theme::TROUBLE));
    }
    ui.separator();
    let (turn, reel) = (replay.reel.timeline.current_turn(), &mut replay.reel);
    let in_view = reel.timeline.shot();
    let state = if turn > 0 { reel.timeline.turn(turn).1 } else { &in_view.state };
    widgets::players(ui, &shared.game, &reel.timeline, (&reel.details.players, reel.seconds), state);

    theme::section(ui, &format!("Best moves, says {}", reel.advisor));
    ui.allocate_ui(egui::vec2(ui.available_width(), 5.0 * widgets::ROW_HEIGHT), |ui| {
        ui.set_min_height(5.0 * widgets::ROW_HEIGHT);
        if turn > 0 {
            let (mover, _, played) = reel.timeline.turn(turn);
            widgets::choices(
                ui,
                reel.opinions[turn - 1].choices.iter().map(|(rank, choice)| (*rank, choice)),
                mover,
                Some(played),
            );
        }
    });
    ui.separator();
    if let Some(turn) = widgets::move_list(ui, &reel.timeline, |turn| reel.opinions[turn - 1].is_blunder) {
        reel.timeline.seek(turn);
    }
}

fn transport<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, speed: &mut f32) {
    ui.horizontal(|ui| {
        let toggle = if replay.reel.timeline.is_playing() { "Pause" } else { " Play  " };
        type Act<G> = fn(&mut Replay<G>);
        let buttons: [(&str, Key, Act<G>); 5] = [
            ("⏮", Key::Home, |replay| replay.reel.timeline.seek(0)),
            ("◀", Key::ArrowLeft, |replay| replay.reel.timeline.step_back()),
            (toggle, Key::Space, Replay::toggle),
            ("▶", Key::ArrowRight, |replay| replay.reel.timeline.step_forward()),
            ("⏭", Key::End, |replay| replay.reel.timeline.seek(usize::MAX)),
        ];
        for (name, key, act) in buttons {
            if theme::action(ui, name, true, Some(key)) {
                act(replay);
            }
        }
        ui.spacing_mut().slider_width = 90.0;
        widgets::speed_slider(ui, speed);
        let timeline = &mut replay.reel.timeline;
        let (mut turn, turns) = (timeline.current_turn(), timeline.turns());
        ui.spacing_mut().slider_width = (ui.available_width() - 100.0).max(30.0);
        if ui.add(egui::Slider::new(&mut turn, 0..=turns).show_value(false)).changed() {
            timeline.seek(turn);
        }
        ui.label(theme::faint(format!("Turn {turn} of {turns}")));
    });
}

fn win_graph<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>) {
    let (turn, reel) = (replay.reel.timeline.current_turn(), &mut replay.reel);
    let wins = (1..)
        .zip(&reel.opinions)
        .filter_map(|(turn, opinion)| Some((f64::from(turn), f64::from(opinion.win?))));
    let points: Vec<_> = wins.collect();
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let now =
        points.get(turn.wrapping_sub(1)).map_or(String::new(), |point| format!(": {}", percent(point.1)));
    let title = match points.is_empty() {
        true => "Only a network can give the chance to win".into(),
        false if G::HAS_DRAWS => format!("Expected score of {}{now}", G::SIDES[0]),
        false => format!("{}'s chance to win{now}", G::SIDES[0]),
    };
    ui.add(egui::Label::new(theme::faint(title)).truncate());
    let x = 0.0..reel.timeline.turns() as f64;
    let graph = Graph {
        points: &points,
        x,
        y: 0.0..1.0,
        y_label: &percent,
        stops: &[],
        cursor: Some(turn as f64),
        height: GRAPH_HEIGHT,
    };
    if let Some(turn) = graph.show(ui) {
        reel.timeline.seek(turn.round() as usize);
    }
}

/// The run's learning curve, with a handle that moves from checkpoint to checkpoint.
fn checkpoint_slider<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>) {
    let Showing::Run { entry, checkpoints, checkpoint, .. } = &mut replay.showing else { return };
    let (metric, before) = (&entry.metric, *checkpoint);
    let points = entry.run.metrics.curve("games", &metric.name);
    let stops = checkpoints.iter().map(|&games| games as f64).collect::<Vec<_>>();
    let Some(&games) = stops.get(before) else { return };
    let score = points
        .iter()
        .find(|point| point.0 == games)
        .map_or("not measured".into(), |point| metric.show(point.1));
    ui.add(
        egui::Label::new(theme::faint(format!(
            "After {} games. {}: {score}",
            thousands(games as u64),
            metric.title()
        )))
        .truncate(),
    );
    let (x, y) = (0.0..stops[stops.len() - 1], curve_range(&points));
    let graph = Graph {
        points: &points,
        x,
        y,
        y_label: &|y| metric.show(y),
        stops: &stops,
        cursor: Some(games),
        height: GRAPH_HEIGHT,
    };
    if let Some(x) = graph.show(ui) {
        *checkpoint = (0..stops.len())
            .min_by(|&a, &b| (stops[a] - x).abs().total_cmp(&(stops[b] - x).abs()))
            .unwrap_or(before);
    }
    let keys = isize::from(theme::pressed(ui.ctx(), Key::ArrowUp))
        - isize::from(theme::pressed(ui.ctx(), Key::ArrowDown));
    *checkpoint = checkpoint.saturating_add_signed(keys).min(stops.len() - 1);
    if *checkpoint != before {
        replay.reload();
    }
}
