//! The panel beside a replay's board: its experiment's answer, curves and configurations.

use egui_macroquad::egui::{Color32, Context, Key, RichText, ScrollArea, SidePanel, Ui, pos2};
use tdlab_report::{COLOURS, reach, span, thousands};

use super::graph::{Graph, Line};
use super::theme;
use super::widgets::{self, Cell, ROW_HEIGHT};
use crate::state::{RunCursor, RunEntry, Showing, Study};

/// What the user has done to the replay.
pub enum Change {
    /// Its cursors have moved.
    Checkpoint,
    /// These one or two runs are to play.
    Runs(Vec<RunCursor>),
}

/// `None` is a study that is still being read.
pub fn show(context: &Context, study: Option<&Study>, showing: &mut Showing) -> Option<Change> {
    let panel = SidePanel::left("study").exact_width(360.0).resizable(false);
    let contents = |ui: &mut Ui| {
        let Some(study) = study else {
            theme::note(ui, "Reading the experiment…");
            return None;
        };
        theme::line(ui, RichText::new(&study.title).heading());
        ScrollArea::vertical()
            .id_salt("answer")
            .max_height(125.0)
            .show(ui, |ui| {
                ui.label(RichText::new(&study.answer).size(13.0).color(theme::ACCENT));
                for caveat in &study.caveats {
                    ui.label(theme::faint(caveat).color(theme::TROUBLE));
                }
            });
        let cursors = &mut showing.cursors();
        let has_moved = checkpoints(ui, study, cursors);
        ui.separator();
        let runs = seeds(ui, study, cursors).or(configurations(ui, study, cursors));
        runs.map(Change::Runs)
            .or(has_moved.then_some(Change::Checkpoint))
    };
    panel.frame(theme::panel(14)).show(context, contents).inner
}

/// The colours of two contenders: their configurations', as far as those tell them apart.
pub fn rival_colours(study: Option<&Study>, showing: &mut Showing) -> Option<[Color32; 2]> {
    let (study, cursors) = (study?, showing.cursors());
    let colour_of = |at: usize| {
        let place = study.place_of(&cursors.get(at)?.entry)?;
        Some(theme::colour(study.configurations[place].look.colour))
    };
    let first = colour_of(0).unwrap_or(theme::FAINT);
    Some([
        first,
        colour_of(1)
            .filter(|&it| it != first)
            .unwrap_or(Color32::WHITE),
    ])
}

fn lines_of(study: &Study, cursors: &[&mut RunCursor]) -> Vec<Line> {
    let chosen = Vec::from_iter(cursors.iter().map(|it| study.place_of(&it.entry)));
    let mut lines = Vec::new();
    for (place, configuration) in study.configurations.iter().enumerate() {
        let points = || configuration.curve.iter();
        let means = points().map(|point| (point.games, point.scores.mean()));
        let mut line = Line::looking(means.collect(), configuration.look);
        let is_chosen = chosen.contains(&Some(place));
        if is_chosen || study.configurations.len() <= 3 {
            let ends = points().filter_map(|it| Some((it.games, [it.band?.0, it.band?.1])));
            line.band = ends.collect();
        }
        if is_chosen {
            line.width = 2.6;
        } else {
            let is_leading = place < COLOURS.len();
            line.colour = line
                .colour
                .gamma_multiply(if is_leading { 0.8 } else { 0.2 });
            line.width = 1.2;
        }
        lines.push(line);
    }
    // A run that only tuned, or is set aside, has no configuration's curve to be on.
    for (cursor, _) in cursors
        .iter()
        .zip(chosen)
        .filter(|(_, place)| place.is_none())
    {
        let mut own = cursor.entry.run.metrics.curve("games", &study.metric.name);
        own.retain(|point| point.0 > 0.0);
        lines.push(Line {
            width: 2.6,
            ..Line::plain(own, theme::FAINT)
        });
    }
    lines.sort_by(|a, b| a.width.total_cmp(&b.width));
    lines
}

/// The curves, with a handle that goes from checkpoint to checkpoint. Returns whether it has moved.
fn checkpoints(ui: &mut Ui, study: &Study, cursors: &mut [&mut RunCursor]) -> bool {
    let lines = lines_of(study, cursors);
    let bounds = study.metric.bounds(&cursors[0].entry.run.config.game);
    let points = || lines.iter().flat_map(|line| &line.points);
    let mut heights = Vec::from_iter(points().map(|point| point.1));
    for place in cursors.iter().filter_map(|it| study.place_of(&it.entry)) {
        let curve = study.configurations[place].curve.iter();
        heights.extend(curve.flat_map(|point| reach(&point.scores, bounds)));
    }
    let kept = cursors.iter().flat_map(|it| &it.entry.checkpoints);
    let marks = Vec::from_iter(kept.map(|&games| games as f64));
    theme::section(ui, &format!("{}, by training games", study.metric.title()));
    let graph = Graph {
        lines: &lines,
        length: points()
            .map(|point| point.0)
            .chain(marks.clone())
            .fold(0.0, f64::max),
        heights: span(heights.into_iter(), bounds),
        are_shares: study.metric.is_share(),
        marks: &marks,
        cursors: &Vec::from_iter(cursors.iter().map(|it| it.games as f64)),
        height: 220.0,
    };
    let dragged_to = graph.show(ui);

    let can_move = cursors.iter().any(|it| it.entry.checkpoints.len() > 1);
    let row = ui.horizontal(|ui| {
        let clicked = [("Early", Key::E), ("Late", Key::L)]
            .map(|(name, key)| theme::action(ui, name, can_move, Some(key)));
        theme::note(
            ui,
            if can_move {
                "or drag. Gold marks are checkpoints."
            } else {
                "Only one checkpoint was kept."
            },
        );
        clicked
    });
    let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(|key| theme::pressed(ui.ctx(), key));
    // Where a run meets itself, its later self stays.
    let is_one_run = cursors.len() == 2 && cursors[0].entry.is_same_run(&cursors[1].entry);
    let mut has_moved = false;
    for cursor in cursors.iter_mut().take(if is_one_run { 1 } else { 2 }) {
        has_moved |= cursor.go_to(match (dragged_to, row.inner) {
            (Some(games), _) => cursor.nearest(games as u64),
            (_, [true, _]) => cursor.early_place(),
            (_, [_, true]) => usize::MAX,
            _ if up => cursor.place() + 1,
            _ if down => cursor.place().saturating_sub(1),
            _ => continue,
        });
    }
    has_moved
}

/// For each run on the board, its checkpoint and a menu of the other seeds.
fn seeds(ui: &mut Ui, study: &Study, cursors: &[&mut RunCursor]) -> Option<Vec<RunCursor>> {
    let mut changed = None;
    for (at, cursor) in cursors.iter().enumerate() {
        let configuration = study
            .place_of(&cursor.entry)
            .map(|place| &study.configurations[place]);
        let score = cursor
            .entry
            .run
            .metrics
            .get(cursor.games, &study.metric.name);
        let score = score.map_or("not measured".into(), |score| study.metric.show(score));
        let chosen = format!(
            "seed {} after {} games: {score}",
            cursor.entry.run.seed,
            thousands(cursor.games)
        );
        ui.horizontal(|ui| {
            widgets::swatch(
                ui,
                configuration.map_or(theme::FAINT, |it| theme::colour(it.look.colour)),
            );
            widgets::wide_menu(ui, ("seed", at), chosen).show_ui(ui, |ui| {
                for seed in configuration.iter().flat_map(|it| &it.seeds) {
                    if ui
                        .selectable_label(seed.is_same_run(&cursor.entry), describe(seed, study))
                        .clicked()
                    {
                        let mut runs = Vec::from_iter(cursors.iter().map(|it| (**it).clone()));
                        runs[at] = cursor.in_run(seed);
                        changed = Some(runs);
                    }
                }
            });
        });
    }
    changed
}

fn describe(seed: &RunEntry, study: &Study) -> String {
    let score = study
        .metric
        .score(&seed.run)
        .map(|score| study.metric.show(score));
    let (score, kept) = (
        score.unwrap_or("not measured".into()),
        seed.checkpoints.len(),
    );
    format!("seed {}: {score}; checkpoints: {kept}", seed.run.seed)
}

/// A click brings a configuration onto the board, in place of the earlier of two, or takes it off.
fn configurations(
    ui: &mut Ui,
    study: &Study,
    cursors: &[&mut RunCursor],
) -> Option<Vec<RunCursor>> {
    if study.configurations.len() > 1 {
        theme::note(ui, "Pick one to watch it, or two to compare them.");
    }
    let chosen = Vec::from_iter(cursors.iter().map(|it| study.place_of(&it.entry)));
    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = ScrollArea::vertical()
        .id_salt("configurations")
        .auto_shrink(false);
    area.show_rows(ui, ROW_HEIGHT, study.configurations.len(), |ui, places| {
        for place in places {
            let configuration = &study.configurations[place];
            let score = configuration.score.map(|score| study.metric.show(score));
            let ink = if configuration.seeds.is_empty() {
                theme::FAINT
            } else {
                theme::TEXT
            };
            let cells = [
                Cell::new(configuration.label.clone(), ink, [0.11, 0.85]).small(),
                Cell::new(score.unwrap_or_default(), ink, [0.85, 1.0])
                    .small()
                    .flush_right(),
            ];
            let row = widgets::row(ui, chosen.contains(&Some(place)), &cells);
            let sample =
                [3.0, 31.0].map(|right| pos2(row.rect.left() + right, row.rect.center().y));
            let line = Line {
                width: 3.0,
                ..Line::looking(Vec::new(), configuration.look)
            };
            line.paint(ui.painter(), sample.into());
            if configuration.seeds.is_empty() {
                row.on_hover_text("None of its runs has kept a checkpoint.");
            } else if row.on_hover_text(&configuration.label).clicked() {
                clicked = Some(place);
            }
        }
    });
    let place = clicked?;
    let others = cursors
        .iter()
        .zip(&chosen)
        .filter(|(_, own)| **own != Some(place));
    let mut runs = Vec::from_iter(others.map(|(cursor, _)| (**cursor).clone()));
    if runs.len() == cursors.len() {
        let stays = runs.pop()?;
        let typical = RunEntry::typical(&study.configurations[place].seeds);
        runs = vec![stays.clone(), stays.in_run(typical)];
    }
    (!runs.is_empty()).then_some(runs)
}
