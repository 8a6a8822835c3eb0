//! Ranked moves: the best one's score, the others' losses, and the mover's chances.

use egui_macroquad::egui::{Color32, Ui};
use tdlab_core::game::Side;
use tdlab_play::advice::Choice;

use super::theme::{self, FAINT, TEXT};
use super::widgets::{self, Cell, signed};

const EXPLANATION: &str = "In percent, for the side that moves: its chance to win, with a draw as a \
                           half; to win a gammon; and to lose one.";

pub struct Row<'a> {
    rank: usize,
    text: &'a str,
    score: f32,
    is_shallow: bool,
    win: Option<f32>,
    gammons: Option<[f32; 2]>,
    /// Which of the arrows on the board is its own.
    arrow: Option<usize>,
    is_played: bool,
}

impl<'a> Row<'a> {
    pub fn new<M: PartialEq>(
        rank: usize,
        choice: &'a Choice<M>,
        played: Option<M>,
        arrows: &[M],
    ) -> Self {
        Self {
            rank,
            text: &choice.text,
            score: choice.score,
            is_shallow: choice.is_shallow,
            win: choice.win,
            gammons: choice.gammons,
            arrow: arrows.iter().position(|mv| *mv == choice.mv),
            is_played: played.as_ref() == Some(&choice.mv),
        }
    }
}

/// The row that the pointer is on.
pub struct Pointed {
    pub at: usize,
    pub is_clicked: bool,
}

/// Cells for the chances that are known, and for a score.
fn figures(chances: [String; 3], score: String, colour: Color32) -> Vec<Cell> {
    let known = chances.into_iter().rev().filter(|text| !text.is_empty());
    let cell = |(text, end): (String, f32)| Cell::new(text, FAINT, [end - 0.1, end]).flush_right();
    let mut cells = Vec::from_iter(known.zip([0.77, 0.69, 0.61]).map(cell));
    cells.push(Cell::new(score, colour, [0.77, 1.0]).flush_right());
    cells
}

pub fn show(ui: &mut Ui, rows: &[Row], mover: Side) -> Option<Pointed> {
    let mut pointed = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if rows[0].win.is_some() {
            let [gammon, lost] = ["G", "−G"].map(|name| rows[0].gammons.map_or("", |_| name));
            let names = ["Win", gammon, lost].map(String::from);
            let header = figures(names, "Value".into(), FAINT);
            widgets::row(ui, false, &header).on_hover_text(EXPLANATION);
        }
        for (at, row) in rows.iter().enumerate() {
            let score = match at {
                0 => signed(row.score),
                _ if row.is_shallow => format!("≈{}", signed(row.score)),
                _ => format!("({})", signed(row.score - rows[0].score)),
            };
            let win = row
                .win
                .map(|win| if mover == Side::First { win } else { 1.0 - win });
            let gammons = [mover, mover.opponent()].map(|side| Some(row.gammons?[side.index()]));
            let chances = [win, gammons[0], gammons[1]];
            let chances =
                chances.map(|it| it.map_or(String::new(), |it| format!("{:.0}", 100.0 * it)));
            let move_colour = row.arrow.map_or(TEXT, |arrow| theme::RIVALS[arrow]);
            let score_colour = if row.rank == 1 { TEXT } else { FAINT };
            let mut cells = figures(chances, score, score_colour);
            let text_end = if row.gammons.is_some() { 0.53 } else { 0.67 };
            cells.push(Cell::new(row.rank.to_string(), FAINT, [0.01, 0.08]));
            cells.push(Cell::new(row.text.into(), move_colour, [0.08, text_end]));
            let response = widgets::row(ui, row.is_played, &cells).on_hover_text(row.text);
            let is_clicked = response.clicked();
            if response.hovered() || is_clicked {
                pointed = Some(Pointed { at, is_clicked });
            }
        }
    });
    pointed
}
