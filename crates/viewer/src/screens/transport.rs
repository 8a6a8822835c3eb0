//! What lies under a replay's board: its buttons, the chances through the game, and a run's
//! learning curve.

use egui_macroquad::egui::{Context, Key, Slider, Ui};
use tdlab_report::thousands;

use super::graph::{Graph, Line, curve_range};
use super::{theme, widgets};
use crate::scene::Viewable;
use crate::state::{Playhead, Reel, Replay, RunCursor, Showing};

const GRAPH_HEIGHT: f32 = 78.0;

pub fn show<G: Viewable>(context: &Context, replay: &mut Replay<G>, speed: &mut f32) {
    theme::bottom_panel(context, "transport", |ui| {
        ui.horizontal(|ui| buttons(ui, &mut replay.reel.timeline.head, speed));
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

fn buttons(ui: &mut Ui, head: &mut Playhead, speed: &mut f32) {
    let is_playing = head.is_playing();
    let mut button = |name, key| theme::action(ui, name, true, Some(key));
    if button("⏮", Key::Home) {
        head.seek(0);
    }
    if button("◀", Key::ArrowLeft) {
        head.step_back();
    }
    if button(if is_playing { "Pause" } else { " Play  " }, Key::Space) {
        head.toggle();
    }
    if button("▶", Key::ArrowRight) {
        head.step_forward();
    }
    if button("⏭", Key::End) {
        head.seek(usize::MAX);
    }
    widgets::speed_slider(ui, speed, 90.0);
    let (mut turn, turns) = (head.current_turn(), head.turns());
    ui.spacing_mut().slider_width = (ui.available_width() - 100.0).max(30.0);
    let slider = Slider::new(&mut turn, 0..=turns).show_value(false);
    if ui.add(slider).changed() {
        head.seek(turn);
    }
    theme::note(ui, &format!("Turn {turn} of {turns}"));
}

fn win_graph<G: Viewable>(ui: &mut Ui, reel: &mut Reel<G>) {
    let mut judged = Vec::new();
    for (turn, opinion) in (1..).zip(&reel.opinions) {
        judged.extend(opinion.win.map(|win| (f64::from(turn), f64::from(win))));
    }
    let lines = match &reel.comparison {
        Some(both) => rival_lines(&both.wins),
        None => vec![Line::plain(&judged)],
    };
    let title = match lines[0].points {
        [] if reel.withheld.is_some() => String::new(),
        [] => "Only a network can give the chance to win".into(),
        _ if G::HAS_DRAWS => format!("Expected score of {}", G::SIDES[0]),
        _ => format!("{}'s chance to win", G::SIDES[0]),
    };
    let notable = reel.notable_turns();
    if let Some(turn) = win_lines(ui, &title, &lines, &reel.timeline.head, &notable) {
        reel.go_to(turn.round() as usize);
    }
}

fn rival_lines(wins: &[Vec<(f64, f64)>; 2]) -> Vec<Line<'_>> {
    let both = wins.iter().zip(theme::RIVALS);
    both.map(|(points, colour)| Line { points, colour })
        .collect()
}

/// Returns the turn under the pointer while it is pressed.
fn win_lines(
    ui: &mut Ui,
    title: &str,
    lines: &[Line],
    head: &Playhead,
    notable: &[usize],
) -> Option<f64> {
    let turn = head.current_turn() as f64;
    ui.horizontal(|ui| {
        theme::note(ui, title);
        for line in lines {
            if let Some(&(_, win)) = line.points.iter().find(|point| point.0 == turn) {
                ui.label(theme::faint(widgets::percent(win)).color(line.colour));
            }
        }
    });
    let graph = Graph {
        lines,
        x: 0.0..head.turns() as f64,
        y: 0.0..1.0,
        y_label: &widgets::percent,
        stops: &[],
        ticks: &notable.iter().map(|&turn| turn as f64).collect::<Vec<_>>(),
        cursor: Some(turn),
        height: GRAPH_HEIGHT,
    };
    graph.show(ui)
}

/// The curve has a handle that moves from checkpoint to checkpoint. Returns whether it has moved.
fn learning_curve(ui: &mut Ui, cursor: &mut RunCursor) -> bool {
    let (metric, points) = (&cursor.entry.metric, cursor.curve());
    let checkpoints = cursor.entry.checkpoints.iter();
    let stops: Vec<f64> = checkpoints.map(|&games| games as f64).collect();
    let score = cursor.score().map(|score| metric.show(score));
    let score = score.unwrap_or("not measured".into());
    let games = thousands(cursor.games);
    let title = format!("After {games} games. {}: {score}", metric.title());
    ui.horizontal(|ui| theme::line(ui, theme::faint(title)));
    let graph = Graph {
        lines: &[Line::plain(&points)],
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
