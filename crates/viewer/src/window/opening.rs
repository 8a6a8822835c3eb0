//! Opening the window, and saying why that cannot be done.

use std::cell::Cell;
use std::panic::{self};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use macroquad::conf::Conf;
use tdlab_core::{Error, Result, fault};

use super::any_app::{AnyApp, Opener};
use super::frames::{self, Session};

const ADVICE: &str = if cfg!(target_os = "linux") {
    "\nThe viewer needs an X display (or XWayland) with libX11, libXi, libxkbcommon and libGL. \
     On a machine without a screen, put `xvfb-run -a` before a command with --screenshot or --gif."
} else {
    ""
};

static HAS_OPENED: AtomicBool = AtomicBool::new(false);

/// Runs the window until it closes. A benchmark gives its frames a second.
pub fn show(
    app: Box<dyn AnyApp>,
    games: Vec<Opener>,
    size: [u16; 2],
    session: Session,
) -> Result<Option<f64>> {
    let display = std::env::var_os("DISPLAY").unwrap_or_default();
    if cfg!(target_os = "linux") && display.is_empty() {
        let problem = format!("there is no display: DISPLAY is not set{ADVICE}");
        return Err(Error::Failed(problem));
    }
    let conf = Conf {
        miniquad_conf: macroquad::window::Conf {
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
    let open = || {
        let outcome = Rc::new(Cell::new(Ok(None)));
        let reported = outcome.clone();
        macroquad::Window::from_config(conf, async move {
            HAS_OPENED.store(true, Ordering::Relaxed);
            reported.set(frames::run(app, games, session).await);
        });
        outcome.replace(Ok(None))
    };

    // miniquad reports a missing display or library by panicking. That becomes an ordinary error.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if HAS_OPENED.load(Ordering::Relaxed) {
            usual_hook(info);
        }
    }));
    fault::catch_all(explain, open)
}

fn explain(cause: String) -> String {
    if HAS_OPENED.load(Ordering::Relaxed) {
        return "the viewer crashed; see the message above".into();
    }

    format!("cannot open a window: {cause}{ADVICE}")
}
