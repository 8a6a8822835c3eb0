//! Watching a recorded or a fresh game, with a network's opinion of every turn.

use std::path::{Path, PathBuf};

use super::{Advisor, Choice, RunEntry, Task, Timeline, player_title};
use crate::play::{GameRecord, Table, load_player};
use crate::viewer::scene::Viewable;
use crate::{Error, Result};

/// How long a fresh game's result stays up before the next game starts.
const PAUSE_SECONDS: f32 = 3.0;
/// Alternatives kept for each turn.
const ALTERNATIVES: usize = 4;

/// Where the games come from.
#[derive(Clone)]
pub enum Showing {
    File(PathBuf),
    /// A checkpoint plays itself. `game` picks the dice.
    Checkpoint {
        path: PathBuf,
        game: u64,
    },
    /// `game` counts from 0 through a checkpoint's recorded games and on into fresh ones.
    Run {
        entry: Box<RunEntry>,
        checkpoints: Vec<u64>,
        checkpoint: usize,
        game: u64,
    },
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
            Ok((Some(Self::File(path.to_owned())), Vec::new()))
        }
    }

    /// The checkpoint that is playing, as a player's name.
    pub fn player(&self) -> Option<String> {
        let path = match self {
            Self::File(path) => checkpoint_beside(path)?,
            Self::Checkpoint { path, .. } => path.clone(),
            Self::Run { entry, checkpoints, checkpoint, .. } => {
                entry.run.folder.checkpoint_path(*checkpoints.get(*checkpoint)?)
            }
        };
        Some(path.to_string_lossy().into_owned())
    }

    /// A run's newest checkpoint.
    pub fn run(entry: RunEntry) -> Self {
        let checkpoints = entry.run.folder.checkpoints();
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
}

/// One game, ready to watch.
pub struct Reel<G: Viewable> {
    pub timeline: Timeline<G>,
    pub players: [String; 2],
    pub advisor: String,
    /// One for each turn.
    pub opinions: Vec<Opinion<G::Move>>,
    pub is_fresh: bool,
}

impl<G: Viewable> Reel<G> {
    fn load(
        game: &G,
        showing: &Showing,
        advisor: Option<&str>,
        spare_advisor: Option<String>,
    ) -> Result<Self> {
        let (file, number) = match showing {
            Showing::File(path) => (Some(path.clone()), 0),
            Showing::Checkpoint { game, .. } => (None, *game),
            Showing::Run { entry, checkpoints, checkpoint, game } => {
                let records = checkpoints.get(*checkpoint).map(|&games| entry.run.folder.records(games));
                (records.and_then(|records| records.into_iter().nth(*game as usize)), *game)
            }
        };
        let checkpoint = showing.player();
        let record = match &file {
            Some(path) => GameRecord::load(game, path)?,
            None => {
                let name = checkpoint.clone().unwrap_or_default();
                let player = load_player(game, &name)?;
                GameRecord {
                    moves: Table::new(game, [&*player, &*player]).record(number, 0),
                    players: [name.clone(), name],
                }
            }
        };
        let mut advisor = match advisor.or(checkpoint.as_deref()) {
            Some(name) => Advisor::named(game, name)?,
            None => Advisor::best_of(
                game,
                &record.players.iter().cloned().chain(spare_advisor).collect::<Vec<_>>(),
            )?,
        };

        let timeline = Timeline::new(game, &record.moves);
        let opinion = |turn| {
            let (_, state, played) = timeline.turn(turn);
            let ranked = (1..).zip(advisor.rank(state));
            let choices: Vec<_> =
                ranked.filter(|(rank, choice)| *rank <= ALTERNATIVES || choice.mv == played).collect();
            Opinion {
                win: choices
                    .iter()
                    .find(|(_, choice)| choice.mv == played)
                    .and_then(|(_, choice)| choice.win),
                choices,
            }
        };
        let opinions = (1..=timeline.turns()).map(opinion).collect();
        let players = record
            .players
            .map(|name| if checkpoint.is_some() { "self-play".into() } else { player_title(&name) });
        Ok(Self {
            timeline,
            players,
            advisor: player_title(&advisor.name),
            opinions,
            is_fresh: file.is_none(),
        })
    }
}

/// The checkpoint that played a game in a run folder, whose file is named `GAMES-NUMBER.json`.
fn checkpoint_beside(game: &Path) -> Option<PathBuf> {
    let games = game.file_stem()?.to_str()?.split_once('-')?.0.parse().ok()?;
    Some(crate::net::checkpoint::path_in_run(game.parent()?.parent()?, games)).filter(|path| path.exists())
}

pub struct Replay<G: Viewable> {
    game: G,
    /// The user's choice of advisor, and the one to use for games that bring none.
    advisors: [Option<String>; 2],
    pub showing: Showing,
    pub reel: Reel<G>,
    loading: Task<Reel<G>>,
    seconds_at_end: f32,
}

impl<G: Viewable> Replay<G> {
    /// Loads the first game on the calling thread, and starts it.
    pub fn open(game: &G, showing: Showing, advisors: [Option<String>; 2]) -> Result<Self> {
        let mut reel = Reel::load(game, &showing, advisors[0].as_deref(), advisors[1].clone())?;
        reel.timeline.play();
        Ok(Self {
            game: game.clone(),
            advisors,
            showing,
            reel,
            loading: Task::default(),
            seconds_at_end: 0.0,
        })
    }

    /// Loads what `showing` has been changed to, in the background.
    pub fn reload(&mut self) {
        let (game, showing, [advisor, spare]) =
            (self.game.clone(), self.showing.clone(), self.advisors.clone());
        self.loading = Task::spawn(move || Reel::load(&game, &showing, advisor.as_deref(), spare));
    }

    pub fn next_game(&mut self) {
        if let Showing::Checkpoint { game, .. } | Showing::Run { game, .. } = &mut self.showing {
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
