//! Colours, type and the few styled widgets.

use std::sync::Arc;

use egui_macroquad::egui;
use egui_macroquad::egui::{
    Button, Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Frame, Key, RichText,
    Stroke, TextStyle, Ui, vec2,
};
use tdlab_core::game::{Colour, IVORY_AND_EBONY, Side};

pub const PANEL: Color32 = Color32::from_rgb(24, 27, 34);
pub const WELL: Color32 = Color32::from_rgb(15, 17, 22);
pub const RAISED: Color32 = Color32::from_rgb(44, 49, 61);
pub const TEXT: Color32 = Color32::from_rgb(224, 227, 234);
pub const FAINT: Color32 = Color32::from_rgb(146, 153, 168);
pub const ACCENT: Color32 = Color32::from_rgb(240, 184, 74);
pub const TROUBLE: Color32 = Color32::from_rgb(255, 138, 122);
/// For two moves or networks that are set against each other. Colour-blind eyes can tell them apart
/// too.
pub const RIVALS: [Color32; 2] = [
    Color32::from_rgb(80, 190, 255),
    Color32::from_rgb(255, 140, 50),
];

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The same colour for text, which needs more contrast than a line does.
pub fn legible(colour: Color32) -> Color32 {
    colour.lerp_to_gamma(Color32::WHITE, 0.25)
}

/// Holds for every dot that stands for a side, until the game changes.
pub fn set_side_colours(context: &Context, colours: [Colour; 2]) {
    context.data_mut(|data| data.insert_temp(egui::Id::NULL, colours));
}

pub fn side_colour(ui: &Ui, side: Side) -> Color32 {
    let colours: Option<[Colour; 2]> = ui.data(|data| data.get_temp(egui::Id::NULL));
    colour(colours.unwrap_or(IVORY_AND_EBONY)[side.index()])
}

/// The least room that the panels are laid out for, and the most before they start to grow.
const SMALLEST_LAYOUT: [f32; 2] = [1000.0, 680.0];
const LARGEST_LAYOUT: [f32; 2] = [1700.0, 1000.0];

pub fn install(context: &Context) {
    // egui's own font has no λ.
    let mut fonts = FontDefinitions::default();
    let dejavu = FontData::from_static(dejavu::sans::regular());
    fonts.font_data.insert("DejaVu".into(), Arc::new(dejavu));
    let family = fonts.families.entry(FontFamily::Proportional).or_default();
    family.insert(0, "DejaVu".into());
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    // egui-macroquad divides the wheel by 90 as Windows needs, but X11 reports single lines.
    let lines = if cfg!(target_os = "linux") { 90.0 } else { 1.0 };
    context.options_mut(|options| options.line_scroll_speed = lines * 50.0);
    // On a slow machine a frame can pass between the press and the release, and the click must
    // still count.
    context.options_mut(|options| options.input_options.max_click_duration = 10.0);
    context.style_mut(|style| {
        for (text, size) in [
            (TextStyle::Body, 14.0),
            (TextStyle::Button, 14.0),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 18.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(10.0, 5.0);
        style.spacing.interact_size.y = 24.0;
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = Color32::from_rgb(96, 76, 36);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 226, 166));
        visuals.slider_trailing_fill = true;
        visuals.widgets.noninteractive.bg_stroke.color = RAISED;
        let widgets = &mut visuals.widgets;
        widgets.inactive.weak_bg_fill = RAISED;
        widgets.inactive.bg_fill = RAISED;
        for widget in [
            &mut widgets.noninteractive,
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
            &mut widgets.open,
        ] {
            widget.corner_radius = 5.into();
            widget.fg_stroke.color = TEXT;
        }
    });
}

/// Scales the panels down for a small window and up for a huge one.
pub fn fit(context: &Context, window: [f32; 2], dpi_scale: f32) {
    let ratio = |layout: [f32; 2]| (window[0] / layout[0]).min(window[1] / layout[1]);
    let zoom = ratio(SMALLEST_LAYOUT).clamp(0.4, ratio(LARGEST_LAYOUT).max(1.0));
    // Each new size builds the fonts again, so sizes come in steps.
    context.set_pixels_per_point(dpi_scale * (zoom * 20.0).floor() / 20.0);
}

pub fn panel(margin: i8) -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(margin)
}

pub fn dialog() -> Frame {
    panel(14).stroke(Stroke::new(1.0, ACCENT)).corner_radius(8)
}

pub fn side_panel(context: &Context, contents: impl FnOnce(&mut Ui)) {
    egui::SidePanel::right("side")
        .exact_width(340.0)
        .resizable(false)
        .frame(panel(14))
        .show(context, contents);
}

pub fn top_panel(context: &Context, name: &'static str, contents: impl FnOnce(&mut Ui)) {
    let top = egui::TopBottomPanel::top(name).frame(panel(8));
    top.show(context, contents);
}

pub fn bottom_panel(context: &Context, name: &'static str, contents: impl FnOnce(&mut Ui)) {
    let bottom = egui::TopBottomPanel::bottom(name).frame(panel(10));
    bottom.show(context, contents);
}

pub fn modal(name: &'static str) -> egui::Modal {
    egui::Modal::new(name.into()).frame(dialog())
}

/// A label that is cut short, and never wrapped.
pub fn line(ui: &mut Ui, text: impl Into<egui::WidgetText>) {
    ui.add(egui::Label::new(text).truncate());
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.label(faint(text));
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(FAINT)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    line(ui, faint(title));
}

pub fn banner(ui: &mut Ui, text: &str) {
    let frame = Frame::NONE
        .fill(WELL.gamma_multiply(0.94))
        .stroke(Stroke::new(1.0, ACCENT))
        .corner_radius(8)
        .inner_margin(vec2(22.0, 9.0));
    frame.show(ui, |ui| {
        ui.add(egui::Label::new(RichText::new(text).size(20.0).color(ACCENT)).extend())
    });
}

/// Whether a shortcut has been pressed, outside any text field.
pub fn pressed(context: &Context, key: Key) -> bool {
    !context.wants_keyboard_input() && context.input(|input| input.key_pressed(key))
}

fn activated(ui: &mut Ui, button: Button, is_enabled: bool, key: Option<Key>) -> bool {
    let response = ui.add_enabled(is_enabled, button);
    let Some(key) = key else {
        return response.clicked();
    };
    let response = response.on_hover_text(format!("Key: {}", key.name()));
    response.clicked() || is_enabled && pressed(ui.ctx(), key)
}

/// A button with an optional shortcut. Returns whether either was used.
pub fn action(ui: &mut Ui, name: &str, is_enabled: bool, key: Option<Key>) -> bool {
    activated(ui, Button::new(name), is_enabled, key)
}

/// One that is always enabled, and has no shortcut.
pub fn button(ui: &mut Ui, name: &str) -> bool {
    action(ui, name, true, None)
}

/// The wide button for the thing to do next.
pub fn main_action(ui: &mut Ui, name: &str, is_enabled: bool, key: Option<Key>) -> bool {
    let ink = if is_enabled { WELL } else { TEXT };
    let fill = if is_enabled { ACCENT } else { RAISED };
    let button = Button::new(RichText::new(name).size(16.0).color(ink))
        .fill(fill)
        .min_size(vec2(ui.available_width(), 36.0));
    ui.vertical_centered(|ui| activated(ui, button, is_enabled, key))
        .inner
}
