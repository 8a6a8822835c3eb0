//! What lies under a replay's board: its buttons, the chances through the game, and a run's
//! learning curve.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Key, Ui};
use tdlab_report::thousands;

use super::graph::{Graph, Line, curve_range};
use super::{theme, widgets};
use crate::scene::Viewable;
use crate::state::{Reel, Replay, RunCursor, Showing};

const GRAPH_HEIGHT: f32 = 78.0;

pub fn show<G: Viewable>(context: &Context, replay: &mut Replay<G>, speed: &mut f32) {
    theme::bottom_panel(context, "transport", |ui| {
        buttons(ui, replay, speed);
        let Showing::Run { cursor, .. } = &mut replay.showing else {
            return win_graph(ui, &mut replay.reel);
        };
        let has_moved = ui.columns(2, |columns| {
            win_graph(&mut columns[0], &mut replay.reel);
            learning_curve(&mut columns[1], cursor)
        });
        if has_moved {
            replay.reload();
        }
    });
}

fn buttons<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, speed: &mut f32) {
    ui.horizontal(|ui| {
        let toggle = if replay.reel.timeline.is_playing() {
            "Pause"
        } else {
            " Play  "
        };
        type Act<G> = fn(&mut Replay<G>);
        let buttons: [(&str, Key, Act<G>); 5] = [
            ("⏮", Key::Home, |replay| replay.reel.timeline.seek(0)),
            ("◀", Key::ArrowLeft, |replay| {
                replay.reel.timeline.step_back()
            }),
            (toggle, Key::Space, Replay::toggle),
            ("▶", Key::ArrowRight, |replay| {
                replay.reel.timeline.step_forward()
            }),
            ("⏭", Key::End, |replay| {
                replay.reel.timeline.seek(usize::MAX)
            }),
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
        if ui
            .add(egui::Slider::new(&mut turn, 0..=turns).show_value(false))
            .changed()
        {
            timeline.seek(turn);
        }
        ui.label(theme::faint(format!("Turn {turn} of {turns}")));
    });
}

fn win_graph<G: Viewable>(ui: &mut Ui, reel: &mut Reel<G>) {
    let turn = reel.timeline.current_turn() as f64;
    let judges = (1..)
        .zip(&reel.opinions)
        .filter_map(|(turn, opinion)| Some((f64::from(turn), f64::from(opinion.win?))));
    let judges: Vec<_> = judges.collect();
    let lines: Vec<Line> = match &reel.comparison {
        Some(both) => both
            .wins
            .iter()
            .zip(theme::RIVALS)
            .map(|(points, colour)| Line { points, colour })
            .collect(),
        None => vec![Line {
            points: &judges,
            colour: theme::ACCENT,
        }],
    };
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    ui.horizontal(|ui| {
        ui.label(theme::faint(match lines[0].points {
            [] if reel.withheld.is_some() => String::new(),
            [] => "Only a network can give the chance to win".into(),
            _ if G::HAS_DRAWS => format!("Expected score of {}", G::SIDES[0]),
            _ => format!("{}'s chance to win", G::SIDES[0]),
        }));
        for line in &lines {
            if let Some(&(_, win)) = line.points.iter().find(|point| point.0 == turn) {
                ui.label(theme::faint(percent(win)).color(line.colour));
            }
        }
    });
    let ticks: Vec<f64> = reel
        .notable_turns()
        .into_iter()
        .map(|turn| turn as f64)
        .collect();
    let graph = Graph {
        lines: &lines,
        x: 0.0..reel.timeline.turns() as f64,
        y: 0.0..1.0,
        y_label: &percent,
        stops: &[],
        ticks: &ticks,
        cursor: Some(turn),
        height: GRAPH_HEIGHT,
    };
    if let Some(turn) = graph.show(ui) {
        reel.go_to(turn.round() as usize);
    }
}

/// The curve has a handle that moves from checkpoint to checkpoint. Returns whether it has moved.
fn learning_curve(ui: &mut Ui, cursor: &mut RunCursor) -> bool {
    let (metric, points) = (&cursor.entry.metric, cursor.curve());
    let stops: Vec<f64> = cursor
        .entry
        .checkpoints
        .iter()
        .map(|&games| games as f64)
        .collect();
    let score = cursor
        .score()
        .map_or("not measured".into(), |score| metric.show(score));
    let title = format!(
        "After {} games. {}: {score}",
        thousands(cursor.games),
        metric.title()
    );
    ui.horizontal(|ui| ui.add(egui::Label::new(theme::faint(title)).truncate()));
    let graph = Graph {
        lines: &[Line {
            points: &points,
            colour: theme::ACCENT,
        }],
        x: 0.0..stops[stops.len() - 1],
        y: curve_range(&points),
        y_label: &|y| metric.show(y),
        stops: &stops,
        ticks: &[],
        cursor: Some(cursor.games as f64),
        height: GRAPH_HEIGHT,
    };
    let place = match graph.show(ui) {
        Some(games) => cursor.nearest(games as u64),
        None if theme::pressed(ui.ctx(), Key::ArrowUp) => cursor.place() + 1,
        None if theme::pressed(ui.ctx(), Key::ArrowDown) => cursor.place().saturating_sub(1),
        None => return false,
    };
    cursor.go_to(place)
}
