//! What lies under a replay's board: its buttons, and the chances through the game.

use egui_macroquad::egui::{Color32, Context, Key, Ui};

use super::graph::{Graph, Line};
use super::{theme, widgets};
use crate::scene::Viewable;
use crate::state::{Playhead, Reel};

const GRAPH_HEIGHT: f32 = 86.0;

/// `rivals` are the colours of two networks that are compared.
pub fn show<G: Viewable>(
    context: &Context,
    reel: &mut Reel<G>,
    speed: &mut f32,
    rivals: [Color32; 2],
) {
    theme::bottom_panel(context, "transport", |ui| {
        ui.horizontal(|ui| buttons(ui, &mut reel.timeline.head, speed));
        win_graph(ui, reel, rivals);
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
    widgets::speed_slider(ui, speed, (ui.available_width() - 210.0).clamp(20.0, 90.0));
    let (turn, turns) = (head.current_turn(), head.turns());
    theme::line(ui, theme::faint(format!("Turn {turn} of {turns}")));
}

fn win_graph<G: Viewable>(ui: &mut Ui, reel: &mut Reel<G>, rivals: [Color32; 2]) {
    let mut judged = Vec::new();
    for (turn, opinion) in (1..).zip(&reel.opinions) {
        judged.extend(opinion.win().map(|win| (f64::from(turn), f64::from(win))));
    }
    let lines = match &reel.comparison {
        Some(both) => [0, 1]
            .map(|at| Line::plain(both.wins[at].clone(), rivals[at]))
            .into(),
        None => vec![Line::plain(judged, theme::ACCENT)],
    };
    let facts = reel.timeline.game.facts();
    let title = match lines[0].points[..] {
        [] if reel.withheld.is_some() => String::new(),
        [] => "Only a network can give the chance to win".into(),
        _ if facts.has_draws => format!("Expected score of {}, by turn", facts.sides[0]),
        _ => format!("{}'s chance to win, by turn", facts.sides[0]),
    };
    let notable = reel.notable_turns();
    if let Some(turn) = win_lines(ui, &title, &lines, &reel.timeline.head, &notable) {
        reel.go_to(turn.round() as usize);
    }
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
                ui.label(theme::faint(widgets::percent(win)).color(theme::legible(line.colour)));
            }
        }
    });
    let graph = Graph {
        lines,
        length: head.turns() as f64,
        heights: 0.0..1.0,
        are_shares: true,
        marks: &notable.iter().map(|&turn| turn as f64).collect::<Vec<_>>(),
        cursors: &[turn],
        height: GRAPH_HEIGHT,
    };
    graph.show(ui)
}
