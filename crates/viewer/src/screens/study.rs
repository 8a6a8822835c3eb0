//! The panel beside a replay's board: its experiment's answer, curves and configurations.

use egui_macroquad::egui::{Color32, Context, Key, RichText, ScrollArea, SidePanel, Ui, pos2};
use tdlab_report::{COLOURS, reach, span, thousands};

use super::graph::{Graph, Line};
use super::theme;
use super::widgets::{self, Cell, ROW_HEIGHT};
use crate::state::{RunCursor, RunEntry, Showing, Study};

const ENDS: [(&str, Key); 2] = [("Early", Key::E), ("Late", Key::L)];

/// What the user has done to the replay.
pub enum Change {
    /// Its cursors have moved, within a run or to another seed.
    Checkpoint,
    /// These one or two runs are to play.
    Runs(Vec<RunCursor>),
}

/// How a run on the board is shown.
struct Pick {
    /// Of its configuration, if it counts for one.
    place: Option<usize>,
    colour: Color32,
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
        let (picks, cursors) = (&picks(study, showing), &mut showing.cursors());
        let mut has_moved = checkpoints(ui, study, cursors, picks);
        ui.separator();
        for (at, (cursor, pick)) in cursors.iter_mut().zip(picks).enumerate() {
            has_moved |= ui
                .push_id(at, |ui| seed_menu(ui, study, cursor, pick))
                .inner;
        }
        let runs = configurations(ui, study, cursors, picks);
        runs.map(Change::Runs)
            .or(has_moved.then_some(Change::Checkpoint))
    };
    panel.frame(theme::panel(14)).show(context, contents).inner
}

/// The panel's keys, for while it is hidden.
pub fn keys(context: &Context, showing: &mut Showing) -> Option<Change> {
    let ends = ENDS.map(|(_, key)| theme::pressed(context, key));
    move_cursors(context, &mut showing.cursors(), None, ends).then_some(Change::Checkpoint)
}

/// The colours of two contenders: their configurations', as far as those tell them apart.
pub fn rival_colours(study: Option<&Study>, showing: &Showing) -> [Color32; 2] {
    let [first, second] = showing.runs().map(|run| {
        let place = study?.place_of(run?)?;
        Some(theme::colour(study?.configurations[place].look.colour))
    });
    let other = second.filter(|_| second != first);
    [
        first.unwrap_or(theme::FAINT),
        other.unwrap_or(Color32::WHITE),
    ]
}

/// One for each cursor.
fn picks(study: &Study, showing: &Showing) -> Vec<Pick> {
    let runs = showing
        .runs()
        .into_iter()
        .zip(rival_colours(Some(study), showing));
    let pick = |(run, colour): (Option<&RunEntry>, _)| {
        let place = study.place_of(run?);
        Some(Pick { place, colour })
    };
    runs.filter_map(pick).collect()
}

/// The colour of a configuration that is on the board.
fn picked_colour(picks: &[Pick], place: usize) -> Option<Color32> {
    Some(picks.iter().find(|it| it.place == Some(place))?.colour)
}

fn lines_of(study: &Study, cursors: &[&mut RunCursor], picks: &[Pick]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (place, configuration) in study.configurations.iter().enumerate() {
        let points = || configuration.curve.iter();
        let means = points().map(|point| (point.games, point.scores.mean()));
        let mut line = Line::looking(means.collect(), configuration.look);
        let picked = picked_colour(picks, place);
        if picked.is_some() || study.configurations.len() <= 3 {
            let ends = points().filter_map(|it| Some((it.games, [it.band?.0, it.band?.1])));
            line.band = ends.collect();
        }
        if let Some(colour) = picked {
            line.colour = colour;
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
    for (cursor, pick) in cursors.iter().zip(picks).filter(|it| it.1.place.is_none()) {
        let mut own = cursor.entry.run.metrics.curve("games", &study.metric.name);
        own.retain(|point| point.0 > 0.0);
        lines.push(Line {
            width: 2.6,
            ..Line::plain(own, pick.colour)
        });
    }
    lines.sort_by(|a, b| a.width.total_cmp(&b.width));
    lines
}

/// The curves, with a handle that goes from checkpoint to checkpoint. Returns whether it has moved.
fn checkpoints(ui: &mut Ui, study: &Study, cursors: &mut [&mut RunCursor], picks: &[Pick]) -> bool {
    let lines = lines_of(study, cursors, picks);
    let bounds = study.metric.bounds(&cursors[0].entry.run.config.game);
    let points = || lines.iter().flat_map(|line| &line.points);
    let mut heights = Vec::from_iter(points().map(|point| point.1));
    for place in picks.iter().filter_map(|it| it.place) {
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
        let clicked = ENDS.map(|(name, key)| theme::action(ui, name, can_move, Some(key)));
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
    move_cursors(ui.ctx(), cursors, dragged_to, row.inner)
}

/// `ends` says which of [`ENDS`] have been asked for. Returns whether any cursor has moved.
fn move_cursors(
    context: &Context,
    cursors: &mut [&mut RunCursor],
    dragged_to: Option<f64>,
    ends: [bool; 2],
) -> bool {
    let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(|key| theme::pressed(context, key));
    // Where a run meets itself, its later self stays.
    let is_one_run = cursors.len() == 2 && cursors[0].entry.is_same_run(&cursors[1].entry);
    let mut has_moved = false;
    for cursor in cursors.iter_mut().take(if is_one_run { 1 } else { 2 }) {
        has_moved |= cursor.go_to(match (dragged_to, ends) {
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

/// A run's configuration and checkpoint, and its other seeds. Returns whether one was chosen.
fn seed_menu(ui: &mut Ui, study: &Study, cursor: &mut RunCursor, pick: &Pick) -> bool {
    let RunCursor { entry, games, .. } = &*cursor;
    let (name, seeds) = match pick.place.map(|place| &study.configurations[place]) {
        Some(configuration) => (&configuration.label, Vec::from_iter(&configuration.seeds)),
        None => {
            let seeds = study
                .runs
                .iter()
                .filter(|it| it.is_same_configuration(entry));
            (&entry.group, seeds.collect())
        }
    };
    ui.horizontal(|ui| {
        widgets::swatch(ui, pick.colour);
        theme::line(ui, name);
    });
    let score = entry.run.metrics.get(*games, &study.metric.name);
    let score = score.map_or("not measured".into(), |score| study.metric.show(score));
    let shown = format!(
        "seed {} after {} games: {score}",
        entry.run.seed,
        thousands(*games)
    );
    let mut chosen = None;
    widgets::wide_menu(ui, "seed", shown).show_ui(ui, |ui| {
        for seed in seeds {
            if ui
                .selectable_label(seed.is_same_run(entry), describe(seed, study))
                .clicked()
            {
                chosen = Some(seed);
            }
        }
    });
    if let Some(seed) = chosen {
        *cursor = cursor.in_run(seed);
    }
    chosen.is_some()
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
    picks: &[Pick],
) -> Option<Vec<RunCursor>> {
    if study.configurations.len() > 1 {
        theme::note(ui, "Pick one to watch it, or two to compare them.");
    }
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
            let picked = picked_colour(picks, place);
            let row = widgets::row(ui, picked.is_some(), &cells);
            let sample =
                [3.0, 31.0].map(|right| pos2(row.rect.left() + right, row.rect.center().y));
            let line = Line {
                width: 3.0,
                colour: picked.unwrap_or(theme::colour(configuration.look.colour)),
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
        .zip(picks)
        .filter(|(_, pick)| pick.place != Some(place));
    let mut runs = Vec::from_iter(others.map(|(cursor, _)| (**cursor).clone()));
    if runs.len() == cursors.len() {
        let stays = runs.pop()?;
        let typical = RunEntry::typical(&study.configurations[place].seeds);
        runs = vec![stays.clone(), stays.in_run(typical)];
    }
    (!runs.is_empty()).then_some(runs)
}
