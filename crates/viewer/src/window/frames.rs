//! The frame loop, and the modes that draw something and exit.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui_macroquad::egui;
use macroquad::prelude::*;
use tdlab_core::{Result, files};

use super::any_app::{AnyApp, Opener};
use super::capture::{self, Gif};
use super::clipboard::{self, Copied};
use crate::render::{Edges, Lens, Stage};
use crate::screens::{GameMenu, theme};
use crate::start::Start;

/// egui needs a few frames to find the sizes of its panels.
const SETTLING_FRAMES: usize = 4;
const BENCHMARK: Duration = Duration::from_secs(5);
/// Without a vertical sync to wait for, an idle window would take a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(14);
const IDLE_FRAME: Duration = Duration::from_millis(33);
/// The window library can wait for input only without a time limit, and clocks and running
/// experiments need one. So once nothing has happened for a while, it only looks now and then.
const DOZING_AFTER: Duration = Duration::from_secs(2);
const DOZING_FRAME: Duration = Duration::from_millis(250);
/// After this many slow frames running, only a still scene has its edges smoothed.
const SLOW_FRAMES: u8 = 4;
const SLOW_FRAME_SECONDS: f32 = 0.045;
/// Frames of stillness before a rough picture is smoothed, so that it is not done between two
/// turns.
const STILL_FRAMES: u8 = 4;

/// What the window is opened for.
pub enum Session {
    Interactive,
    Capture {
        screenshot: Option<PathBuf>,
        gif: Option<PathBuf>,
        gif_seconds: f32,
    },
    /// Turns the board for a few seconds, so that every frame is drawn in full.
    Benchmark,
}

struct Window {
    app: Box<dyn AnyApp>,
    /// Games that the user has left. They keep their place, and go on training.
    set_aside: Vec<Box<dyn AnyApp>>,
    games: Vec<Opener>,
    copied: Copied,
    stage: Stage,
    /// How the stage's picture was taken.
    drawn: Option<(Lens, UVec2)>,
    slow_frames: u8,
    still_frames: u8,
    /// Whether the user did anything during the latest frame.
    has_input: bool,
}

pub async fn run(
    app: Box<dyn AnyApp>,
    games: Vec<Opener>,
    session: Session,
) -> Result<Option<f64>> {
    egui_macroquad::cfg(theme::install);
    let mut window = Window {
        app,
        set_aside: Vec::new(),
        games,
        copied: Copied::default(),
        stage: Stage::new()?,
        drawn: None,
        slow_frames: 0,
        still_frames: 0,
        has_input: false,
    };
    for _ in 0..SETTLING_FRAMES {
        window.frame(0.0);
        next_frame().await;
    }
    match session {
        Session::Interactive => window.interact().await,
        Session::Capture {
            screenshot,
            gif,
            gif_seconds,
        } => window.capture(screenshot, gif, gif_seconds).await?,
        Session::Benchmark => return Ok(Some(window.benchmark().await)),
    }
    Ok(None)
}

impl Window {
    /// Returns whether the scene had changed.
    fn frame(&mut self, seconds: f32) -> bool {
        self.app.tick(seconds);
        let (mut viewport, mut pixels_per_point) = (None, 1.0);
        let mut menu = GameMenu {
            names: self.games.iter().map(|game| game.name).collect(),
            chosen: self.app.game(),
        };
        egui_macroquad::ui(|context| {
            let size = [screen_width(), screen_height()];
            theme::fit(context, size, screen_dpi_scale());
            clipboard::drop_letters_of_shortcuts(context);
            viewport = self.app.show(context, &mut menu);
            self.copied.keep(context);
            self.has_input =
                context.input(|input| !input.events.is_empty() || input.pointer.any_down());
            pixels_per_point = context.pixels_per_point();
        });
        let has_changed =
            viewport.is_some_and(|view| self.draw_board(view.rect * pixels_per_point, view.lens));
        egui_macroquad::draw();
        if menu.chosen != self.app.game()
            && let Err(error) = self.change_game(menu.chosen)
        {
            self.app.report(error);
        }
        has_changed
    }

    /// `place` is in pixels. Returns whether the scene had changed.
    fn draw_board(&mut self, place: egui::Rect, lens: Lens) -> bool {
        let corner = vec2(place.min.x, place.min.y).floor();
        let size = vec2(place.max.x, place.max.y).ceil() - corner;
        let pixels = size.max(Vec2::ONE).as_uvec2();
        let has_changed = self.app.has_moved() || self.drawn != Some((lens, pixels));
        self.still_frames = self.still_frames.saturating_add(1);
        if has_changed {
            self.still_frames = 0;
        }
        if has_changed || self.still_frames == STILL_FRAMES && self.stage.edges == Edges::Rough {
            let is_slow = has_changed && self.slow_frames == SLOW_FRAMES;
            let edges = if is_slow { Edges::Rough } else { Edges::Smooth };
            self.stage
                .render(pixels, edges, lens, |canvas| self.app.draw(canvas));
            self.drawn = Some((lens, pixels));
        }
        let (corner, size) = (corner / screen_dpi_scale(), size / screen_dpi_scale());
        self.stage
            .present(Rect::new(corner.x, corner.y, size.x, size.y));
        has_changed
    }

    fn change_game(&mut self, name: &str) -> Result<()> {
        let opener = self.games.iter().find(|game| game.name == name);
        let opener = opener.expect("the menu lists these games");
        let next = match self.set_aside.iter().position(|app| app.game() == name) {
            Some(at) => self.set_aside.swap_remove(at),
            None => (opener.open)(Start::default())?,
        };
        self.app.save();
        self.set_aside.push(std::mem::replace(&mut self.app, next));
        self.drawn = None;
        Ok(())
    }

    /// A frame in real time, on a machine that may not keep up.
    fn live_frame(&mut self) -> bool {
        let seconds = get_frame_time();
        if self.still_frames == 0 && self.slow_frames < SLOW_FRAMES {
            let is_slow = seconds > SLOW_FRAME_SECONDS;
            self.slow_frames = if is_slow { self.slow_frames + 1 } else { 0 };
        }
        self.frame(seconds.min(0.5))
    }

    async fn interact(&mut self) {
        prevent_quit();
        let mut last_active = Instant::now();
        while !is_quit_requested() {
            let started = Instant::now();
            let is_idle = !self.live_frame() && !self.has_input;
            next_frame().await;
            if !is_idle {
                last_active = started;
            }
            let least = match is_idle {
                false => SHORTEST_FRAME,
                true if last_active.elapsed() < DOZING_AFTER => IDLE_FRAME,
                true => DOZING_FRAME,
            };
            std::thread::sleep(least.saturating_sub(started.elapsed()));
        }
        self.app.save();
    }

    async fn capture(
        &mut self,
        screenshot: Option<PathBuf>,
        gif: Option<PathBuf>,
        gif_seconds: f32,
    ) -> Result<()> {
        if let Some(path) = screenshot {
            self.frame(0.0);
            files::save(&path, tdlab_report::png(capture::grab().into())?)?;
            next_frame().await;
        }
        let Some(path) = gif else { return Ok(()) };
        self.app.set_going()?;
        let mut gif = Gif::default();
        for _ in 0..(gif_seconds / Gif::FRAME_SECONDS).ceil() as usize {
            self.frame(Gif::FRAME_SECONDS);
            gif.add(&capture::grab())?;
            next_frame().await;
        }
        gif.save(&path)
    }

    async fn benchmark(&mut self) -> f64 {
        let (started, mut frames) = (Instant::now(), 0.0);
        while started.elapsed() < BENCHMARK {
            self.app
                .turn_camera(0.002 * if frames % 40.0 < 20.0 { 1.0 } else { -1.0 }, 0.0);
            self.live_frame();
            next_frame().await;
            frames += 1.0;
        }
        frames / started.elapsed().as_secs_f64()
    }
}
