//! Watching a recorded or a fresh game, with a network's opinion of every turn.

use std::path::{Path, PathBuf};

use super::{Advisor, Choice, RunEntry, Task, Timeline, player_title};
use crate::game::{Details, Transcript};
use crate::library::Library;
use crate::play::{Table, load_player, record};
use crate::viewer::scene::Viewable;
use crate::{Error, Result};

/// How long a fresh game's result stays up before the next game starts.
const PAUSE_SECONDS: f32 = 3.0;
/// Alternatives kept for each turn.
const ALTERNATIVES: usize = 4;

/// Where the games come from.
#[derive(Clone)]
pub enum Showing {
    /// `game` counts from 0 through the file's games.
    File { path: PathBuf, game: u64 },
    /// A game of the library in this folder.
    Saved { folder: PathBuf, id: i64 },
    /// A checkpoint plays itself. `game` picks the dice.
    Checkpoint { path: PathBuf, game: u64 },
    /// `game` counts from 0 through a checkpoint's recorded games and on into fresh ones.
    Run { entry: Box<RunEntry>, checkpoints: Vec<u64>, checkpoint: usize, game: u64 },
}

impl Showing {
    /// What to show for a path, and the runs that it holds. Among several runs, the user must pick.
    pub fn locate(path: &Path, game: &str, seed: u64) -> Result<(Option<Self>, Vec<RunEntry>)> {
        if path.metadata().map_err(|cause| Error::in_file(path, cause))?.is_dir() {
            let runs = RunEntry::find(path, game)?;
            Ok(((runs.len() == 1).then(|| Self::run(runs[0].clone())), runs))
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("safetensors")) {
            Ok((Some(Self::Checkpoint { path: path.to_owned(), game: seed }), Vec::new()))
        } else {
            Ok((Some(Self::file(path.to_owned())), Vec::new()))
        }
    }

    /// The checkpoint that is playing, as a player's name.
    pub fn player(&self) -> Option<String> {
        let path = match self {
            Self::File { path, .. } => checkpoint_beside(path)?,
            Self::Saved { .. } => return None,
            Self::Checkpoint { path, .. } => path.clone(),
            Self::Run { entry, checkpoints, checkpoint, .. } => {
                entry.run.folder.checkpoint_path(*checkpoints.get(*checkpoint)?)
            }
        };
        Some(path.to_string_lossy().into_owned())
    }

    pub fn file(path: PathBuf) -> Self {
        Self::File { path, game: 0 }
    }

    /// A run's newest checkpoint.
    pub fn run(entry: RunEntry) -> Self {
        let checkpoints = entry.run.folder.checkpoints().unwrap_or_default();
        Self::Run {
            checkpoint: checkpoints.len().saturating_sub(1),
            checkpoints,
            entry: Box::new(entry),
            game: 0,
        }
    }
}

/// An advisor's view of one turn.
pub struct Opinion<M> {
    /// The best few moves and the one played, each with its rank from 1.
    pub choices: Vec<(usize, Choice<M>)>,
    /// The probability that `First` wins after the move played.
    pub win: Option<f32>,
    pub is_blunder: bool,
}

impl<M: PartialEq> Opinion<M> {
    fn new(ranked: Vec<Choice<M>>, played: M, blunder: f32) -> Self {
        let (win, loss) = ranked
            .iter()
            .find(|choice| choice.mv == played)
            .map_or((None, 0.0), |choice| (choice.win, ranked[0].score - choice.score));
        let choices =
            (1..).zip(ranked).filter(|(rank, choice)| *rank <= ALTERNATIVES || choice.mv == played).collect();
        // Only a network, which also knows the chance to win, scores in points.
        Self { choices, win, is_blunder: win.is_some() && loss >= blunder }
    }
}

/// One game, ready to watch.
pub struct Reel<G: Viewable> {
    pub timeline: Timeline<G>,
    pub details: Details,
    /// The time that each side used, if it is known.
    pub seconds: Option<[f64; 2]>,
    /// `First`'s points, if the players ended the game early.
    pub agreed_result: Option<i8>,
    pub advisor: String,
    /// One for each turn.
    pub opinions: Vec<Opinion<G::Move>>,
    /// Which game of its source it is.
    pub place: String,
    /// Why it stops early, if it does.
    pub problem: Option<String>,
    pub is_fresh: bool,
}

/// Who judges the games.
#[derive(Clone)]
pub struct Judges {
    /// The user's choice, for every game.
    pub named: Option<String>,
    /// For games that no checkpoint played.
    pub usual: String,
}

impl<G: Viewable> Reel<G> {
    fn load(game: &G, showing: &Showing, judges: &Judges) -> Result<Self> {
        let (file, number) = match showing {
            Showing::File { path, game } => (Some(path.clone()), *game),
            Showing::Saved { .. } => (None, 0),
            Showing::Checkpoint { game, .. } => (None, *game),
            Showing::Run { entry, checkpoints, checkpoint, game } => {
                let records = checkpoints.get(*checkpoint).map(|&games| entry.run.folder.records(games));
                (records.and_then(|records| records.into_iter().nth(*game as usize)), *game)
            }
        };
        let checkpoint = showing.player();
        let mut seconds = None;
        let (Transcript { mut details, moves, problem, agreed_result }, place) = match (showing, &file) {
            (Showing::Saved { folder, id }, _) => {
                let (card, transcript) = Library::open(folder)?.load(game, *id)?;
                seconds = Some(card.seconds).filter(|seconds| *seconds != [0.0; 2]);
                (transcript, String::new())
            }
            (_, Some(path)) => {
                let mut games = record::load(game, path)?;
                let (at, count) = (number as usize % games.len(), games.len());
                (
                    games.swap_remove(at),
                    if count > 1 { format!("game {} of {count}", at + 1) } else { "recorded".into() },
                )
            }
            (_, None) => {
                let player = load_player(game, checkpoint.as_deref().unwrap_or_default())?;
                let moves = Table::new(game, [&*player, &*player]).record(number, 0)?;
                (Transcript::new(Default::default(), moves), "fresh".into())
            }
        };
        let judge = judges.named.as_ref().or(checkpoint.as_ref()).unwrap_or(&judges.usual);
        let timeline = Timeline::new(game, &moves);
        let mut advisor = Advisor::named(game, judge)?;
        let opinion = |turn| {
            let (_, state, played) = timeline.turn(turn);
            advisor.rank(state, Some(played)).map(|ranked| Opinion::new(ranked, played, G::BLUNDER))
        };
        let opinions = (1..=timeline.turns()).map(opinion).collect::<Result<_>>()?;
        if checkpoint.is_some() {
            details.players = ["self-play"; 2].map(String::from);
        }
        Ok(Self {
            timeline,
            details,
            seconds,
            agreed_result,
            advisor: player_title(judge),
            opinions,
            place,
            problem,
            is_fresh: file.is_none() && checkpoint.is_some(),
        })
    }

    /// Jumps to the next blunder, or from the last to the first.
    pub fn next_blunder(&mut self) {
        let blunders =
            || (1..).zip(&self.opinions).filter(|(_, opinion)| opinion.is_blunder).map(|(turn, _)| turn);
        if let Some(turn) = blunders().find(|&turn| turn > self.timeline.current_turn()).or(blunders().next())
        {
            self.timeline.seek(turn);
        }
    }
}

/// The checkpoint that played a game in a run folder, whose file is named `GAMES-NUMBER.json`.
fn checkpoint_beside(game: &Path) -> Option<PathBuf> {
    let games = game.file_stem()?.to_str()?.split_once('-')?.0.parse().ok()?;
    Some(crate::net::checkpoint::path_in_run(game.parent()?.parent()?, games)).filter(|path| path.exists())
}

pub struct Replay<G: Viewable> {
    game: G,
    judges: Judges,
    pub showing: Showing,
    pub reel: Reel<G>,
    loading: Task<Reel<G>>,
    seconds_at_end: f32,
}

impl<G: Viewable> Replay<G> {
    /// Loads the first game on the calling thread, and starts it.
    pub fn open(game: &G, showing: Showing, judges: Judges) -> Result<Self> {
        let mut reel = Reel::load(game, &showing, &judges)?;
        reel.timeline.play();
        Ok(Self { game: game.clone(), judges, showing, reel, loading: Task::default(), seconds_at_end: 0.0 })
    }

    /// Loads what `showing` has been changed to, in the background.
    pub fn reload(&mut self) {
        let game = self.game.clone();
        let showing = self.showing.clone();
        let judges = self.judges.clone();
        self.loading = Task::spawn(move || Reel::load(&game, &showing, &judges));
    }

    pub fn next_game(&mut self) {
        if let Showing::File { game, .. } | Showing::Checkpoint { game, .. } | Showing::Run { game, .. } =
            &mut self.showing
        {
            *game = game.wrapping_add(1);
            self.reload();
        }
    }

    /// Play or pause; at the end, start again.
    pub fn toggle(&mut self) {
        let timeline = &mut self.reel.timeline;
        if timeline.is_at_end() {
            timeline.seek(0);
        }
        if timeline.is_playing() { timeline.pause() } else { timeline.play() }
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        let was_playing = self.reel.timeline.is_playing();
        self.reel.timeline.tick(seconds);
        // Only a game that has played to its end leads on to the next: one that was wound there stays.
        let is_resting = self.reel.timeline.is_at_end() && (was_playing || self.seconds_at_end > 0.0);
        self.seconds_at_end = if is_resting { self.seconds_at_end + seconds } else { 0.0 };
        if self.seconds_at_end > PAUSE_SECONDS && self.reel.is_fresh && !self.loading.is_busy() {
            self.seconds_at_end = 0.0;
            self.next_game();
        }
        if let Some(reel) = self.loading.poll() {
            self.reel = reel?;
            self.reel.timeline.play();
        }
        Ok(())
    }
}
