//! The Library screen: a table of the saved games.

use std::path::Path;

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Key, Ui};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, verdict};

use super::widgets::{self, Cell, ROW_HEIGHT};
use super::{Shared, details, theme};
use crate::library::{Import, Saved, clock};
use crate::state::Series;

/// Where each column starts, as a share of the width, and where the last ends.
const COLUMNS: [f32; 9] = [0.005, 0.05, 0.19, 0.33, 0.58, 0.69, 0.78, 0.89, 1.0];

#[derive(Default)]
pub struct LibraryScreen {
    /// `None` until the library has been read.
    games: Option<Vec<Saved>>,
    selected: usize,
    editing: Option<Details>,
    is_deleting: bool,
    import_path: String,
    export_path: String,
    /// What the latest import or export did.
    outcome: String,
}

impl LibraryScreen {
    pub fn refresh(&mut self) {
        (self.games, self.is_deleting) = (None, false);
    }

    pub fn show(&mut self, context: &Context, shared: &mut Shared, series: &dyn Series) {
        let (name, sides) = (shared.game.facts.name, shared.game.facts.sides);
        let games = self.games.take().unwrap_or_else(|| {
            let listed = shared.library().and_then(|all| all.list(Some(name)));
            shared.report(listed).unwrap_or_default()
        });
        self.selected = self.selected.min(games.len().saturating_sub(1));
        let (chosen, frame) = (games.get(self.selected), theme::panel(14));
        let mut changed = Ok(false);
        let bottom = egui::TopBottomPanel::bottom("files").frame(frame);
        bottom.show(context, |ui| changed = self.files(ui, shared, chosen));
        let centre = egui::CentralPanel::default().frame(frame);
        centre.show(context, |ui| {
            let Some(chosen) = chosen else {
                ui.label(
                    "There are no games yet. Every game that you play is kept here, move by move.",
                );
                return;
            };
            let can_resume = series.can_resume(chosen, &games);
            let row = ui.horizontal(|ui| self.actions(ui, shared, chosen, can_resume));
            if row.inner {
                let deleted = shared.library().and_then(|mut all| all.delete(chosen.id));
                changed = deleted.map(|()| true);
            }
            self.table(ui, shared, &games, series);
        });
        let edited = details::edit(context, &mut self.editing, sides);
        if let (Some(details), Some(saved)) = (edited, chosen) {
            changed = shared.describe(saved.id, &details).map(|()| true);
            shared.described = Some((saved.id, details));
        }
        self.games = (shared.report(changed) != Some(true)).then_some(games);
    }

    /// Returns whether the game is to be deleted.
    fn actions(&mut self, ui: &mut Ui, shared: &mut Shared, game: &Saved, is_open: bool) -> bool {
        if theme::action(ui, "Open", true, self.editing.is_none().then_some(Key::O)) {
            shared.replay_saved(game.id);
        }
        if theme::action(ui, "Resume", is_open, None) {
            shared.to_resume = Some(game.id);
        }
        if theme::button(ui, "Details…") {
            self.editing = Some(game.card.details.clone());
        }
        if !self.is_deleting {
            self.is_deleting = theme::button(ui, "Delete…");
            return false;
        }
        let keeps = theme::button(ui, "Keep it");
        let deletes = theme::button(ui, &format!("Delete game {} for good", game.id));
        self.is_deleting = !(keeps || deletes);
        deletes
    }

    fn table(&mut self, ui: &mut Ui, shared: &mut Shared, games: &[Saved], series: &dyn Series) {
        let sides = shared.game.facts.sides;
        let header = [
            "",
            sides[0],
            sides[1],
            "Event",
            "Place",
            "Date",
            "Time used",
            "Result",
        ];
        widgets::row(ui, false, &cells(header, theme::FAINT));
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, games.len(), |ui, rows| {
            for at in rows {
                let Saved { id, card, .. } = &games[at];
                let score = series.score_of(&games[at]).unwrap_or_default();
                let event = format!("{score}  {}", card.details.event);
                let texts = [
                    &id.to_string(),
                    &card.details.players[0],
                    &card.details.players[1],
                    event.trim(),
                    &card.details.place,
                    &card.details.date,
                    &card.seconds.map(clock).join(" – "),
                    &verdict(sides, card.result),
                ];
                let response = widgets::row(ui, at == self.selected, &cells(texts, theme::TEXT));
                if response.clicked() {
                    self.selected = at;
                    self.is_deleting = false;
                }
                if response.double_clicked() {
                    shared.replay_saved(*id);
                }
            }
        });
    }

    /// Returns whether the library has changed.
    fn files(&mut self, ui: &mut Ui, shared: &Shared, chosen: Option<&Saved>) -> Result<bool> {
        let extension = shared.game.facts.file_extension.unwrap_or("json");
        let (mut import, mut export) = (None, None);
        ui.columns(2, |halves| {
            let hint = format!("a .{extension} file to add");
            import = widgets::path_field(&mut halves[0], &mut self.import_path, &hint, "Import");
            if chosen.is_some() {
                let hint = format!("a new .{extension} file for the selected game");
                export =
                    widgets::path_field(&mut halves[1], &mut self.export_path, &hint, "Export");
            }
        });
        theme::line(ui, theme::faint(&self.outcome));
        if let (Some(path), Some(saved)) = (export, chosen) {
            self.outcome = export_game(shared, saved.id, &path)?;
        }
        let Some(path) = import else { return Ok(false) };
        self.outcome = import_games(shared, &path)?;
        self.selected = 0;
        self.import_path.clear();
        Ok(true)
    }
}

fn cells(texts: [&str; 8], colour: egui::Color32) -> [Cell; 8] {
    let span = |at: usize| [COLUMNS[at], COLUMNS[at + 1] - 0.008];
    std::array::from_fn(|at| Cell::new(texts[at].into(), colour, span(at)))
}

/// Says what it has done.
fn export_game(shared: &Shared, id: i64, path: &str) -> Result<String> {
    if Path::new(path).exists() {
        refuse!("{path} already exists; choose another name");
    }
    let (game, library) = (&shared.game, shared.library()?);
    let (_, written) = library.load_written(game.facts.name, id)?;
    let transcript = game.read_written(written).map_err(library.blaming(id))?;
    game.export(&[&*transcript], Path::new(path))?;
    Ok(format!("Saved game {id} as {path}"))
}

/// Says what it has done.
fn import_games(shared: &Shared, path: &str) -> Result<String> {
    let games = shared.game.load_games(Path::new(path))?;
    let mut import = Import::begin(shared.library()?)?;
    let written = games.iter().map(|game| game.written());
    import.add(shared.game.facts.name, written)?;
    let imported = import.commit()?;
    let mut outcome = format!("Games added: {} of {}.", imported.ids.len(), games.len());
    if imported.repeated > 0 {
        outcome += &format!(" Already here: {}.", imported.repeated);
    }
    let numbered = (1..).zip(&games);
    let mut problems = numbered.filter_map(|(number, game)| Some((number, game.problem()?)));
    if let Some((number, problem)) = problems.next() {
        let count = 1 + problems.count();
        outcome += &format!(" With problems: {count}. Game {number}: {problem}.");
    }
    Ok(outcome)
}
