//! The Library screen: a table of the saved games.

use std::path::Path;

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Key, Ui};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, verdict};
use tdlab_play::record;

use super::{Shared, details, theme, widgets};
use crate::library::{Saved, clock};
use crate::scene::Viewable;
use crate::state::saved_match;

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

    pub fn show<G: Viewable>(&mut self, context: &Context, shared: &mut Shared<G>) {
        let games = self.games.take().unwrap_or_else(|| {
            let listed = shared
                .library()
                .and_then(|library| library.list(Some(G::NAME)));
            shared.report(listed).unwrap_or_default()
        });
        self.selected = self.selected.min(games.len().saturating_sub(1));
        let chosen = games.get(self.selected).cloned();
        let mut changed = Ok(false);
        egui::TopBottomPanel::bottom("files")
            .frame(theme::panel(14))
            .show(context, |ui| {
                changed = self.files(ui, shared, chosen.as_ref());
            });
        egui::CentralPanel::default()
            .frame(theme::panel(14))
            .show(context, |ui| match &chosen {
                None => drop(ui.label(
                    "There are no games yet. Every game that you play is kept here, move by move.",
                )),
                Some(chosen) => {
                    if self.actions(ui, shared, chosen, &games) {
                        changed = shared
                            .library()
                            .and_then(|mut library| library.delete(chosen.id))
                            .map(|()| true);
                    }
                    self.table(ui, shared, &games);
                }
            });
        if let (Some(details), Some(saved)) =
            (details::edit(context, &mut self.editing, G::SIDES), &chosen)
        {
            changed = shared
                .library()
                .and_then(|mut library| library.describe(saved.id, &details))
                .map(|()| true);
            shared.described = Some((saved.id, details));
        }
        self.games = (shared.report(changed) != Some(true)).then_some(games);
    }

    /// Returns whether the game is to be deleted.
    fn actions<G: Viewable>(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared<G>,
        chosen: &Saved,
        games: &[Saved],
    ) -> bool {
        let Saved { id, card, .. } = chosen;
        let row = ui.horizontal(|ui| {
            if theme::action(ui, "Open", true, self.editing.is_none().then_some(Key::O)) {
                shared.to_replay = Some(shared.saved(*id));
            }
            if theme::action(
                ui,
                "Resume",
                saved_match::can_resume(&shared.game, chosen, games),
                None,
            ) {
                shared.to_resume = Some(*id);
            }
            if theme::action(ui, "Details…", true, None) {
                self.editing = Some(card.details.clone());
            }
            if !self.is_deleting {
                self.is_deleting = theme::action(ui, "Delete…", true, None);
                return false;
            }
            let [keeps, deletes] = ["Keep it".into(), format!("Delete game {id} for good")]
                .map(|name: String| theme::action(ui, &name, true, None));
            self.is_deleting = !(keeps || deletes);
            deletes
        });
        row.inner
    }

    fn table<G: Viewable>(&mut self, ui: &mut Ui, shared: &mut Shared<G>, games: &[Saved]) {
        let cells = |texts: [String; 8], colour| {
            let cell = |(text, span): (String, &[f32])| {
                widgets::Cell::left(text, colour, [span[0], span[1] - 0.008])
            };
            texts
                .into_iter()
                .zip(COLUMNS.windows(2))
                .map(cell)
                .collect::<Vec<_>>()
        };
        let header = [
            "",
            G::SIDES[0],
            G::SIDES[1],
            "Event",
            "Place",
            "Date",
            "Time used",
            "Result",
        ];
        widgets::row(ui, false, &cells(header.map(String::from), theme::FAINT));
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            widgets::ROW_HEIGHT,
            games.len(),
            |ui, rows| {
                for (at, saved @ Saved { id, card, .. }) in rows.clone().zip(&games[rows]) {
                    let Details {
                        players: [first, second],
                        event,
                        place,
                        date,
                    } = card.details.clone();
                    let score = saved_match::start_of(&shared.game, saved)
                        .and_then(|start| shared.game.score(&start));
                    let event = [score.unwrap_or_default(), event]
                        .join("  ")
                        .trim()
                        .to_owned();
                    let time = card.seconds.map(clock).join(" – ");
                    let result = verdict(G::SIDES, card.result);
                    let texts = [
                        id.to_string(),
                        first,
                        second,
                        event,
                        place,
                        date,
                        time,
                        result,
                    ];
                    let response =
                        widgets::row(ui, at == self.selected, &cells(texts, theme::TEXT)).1;
                    if response.clicked() {
                        (self.selected, self.is_deleting) = (at, false);
                    }
                    if response.double_clicked() {
                        shared.to_replay = Some(shared.saved(*id));
                    }
                }
            },
        );
    }

    /// Returns whether the library has changed.
    fn files<G: Viewable>(
        &mut self,
        ui: &mut Ui,
        shared: &Shared<G>,
        chosen: Option<&Saved>,
    ) -> Result<bool> {
        let extension = G::FILE_EXTENSION.unwrap_or("json");
        let [import, export] = ui.columns(2, |columns| {
            let import = widgets::path_field(
                &mut columns[0],
                &mut self.import_path,
                &format!("a .{extension} file to add"),
                "Import",
            );
            let hint = format!("a new .{extension} file for the selected game");
            [
                import,
                chosen.and_then(|_| {
                    widgets::path_field(&mut columns[1], &mut self.export_path, &hint, "Export")
                }),
            ]
        });
        ui.add(egui::Label::new(theme::faint(&self.outcome)).truncate());
        if let (Some(path), Some(saved)) = (export, chosen) {
            if Path::new(&path).exists() {
                refuse!("{path} already exists; choose another name");
            }
            record::export(
                &shared.game,
                &[shared.library()?.load(&shared.game, saved.id)?.1],
                Path::new(&path),
            )?;
            self.outcome = format!("Saved game {} as {path}", saved.id);
        }
        let Some(path) = import else { return Ok(false) };
        let games = record::load(&shared.game, Path::new(&path))?;
        let imported = shared.library()?.import(&shared.game, &games)?;
        self.outcome = format!("Games added: {} of {}.", imported.ids.len(), games.len());
        if imported.repeated > 0 {
            self.outcome += &format!(" Already here: {}.", imported.repeated);
        }
        let problems: Vec<_> = (1..)
            .zip(&games)
            .filter_map(|(number, game)| Some((number, game.problem.as_ref()?)))
            .collect();
        if let Some((number, problem)) = problems.first() {
            self.outcome += &format!(
                " With problems: {}. Game {number}: {problem}.",
                problems.len()
            );
        }
        (self.selected, self.import_path) = (0, String::new());
        Ok(true)
    }
}
