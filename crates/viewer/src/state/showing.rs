//! Where a replay's games come from.

use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::game::Playable;
use tdlab_core::{Error, Result};
use tdlab_play::load_net;
use tdlab_report::thousands;

use super::{RunCursor, RunEntry, player_title};

#[derive(Clone)]
pub enum Showing {
    /// `game` counts from 0 through the file's games.
    File { path: PathBuf, game: u64 },
    /// A game of the library in this folder.
    Saved { folder: PathBuf, id: i64 },
    /// A checkpoint plays itself. `game` picks the dice.
    Checkpoint { path: PathBuf, game: u64 },
    /// `game` counts from 0 through a checkpoint's recorded games and on into fresh ones.
    Run { cursor: Box<RunCursor>, game: u64 },
    /// Two networks play each other. An odd `game` has the dice of the one before, with the seats
    /// changed.
    Pair {
        contenders: Box<[Contender; 2]>,
        game: u64,
    },
}

impl Showing {
    /// What to show for a path, and the runs that it holds. Among several runs, the user must pick.
    pub fn locate(path: &Path, game: &str, seed: u64) -> Result<(Option<Self>, Vec<RunEntry>)> {
        if path
            .metadata()
            .map_err(|cause| Error::in_file(path, cause))?
            .is_dir()
        {
            let runs = RunEntry::find(path, game)?;
            Ok(((runs.len() == 1).then(|| Self::run(runs[0].clone())), runs))
        } else if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("safetensors"))
        {
            Ok((
                Some(Self::Checkpoint {
                    path: path.to_owned(),
                    game: seed,
                }),
                Vec::new(),
            ))
        } else {
            Ok((Some(Self::file(path.to_owned())), Vec::new()))
        }
    }

    pub fn file(path: PathBuf) -> Self {
        Self::File { path, game: 0 }
    }

    /// A run's newest checkpoint.
    pub fn run(entry: RunEntry) -> Self {
        Self::Run {
            cursor: RunCursor::newest(entry).into(),
            game: 0,
        }
    }

    /// A checkpoint that is named twice meets an early one of its own run.
    pub fn pair(mut contenders: [Contender; 2], seed: u64) -> Result<Self> {
        if let [Contender::Run(first), Contender::Run(second)] = &mut contenders
            && first.path() == second.path()
        {
            if first.entry.checkpoints.len() == 1 {
                refuse!(
                    "{} has kept only one checkpoint, so it cannot meet an earlier one; name a run with more",
                    first.entry.title()
                );
            }
            **first = RunCursor::early(first.entry.clone());
        }
        Ok(Self::Pair {
            contenders: contenders.into(),
            game: seed.wrapping_mul(2),
        })
    }

    /// The checkpoint that is playing itself, as a player's name.
    pub fn player(&self) -> Option<String> {
        let path = match self {
            Self::File { path, .. } => checkpoint_beside(path)?,
            Self::Saved { .. } | Self::Pair { .. } => return None,
            Self::Checkpoint { path, .. } => path.clone(),
            Self::Run { cursor, .. } => cursor.path(),
        };
        Some(path.to_string_lossy().into_owned())
    }

    pub fn game_mut(&mut self) -> Option<&mut u64> {
        match self {
            Self::Saved { .. } => None,
            Self::File { game, .. }
            | Self::Checkpoint { game, .. }
            | Self::Run { game, .. }
            | Self::Pair { game, .. } => Some(game),
        }
    }

    pub fn cursors(&mut self) -> Vec<&mut RunCursor> {
        match self {
            Self::Run { cursor, .. } => vec![cursor],
            Self::Pair { contenders, .. } => contenders
                .iter_mut()
                .filter_map(Contender::cursor)
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// The checkpoint that played a game in a run folder, whose file is named `GAMES-NUMBER.json`.
fn checkpoint_beside(game: &Path) -> Option<PathBuf> {
    let games = game
        .file_stem()?
        .to_str()?
        .split_once('-')?
        .0
        .parse()
        .ok()?;
    Some(tdlab_net::run_files::path_in_run(
        game.parent()?.parent()?,
        games,
    ))
    .filter(|path| path.exists())
}

/// One of two networks that are compared.
#[derive(Clone)]
pub enum Contender {
    /// A checkpoint's file or the champion, with any look-ahead.
    Named(String),
    Run(Box<RunCursor>),
}

impl Contender {
    /// A configuration's folder stands for its typical run.
    pub fn locate<G: Playable>(game: &G, path: &Path) -> Result<Self> {
        if !path.is_dir() {
            let name = path.to_string_lossy();
            load_net(game, &name)?;
            return Ok(RunCursor::at_file(path, G::NAME)
                .map_or(Self::Named(name.into()), |at| Self::Run(at.into())));
        }
        let runs = RunEntry::find(path, G::NAME)?;
        if runs.iter().any(|entry| entry.group != runs[0].group) {
            let example = runs[0].run.folder.path.parent().unwrap_or(path).display();
            refuse!(
                "{} holds several configurations: name one, such as {example}",
                path.display()
            );
        }
        Ok(Self::of(RunEntry::typical(&runs)))
    }

    pub fn of(entry: &RunEntry) -> Self {
        Self::Run(RunCursor::newest(entry.clone()).into())
    }

    pub fn cursor(&mut self) -> Option<&mut RunCursor> {
        match self {
            Self::Named(_) => None,
            Self::Run(cursor) => Some(cursor),
        }
    }

    pub fn player(&self) -> String {
        match self {
            Self::Named(name) => name.clone(),
            Self::Run(cursor) => cursor.path().to_string_lossy().into_owned(),
        }
    }

    /// What tells it from `other`, in as few words as will do.
    pub fn title(&self, other: &Self) -> String {
        let Self::Run(cursor) = self else {
            return player_title(&self.player());
        };
        let run = &cursor.entry.run;
        match other {
            Self::Run(other) if other.entry.run.folder == run.folder => {
                format!("after {} games", thousands(cursor.games))
            }
            Self::Run(other) if other.entry.run.experiment == run.experiment => {
                let others = other.entry.settings();
                let own = cursor
                    .entry
                    .settings()
                    .into_iter()
                    .filter(|setting| !others.contains(setting));
                own.chain([format!("seed {}", run.seed)])
                    .collect::<Vec<_>>()
                    .join(", ")
            }
            _ => cursor.entry.title(),
        }
    }
}
