//! Parts that several screens show.

use egui_macroquad::egui;
use egui_macroquad::egui::text::LayoutJob;
use egui_macroquad::egui::{
    Align, Color32, FontId, Layout, Rect, Response, Sense, Slider, Stroke, Ui, pos2, vec2,
};
use tdlab_core::game::{Chance, Side, Turn};

use super::theme;
use crate::scene::Viewable;
use crate::state::{Choice, Timeline};

pub const ROW_HEIGHT: f32 = 21.0;

pub fn side_dot(ui: &mut Ui, side: Side) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
    ui.painter().circle(
        rect.center(),
        7.0,
        theme::SIDES[side.index()],
        Stroke::new(1.0, theme::FAINT),
    );
}

/// Any match's score, and both players with their standing and any clocks. The one whose turn is in
/// view is lit.
pub fn players<G: Viewable>(
    ui: &mut Ui,
    game: &G,
    timeline: &Timeline<G>,
    (titles, seconds): (&[String; 2], Option<[f64; 2]>),
    state: &G::State,
) {
    let active = match game.turn(state) {
        Turn::Decide(side) | Turn::Chance(side) => {
            Some(side).filter(|_| timeline.current_turn() > 0 || G::CHANCE != Chance::Throughout)
        }
        Turn::Over(_) => None,
    };
    if let Some(score) = game.score(timeline.shown_state()) {
        ui.add(egui::Label::new(egui::RichText::new(score).strong()).truncate());
    }
    for side in Side::BOTH {
        ui.horizontal(|ui| {
            side_dot(ui, side);
            ui.colored_label(
                if active == Some(side) {
                    theme::ACCENT
                } else {
                    theme::TEXT
                },
                G::SIDES[side.index()],
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                seconds.inspect(|seconds| {
                    drop(
                        ui.colored_label(
                            theme::FAINT,
                            crate::library::clock(seconds[side.index()]),
                        ),
                    )
                });
                ui.label(game.standing(timeline.shown_state(), side));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(theme::faint(&titles[side.index()])).truncate())
                });
            });
        });
    }
}

/// A square of colour that says which arrows or which line something has.
pub fn swatch(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
    ui.painter().rect_filled(rect.shrink(2.0), 3, colour);
}

/// Returns whether the button beside the title was clicked.
pub fn heading(ui: &mut Ui, title: &str, button: Option<&str>) -> bool {
    let row = ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button.is_some_and(|name| theme::action(ui, name, true, None))
        })
        .inner
    });
    row.inner
}

/// A number of points with its sign.
pub fn signed(points: f32) -> String {
    format!("{points:+.3}").replace('-', "−")
}

pub fn speed_slider(ui: &mut Ui, speed: &mut f32) {
    ui.label(theme::faint("Speed"));
    ui.add(
        Slider::new(speed, 0.25..=16.0)
            .logarithmic(true)
            .max_decimals(2)
            .suffix("×"),
    );
}

/// Text in a row, over a span that is given as shares of the row's width.
pub struct Cell {
    text: String,
    colour: Color32,
    span: [f32; 2],
    is_flush_right: bool,
}

impl Cell {
    pub fn left(text: String, colour: Color32, span: [f32; 2]) -> Self {
        Self {
            text,
            colour,
            span,
            is_flush_right: false,
        }
    }

    pub fn right(text: String, colour: Color32, span: [f32; 2]) -> Self {
        Self {
            text,
            colour,
            span,
            is_flush_right: true,
        }
    }
}

/// A clickable line of cells.
pub fn row(ui: &mut Ui, is_marked: bool, cells: &[Cell]) -> (Rect, Response) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    if ui.is_rect_visible(rect) {
        let fill = if is_marked {
            Some(ui.visuals().selection.bg_fill)
        } else {
            response.hovered().then_some(theme::RAISED)
        };
        fill.map(|fill| ui.painter().rect_filled(rect, 4, fill));
        for Cell {
            text,
            colour,
            span,
            is_flush_right,
        } in cells
        {
            let [left, right] = span.map(|share| rect.left() + share * rect.width());
            let mut job =
                LayoutJob::simple_singleline(text.clone(), FontId::proportional(13.0), *colour);
            job.wrap = egui::text::TextWrapping::truncate_at_width(right - left);
            let galley = ui.fonts(|fonts| fonts.layout_job(job));
            let x = if *is_flush_right {
                right - galley.size().x
            } else {
                left
            };
            ui.painter().galley(
                pos2(x, rect.center().y - galley.size().y / 2.0),
                galley,
                *colour,
            );
        }
    }
    (rect, response)
}

/// The move in a list that the pointer is on.
pub struct Pointed<M> {
    pub mv: M,
    pub is_clicked: bool,
}

/// Ranked moves: the best one's score, the others' losses, and the mover's chance to win. Those
/// that have arrows on the board take their colours.
pub fn choices<'a, M: Copy + PartialEq + 'a>(
    ui: &mut Ui,
    ranked: impl Iterator<Item = (usize, &'a Choice<M>)>,
    mover: Side,
    played: Option<M>,
    arrows: &[M],
) -> Option<Pointed<M>> {
    let (mut pointed, mut best) = (None, None);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (rank, choice) in ranked {
            let score = match best {
                None => signed(choice.score),
                Some(_) if choice.is_shallow => format!("≈{}", signed(choice.score)),
                Some(best) => format!("({})", signed(choice.score - best)),
            };
            best.get_or_insert(choice.score);
            let win = choice
                .win
                .map(|win| if mover == Side::First { win } else { 1.0 - win });
            let colour = arrows
                .iter()
                .position(|&mv| mv == choice.mv)
                .map_or(theme::TEXT, |at| theme::RIVALS[at]);
            let cells = [
                Cell::left(rank.to_string(), theme::FAINT, [0.015, 0.09]),
                Cell::left(choice.text.clone(), colour, [0.09, 0.62]),
                Cell::right(
                    win.map_or(String::new(), |win| format!("{:.0}%", 100.0 * win)),
                    theme::FAINT,
                    [0.62, 0.76],
                ),
                Cell::right(
                    score,
                    if rank == 1 { theme::TEXT } else { theme::FAINT },
                    [0.76, 0.99],
                ),
            ];
            let (_, response) = row(ui, played == Some(choice.mv), &cells);
            if response.hovered() || response.clicked() {
                pointed = Some(Pointed {
                    mv: choice.mv,
                    is_clicked: response.clicked(),
                });
            }
        }
    });
    pointed
}

/// The turns, scrolled to follow the one in view. Returns the one clicked.
pub fn move_list<G: Viewable>(
    ui: &mut Ui,
    timeline: &Timeline<G>,
    colour_of: impl Fn(usize) -> Color32,
) -> Option<usize> {
    let (current, id) = (timeline.current_turn(), ui.id().with("followed turn"));
    let height = ui.available_height();
    let mut area = egui::ScrollArea::vertical().auto_shrink(false);
    if ui.data_mut(|data| data.get_temp(id)) != Some((current, height)) {
        ui.data_mut(|data| data.insert_temp(id, (current, height)));
        let furthest = (timeline.turns() as f32 * ROW_HEIGHT - height).max(0.0);
        area = area.vertical_scroll_offset(
            ((current as f32 - (height / ROW_HEIGHT / 2.0).ceil()) * ROW_HEIGHT)
                .clamp(0.0, furthest),
        );
    }
    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    area.show_rows(ui, ROW_HEIGHT, timeline.turns(), |ui, rows| {
        for turn in rows.start + 1..=rows.end {
            let cells = [
                Cell::left(turn.to_string(), theme::FAINT, [0.015, 0.11]),
                Cell::left(timeline.caption(turn), colour_of(turn), [0.18, 1.0]),
            ];
            let (rect, response) = row(ui, turn == current, &cells);
            let dot = pos2(rect.left() + 0.135 * rect.width(), rect.center().y);
            ui.painter().circle(
                dot,
                4.5,
                theme::SIDES[timeline.turn(turn).0.index()],
                Stroke::new(1.0, theme::FAINT),
            );
            clicked = clicked.or(response.clicked().then_some(turn));
        }
    });
    clicked
}

/// A field for a path, with a button. Returns the path once it is confirmed, without any quotes
/// that came with it.
pub fn path_field(ui: &mut Ui, text: &mut String, hint: &str, button: &str) -> Option<String> {
    ui.horizontal(|ui| {
        let field = ui.add(
            egui::TextEdit::singleline(text)
                .hint_text(hint)
                .desired_width(ui.available_width() - 78.0)
                .margin(5),
        );
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let path = text.trim().trim_matches(['"', '\'']);
        ((theme::action(ui, button, !path.is_empty(), None) || is_entered) && !path.is_empty())
            .then(|| path.to_owned())
    })
    .inner
}
