//! Two faults of the libraries under the window, which would spoil copying and pasting.

use egui_macroquad::egui::{Context, Event, OutputCommand};
use macroquad::input::{KeyCode, is_key_down};

/// On X11 the letter of a shortcut also arrives as text, just before it. A paste would begin with a
/// `v`.
pub fn drop_letters_of_shortcuts(context: &Context) {
    let is_letter = |event: &Event| matches!(event, Event::Text(text) if text.chars().count() == 1);
    let is_shortcut = |event: &Event| match event {
        Event::Key {
            modifiers, pressed, ..
        } => *pressed && modifiers.command && !modifiers.alt,
        Event::Text(_) => !is_letter(event),
        _ => matches!(event, Event::Copy | Event::Cut),
    };
    let is_doubled = |pair: &[Event]| is_letter(&pair[0]) && is_shortcut(&pair[1]);
    context.input_mut(|input| {
        while let Some(at) = input.events.windows(2).position(is_doubled) {
            input.events.remove(at);
        }
    });
}

/// macroquad empties the clipboard while the keys that copy are down, so the text is put back once
/// they are up.
#[derive(Default)]
pub struct Copied(Option<String>);

impl Copied {
    /// For the end of each frame.
    pub fn keep(&mut self, context: &Context) {
        let is_held = is_key_down(KeyCode::C) || is_key_down(KeyCode::X);
        if let Some(text) = self.0.take_if(|_| !is_held) {
            macroquad::miniquad::window::clipboard_set(&text);
        }
        for command in context.output(|output| output.commands.clone()) {
            if let OutputCommand::CopyText(text) = command {
                self.0 = Some(text);
            }
        }
    }
}
