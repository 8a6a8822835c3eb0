//! The window and its frame loop, and the modes that draw something and exit.

use std::cell::Cell;
use std::panic;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use egui_macroquad::egui;
use macroquad::prelude::*;
use tdlab_core::{Error, Result, fault, files};

use super::board_view::Viewport;
use super::capture::Gif;
use super::clipboard::Copied;
use super::render::{Canvas, Edges, Lens, Stage};
use super::screens::theme;
use super::start::{Opener, Start};
use super::{capture, clipboard};

/// egui needs a few frames to find the sizes of its panels.
const SETTLING_FRAMES: usize = 4;
const BENCHMARK: Duration = Duration::from_secs(5);
/// Without a vertical sync to wait for, an idle window would take a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(14);
const IDLE_FRAME: Duration = Duration::from_millis(33);
/// After this many slow frames running, only a still scene has its edges smoothed.
const SLOW_FRAMES: u8 = 4;
const SLOW_FRAME_SECONDS: f32 = 0.045;
/// Frames of stillness before a rough picture is smoothed, so that it is not done between two
/// turns.
const STILL_FRAMES: u8 = 4;

static HAS_OPENED: AtomicBool = AtomicBool::new(false);

/// One game's screens, as the window uses them.
pub trait AnyApp {
    fn game(&self) -> &'static str;
    fn tick(&mut self, seconds: f32);
    /// Lays out the panels, with a menu of `games` that changes `chosen`. Gives `None` on a screen
    /// that has no board.
    fn show(
        &mut self,
        context: &egui::Context,
        games: &[&'static str],
        chosen: &mut &'static str,
    ) -> Option<Viewport>;
    /// Whether anything on the board has moved since this was last asked.
    fn has_moved(&mut self) -> bool;
    fn draw(&self, canvas: &mut Canvas);
    /// Sets a replay going, and picks the first run if none has been picked.
    fn set_going(&mut self) -> Result<()>;
    fn turn_camera(&mut self, yaw: f32, pitch: f32);
    fn report(&mut self, error: Error);
    /// Brings the library up to date with the game that is being played.
    fn save(&mut self);
}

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

/// Runs the window until it closes. A benchmark gives its frames a second.
pub fn show(
    app: Box<dyn AnyApp>,
    games: Vec<Opener>,
    size: [u16; 2],
    session: Session,
) -> Result<Option<f64>> {
    let advice = if cfg!(target_os = "linux") {
        "\nThe viewer needs an X display (or XWayland) with libX11, libXi, libxkbcommon and libGL. \
         On a machine without a screen, put `xvfb-run -a` before a command with --screenshot or --gif."
    } else {
        ""
    };
    if cfg!(target_os = "linux")
        && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty())
    {
        return Err(Error::Failed(format!(
            "there is no display: DISPLAY is not set{advice}"
        )));
    }
    let conf = macroquad::conf::Conf {
        miniquad_conf: Conf {
            window_title: "tdlab".into(),
            window_width: size[0].into(),
            window_height: size[1].into(),
            high_dpi: matches!(session, Session::Interactive),
            ..Default::default()
        },
        draw_call_vertex_capacity: 30_000,
        draw_call_index_capacity: 90_000,
        ..Default::default()
    };
    let outcome = Rc::new(Cell::new(Ok(None)));
    let reported = outcome.clone();

    // miniquad reports a missing display or library by panicking.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if HAS_OPENED.load(Ordering::Relaxed) {
            usual_hook(info);
        }
    }));
    let run = || {
        macroquad::Window::from_config(
            conf,
            async move { reported.set(run(app, games, session).await) },
        )
    };
    panic::catch_unwind(AssertUnwindSafe(|| {
        fault::catch(|| {
            run();
            Ok(())
        })
    }))
    .map_err(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        match HAS_OPENED.load(Ordering::Relaxed) {
            true => Error::Failed("the viewer crashed; see the message above".into()),
            false => Error::Failed(format!(
                "cannot open a window: {}{advice}",
                cause.unwrap_or("no reason was given")
            )),
        }
    })??;
    outcome.replace(Ok(None))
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
}

async fn run(app: Box<dyn AnyApp>, games: Vec<Opener>, session: Session) -> Result<Option<f64>> {
    HAS_OPENED.store(true, Ordering::Relaxed);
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
        let (games, mut chosen) = (
            self.games.iter().map(|game| game.name).collect::<Vec<_>>(),
            self.app.game(),
        );
        egui_macroquad::ui(|context| {
            theme::fit(
                context,
                vec2(screen_width(), screen_height()).into(),
                screen_dpi_scale(),
            );
            clipboard::drop_letters_of_shortcuts(context);
            viewport = self.app.show(context, &games, &mut chosen);
            self.copied.keep(context);
            pixels_per_point = context.pixels_per_point();
        });
        let mut has_changed = false;
        if let Some(Viewport { rect, lens }) = viewport {
            let egui::Rect { min, max } = rect * pixels_per_point;
            let corner = vec2(min.x, min.y).floor();
            let size = vec2(max.x, max.y).ceil() - vec2(min.x, min.y).floor();
            let picture = (lens, size.max(Vec2::ONE).as_uvec2());
            has_changed = self.app.has_moved() || self.drawn != Some(picture);
            self.still_frames = if has_changed {
                0
            } else {
                self.still_frames.saturating_add(1)
            };
            if has_changed || self.still_frames == STILL_FRAMES && self.stage.edges == Edges::Rough
            {
                let edges = if has_changed && self.slow_frames == SLOW_FRAMES {
                    Edges::Rough
                } else {
                    Edges::Smooth
                };
                self.stage
                    .render(picture.1, edges, lens, |canvas| self.app.draw(canvas));
                self.drawn = Some(picture);
            }
            let (corner, size) = (corner / screen_dpi_scale(), size / screen_dpi_scale());
            self.stage
                .present(Rect::new(corner.x, corner.y, size.x, size.y));
        }
        egui_macroquad::draw();
        if chosen != self.app.game() {
            self.change_game(chosen)
                .unwrap_or_else(|error| self.app.report(error));
        }
        has_changed
    }

    fn change_game(&mut self, name: &str) -> Result<()> {
        let opener = self
            .games
            .iter()
            .find(|game| game.name == name)
            .expect("the menu lists these games");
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
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS {
                self.slow_frames + 1
            } else {
                0
            };
        }
        self.frame(seconds.min(0.25))
    }

    async fn interact(&mut self) {
        prevent_quit();
        while !is_quit_requested() {
            let started = Instant::now();
            let is_lively = self.live_frame() || mouse_delta_position() != Vec2::ZERO;
            next_frame().await;
            std::thread::sleep(
                if is_lively {
                    SHORTEST_FRAME
                } else {
                    IDLE_FRAME
                }
                .saturating_sub(started.elapsed()),
            );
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
