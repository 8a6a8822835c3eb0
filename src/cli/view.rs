//! `tdlab view`.

use std::path::PathBuf;

use serde_json::json;

use super::output::Output;
use super::which_game::WhichGame;
use crate::Result;
use crate::game::with_game;
use crate::library::{Library, data_folder};
use crate::viewer::{App, Session, Start, show};

const SIDES: std::ops::RangeInclusive<u16> = 200..=8192;

/// Watch checkpoints play in 3D, play against them, or train one
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab view checkpoints/published/width-study")]
pub struct Args {
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    game: WhichGame,
    /// The window's size [default: 1280x720; 960x540 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u16; 2]>,
    /// Save a picture of the window, and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Record the window, and exit
    #[arg(long, value_name = "FILE.gif")]
    gif: Option<PathBuf>,
    /// How long the GIF is
    #[arg(long, default_value = "12", requires = "gif", value_parser = super::seconds)]
    seconds: f32,
    /// Measure frames a second with the board in motion, and exit
    #[arg(long, conflicts_with_all = ["screenshot", "gif"])]
    benchmark: bool,
}

fn size(text: &str) -> Result<[u16; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| {
        format!("expected a size such as 1280x720, with sides from {} to {}", SIDES.start(), SIDES.end())
    })
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let size = self.size.unwrap_or(if self.gif.is_some() { [960, 540] } else { [1280, 720] });
        let pictures: Vec<String> =
            self.screenshot.iter().chain(&self.gif).map(|path| path.display().to_string()).collect();
        let session = match (pictures.is_empty(), self.benchmark) {
            (false, _) => {
                Session::Capture { screenshot: self.screenshot, gif: self.gif, gif_seconds: self.seconds }
            }
            (_, true) => Session::Benchmark,
            _ => Session::Interactive,
        };
        let name = match self.start.resume {
            Some(id) => Library::open(&data_folder())?.find(id)?.game,
            None => self.game.given(self.start.named()),
        };
        let is_for_picture = !matches!(session, Session::Interactive);

        match with_game!(name, game => show(App::new(&game, self.start, is_for_picture)?, size, session))? {
            Some(rate) => output.print(
                || json!({ "frames_per_second": rate }),
                || format!("{rate:.1} frames a second at {}×{}", size[0], size[1]),
            ),
            None if pictures.is_empty() => Ok(()),
            None => {
                output.print(|| json!({ "saved": pictures }), || format!("Saved {}", pictures.join(" and ")))
            }
        }
    }
}
