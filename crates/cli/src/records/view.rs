//! `tdlab view`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_games::backgammon::formats::pasted_text::Pasted;
use tdlab_viewer::library::{Library, data_folder};
use tdlab_viewer::{Screen, Session, Start, openers, show};

use crate::backgammon::stakes::match_length;
use crate::terminal::arguments::{count, number_in, seconds};
use crate::terminal::output::Output;
use crate::terminal::paths::runs_meant;
use crate::terminal::progress::spinner;
use crate::terminal::which_game::{WhichGame, game_named};

const SIDES: std::ops::RangeInclusive<u16> = 200..=8192;

/// Watch checkpoints play in 3D, compare two, play against them, or train one
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab view checkpoints/published/80-against-160")]
pub struct Args {
    /// A checkpoint, a run's folder, an experiment's folder or file, a game or match file, or an
    /// XGID or GNU ID; without one, the viewer starts a game
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// A second checkpoint, run or configuration, to play against the first and be compared with it
    #[arg(value_name = "RIVAL")]
    rival: Option<PathBuf>,
    /// The rest of an ID that was pasted without quotes.
    #[arg(hide = true)]
    more: Vec<PathBuf>,
    /// The screen to open
    #[arg(long, ignore_case = true, value_parser = screen_parser())]
    screen: Option<Screen>,
    /// Who plays the first side: human, or a player as for `match` [default: human]
    #[arg(long, visible_alias = "first", value_name = "P")]
    white: Option<String>,
    /// Who plays the second side [default: champion]
    #[arg(long, visible_alias = "second", value_name = "P")]
    black: Option<String>,
    /// Play a backgammon match to this many points
    #[arg(long, value_name = "N", value_parser = match_length)]
    length: Option<u8>,
    /// Who gives hints and judges replays [default: champion, or the checkpoint that is being
    /// replayed]
    #[arg(long, value_name = "P")]
    player: Option<String>,
    /// Open the replay paused after this turn, or before it if two networks disagree there
    #[arg(long, value_name = "N")]
    turn: Option<usize>,
    /// Open this game of a file or folder that has several
    #[arg(long, value_name = "N", requires = "path", conflicts_with = "rival", value_parser = count)]
    number: Option<u64>,
    /// Picks the dice of new games [default: different every time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Look straight down
    #[arg(long)]
    top: bool,
    /// Carry on this game of the library
    #[arg(long, value_name = "ID", conflicts_with_all = ["path", "white", "black", "length"])]
    resume: Option<i64>,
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
    #[arg(long, default_value = "12", requires = "gif", value_parser = seconds)]
    seconds: f32,
    /// Measure frames a second with the board in motion, and exit
    #[arg(long, conflicts_with_all = ["screenshot", "gif"])]
    benchmark: bool,
}

fn screen_parser() -> impl TypedValueParser<Value = Screen> {
    PossibleValuesParser::new(["replay", "play", "train", "library"]).map(|name| {
        match &*name.to_lowercase() {
            "play" => Screen::Play,
            "train" => Screen::Train,
            "library" => Screen::Library,
            _ => Screen::Replay,
        }
    })
}

fn size(text: &str) -> Result<[u16; 2], String> {
    if let Some((width, height)) = text.split_once(['x', 'X', '×'])
        && let (Some(width), Some(height)) = (number_in(SIDES, width), number_in(SIDES, height))
    {
        return Ok([width, height]);
    }
    let (least, most) = SIDES.into_inner();
    Err(format!(
        "expected a size such as 1280x720, with sides from {least} to {most}"
    ))
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        self.settle_paths()?;
        let name = game_named(&self.game_name()?)?.facts.name;
        let all = openers();
        let opener = all.iter().find(|opener| opener.name == name);
        let opener = opener.expect("every game has a scene");
        let size = match (self.size, &self.gif) {
            (Some(size), _) => size,
            (None, Some(_)) => [960, 540],
            (None, None) => [1280, 720],
        };
        let pictures = self.screenshot.iter().chain(&self.gif);
        let pictures: Vec<String> = pictures.map(|path| path.display().to_string()).collect();
        let session = if !pictures.is_empty() {
            Session::Capture {
                screenshot: self.screenshot,
                gif: self.gif,
                gif_seconds: self.seconds,
            }
        } else if self.benchmark {
            Session::Benchmark
        } else {
            Session::Interactive
        };

        let spinner = spinner("opening");
        let app = (opener.open)(Start {
            path: self.path,
            rival: self.rival,
            screen: self.screen,
            white: self.white,
            black: self.black,
            length: self.length,
            player: self.player,
            turn: self.turn,
            number: self.number,
            seed: self.seed,
            top: self.top,
            resume: self.resume,
            is_for_picture: !matches!(session, Session::Interactive),
        })?;
        spinner.finish_and_clear();
        match show(app, all, size, session)? {
            Some(rate) => output.print(
                || json!({ "frames_per_second": rate }),
                || format!("{rate:.1} frames a second at {}×{}", size[0], size[1]),
            ),
            None if pictures.is_empty() => Ok(()),
            None => output.print(
                || json!({ "saved": pictures }),
                || format!("Saved {}", pictures.join(" and ")),
            ),
        }
    }

    /// The shell splits a pasted ID at its spaces, and a path may stand for a folder of runs.
    fn settle_paths(&mut self) -> Result<()> {
        let mut words = self.path.iter().chain(&self.rival).chain(&self.more);
        let text = Vec::from_iter(words.clone().map(|word| word.to_string_lossy())).join(" ");
        if !words.any(|word| word.exists()) && Pasted::find(&text).is_some() {
            self.path = Some(text.into());
            self.rival = None;
        } else if let Some(third) = self.more.first() {
            let third = third.display();
            refuse!("`view` takes one path, or two to compare, and {third} is a third");
        }
        for path in self.path.iter_mut().chain(&mut self.rival) {
            *path = runs_meant(path)?;
        }
        Ok(())
    }

    fn game_name(&self) -> Result<String> {
        if let Some(id) = self.resume {
            return Ok(Library::open(&data_folder())?.find(id)?.game);
        }
        let paths = self.path.iter().chain(&self.rival).map(PathBuf::as_path);
        let players = self.white.iter().chain(&self.black).chain(&self.player);
        Ok(self.game.given(paths.chain(players.map(Path::new))))
    }
}
