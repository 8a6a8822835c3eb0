//! Small things that several screens show.

use egui_macroquad::egui::text::{LayoutJob, TextWrapping};
use egui_macroquad::egui::{
    Align, Color32, ComboBox, FontId, Key, Label, Layout, Pos2, Response, Sense, Slider, Stroke,
    TextEdit, Ui, pos2, vec2,
};
use tdlab_core::game::Side;

use super::theme;

pub const ROW_HEIGHT: f32 = 21.0;

pub fn paint_side(ui: &Ui, side: Side, centre: Pos2, radius: f32) {
    let (fill, edge) = (theme::side_colour(ui, side), Stroke::new(1.0, theme::FAINT));
    ui.painter().circle(centre, radius, fill, edge);
}

pub fn side_dot(ui: &mut Ui, side: Side) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
    paint_side(ui, side, rect.center(), 7.0);
}

/// A square of colour that says which arrows or which line something has.
pub fn swatch(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
    ui.painter().rect_filled(rect.shrink(2.0), 3, colour);
}

/// A swatch and a name, which stay on one line.
pub fn legend_entry(ui: &mut Ui, colour: Color32, name: &str) {
    let text = theme::faint(format!("■ {name}")).color(theme::legible(colour));
    ui.add(Label::new(text).extend());
}

/// Returns whether the button beside the title was clicked.
pub fn heading(ui: &mut Ui, title: &str, button: Option<&str>) -> bool {
    let mut is_clicked = false;
    ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_clicked = button.is_some_and(|name| theme::button(ui, name));
        });
    });
    is_clicked
}

/// A number of points with its sign.
pub fn signed(points: f32) -> String {
    tdlab_core::stats::signed(points, 3).replace('-', "−")
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

pub fn speed_slider(ui: &mut Ui, speed: &mut f32, width: f32) {
    ui.spacing_mut().slider_width = width;
    theme::note(ui, "Speed");
    let slider = Slider::new(speed, 0.25..=16.0).logarithmic(true);
    ui.add(slider.max_decimals(2).suffix("×"));
}

/// A menu that takes the rest of its row.
pub fn wide_menu(ui: &Ui, id: impl std::hash::Hash, chosen: String) -> ComboBox {
    let menu = ComboBox::from_id_salt(id).width(ui.available_width());
    menu.height(420.0).truncate().selected_text(chosen)
}

/// Text in a row, over a span that is given as shares of the row's width.
pub struct Cell {
    text: String,
    colour: Color32,
    span: [f32; 2],
    is_flush_right: bool,
    size: f32,
}

impl Cell {
    pub fn new(text: String, colour: Color32, span: [f32; 2]) -> Self {
        Self {
            text,
            colour,
            span,
            is_flush_right: false,
            size: 13.0,
        }
    }

    pub fn small(self) -> Self {
        Self { size: 11.5, ..self }
    }

    pub fn flush_right(mut self) -> Self {
        self.is_flush_right = true;
        self
    }
}

/// A clickable line of cells.
pub fn row(ui: &mut Ui, is_marked: bool, cells: &[Cell]) -> Response {
    let size = vec2(ui.available_width(), ROW_HEIGHT);
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    let response = response.with_new_rect(rect);
    if !ui.is_rect_visible(rect) {
        return response;
    }
    let painter = ui.painter();
    if is_marked {
        painter.rect_filled(rect, 4, ui.visuals().selection.bg_fill);
    } else if response.hovered() {
        painter.rect_filled(rect, 4, theme::RAISED);
    }
    for cell in cells {
        let [left, right] = cell.span.map(|share| rect.left() + share * rect.width());
        let font = FontId::proportional(cell.size);
        let mut job = LayoutJob::simple_singleline(cell.text.clone(), font, cell.colour);
        job.wrap = TextWrapping::truncate_at_width(right - left);
        let galley = ui.fonts(|fonts| fonts.layout_job(job));
        let mut corner = pos2(left, rect.center().y - galley.size().y / 2.0);
        if cell.is_flush_right {
            corner.x = right - galley.size().x;
        }
        painter.galley(corner, galley, cell.colour);
    }
    response
}

pub fn name_and_value(ui: &mut Ui, name: &str, value: String, colour: Color32, is_marked: bool) {
    let name = Cell::new(name.into(), colour, [0.015, 0.7]);
    let value = Cell::new(value, colour, [0.7, 0.99]).flush_right();
    row(ui, is_marked, &[name, value]);
}

/// Keeps room for so many rows, so that what lies below stays still.
pub fn room_for_rows(ui: &mut Ui, rows: f32, contents: &mut dyn FnMut(&mut Ui)) {
    ui.allocate_ui(vec2(ui.available_width(), rows * ROW_HEIGHT), |ui| {
        ui.set_min_height(rows * ROW_HEIGHT);
        contents(ui);
    });
}

/// A field for a path, with a button. Returns the path once it is confirmed, without any quotes
/// that came with it.
pub fn path_field(ui: &mut Ui, text: &mut String, hint: &str, button: &str) -> Option<String> {
    let row = ui.horizontal(|ui| {
        let field = TextEdit::singleline(text).hint_text(hint).margin(5);
        let field = ui.add(field.desired_width(ui.available_width() - 78.0));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let path = text.trim().trim_matches(['"', '\'']);
        let is_confirmed = theme::action(ui, button, !path.is_empty(), None) || is_entered;
        (is_confirmed && !path.is_empty()).then(|| path.to_owned())
    });
    row.inner
}
