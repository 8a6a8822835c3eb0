//! Ranked moves: the best one's score, the others' losses, and the mover's chance to win.

use egui_macroquad::egui::Ui;
use tdlab_core::game::Side;

use super::theme::{self, FAINT, TEXT};
use super::widgets::{self, Cell, signed};
use crate::state::Choice;

pub struct Row<'a> {
    rank: usize,
    text: &'a str,
    score: f32,
    is_shallow: bool,
    win: Option<f32>,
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

pub fn show(ui: &mut Ui, rows: &[Row], mover: Side) -> Option<Pointed> {
    let mut pointed = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (at, row) in rows.iter().enumerate() {
            let score = match at {
                0 => signed(row.score),
                _ if row.is_shallow => format!("≈{}", signed(row.score)),
                _ => format!("({})", signed(row.score - rows[0].score)),
            };
            let win = row.win.map_or(String::new(), |win| {
                let own = if mover == Side::First { win } else { 1.0 - win };
                format!("{:.0}%", 100.0 * own)
            });
            let move_colour = row.arrow.map_or(TEXT, |arrow| theme::RIVALS[arrow]);
            let score_colour = if row.rank == 1 { TEXT } else { FAINT };
            let cells = [
                Cell::new(row.rank.to_string(), FAINT, [0.015, 0.09]),
                Cell::new(row.text.into(), move_colour, [0.09, 0.62]),
                Cell::new(win, FAINT, [0.62, 0.76]).flush_right(),
                Cell::new(score, score_colour, [0.76, 0.99]).flush_right(),
            ];
            let response = widgets::row(ui, row.is_played, &cells);
            let is_clicked = response.clicked();
            if response.hovered() || is_clicked {
                pointed = Some(Pointed { at, is_clicked });
            }
        }
    });
    pointed
}
