//! Where a replay's games come from.

use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_experiment::RunFolder;
use tdlab_games::GameKind;
use tdlab_play::record;
use tdlab_report::thousands;

use super::{RunCursor, RunEntry, player_title};

#[derive(Clone)]
pub enum Showing {
    /// `number` counts from 0 through the games of a file, or of a folder of records.
    File { path: PathBuf, number: u64 },
    /// A game of the library in this folder.
    Saved { folder: PathBuf, id: i64 },
    /// A checkpoint plays itself. `number` picks the dice.
    Checkpoint { path: PathBuf, number: u64 },
    /// `number` counts from 0 through a checkpoint's recorded games and on into fresh ones.
    Run { cursor: Box<RunCursor>, number: u64 },
    /// Two networks play each other. An odd `number` has the dice of the one before, with the seats
    /// changed.
    Pair {
        contenders: Box<[Contender; 2]>,
        number: u64,
    },
}

impl Showing {
    /// What to show for a path, and the runs that it holds. Among several experiments, the user
    /// must pick.
    pub fn locate(path: &Path, game: &str, seed: u64) -> Result<(Option<Self>, Vec<RunEntry>)> {
        let metadata = path.metadata();
        if metadata.map_err(|why| Error::in_file(path, why))?.is_dir() {
            let first_file = record::files_in(path)?.into_iter().next();
            if first_file.and_then(|file| record::game_in(&file)).is_none() {
                let runs = RunEntry::find(path, game)?;
                return Ok((Self::leaders(&runs, seed), runs));
            }
        }
        let path = path.to_owned();
        let showing = if RunFolder::is_checkpoint(&path) {
            Self::Checkpoint { path, number: seed }
        } else {
            Self::file(path)
        };
        Ok((Some(showing), Vec::new()))
    }

    /// One experiment's two strongest configurations, or its only one.
    fn leaders(runs: &[RunEntry], seed: u64) -> Option<Self> {
        let is_another = |it: &RunEntry| {
            it.study != runs[0].study || it.run.experiment != runs[0].run.experiment
        };
        if runs.iter().any(is_another) {
            return None;
        }
        let rivals = runs.chunk_by(|a, b| a.group == b.group);
        let rivals = rivals
            .take(2)
            .filter(|seeds| seeds[0].counts == runs[0].counts);
        let cursors = rivals.map(|seeds| RunCursor::newest(RunEntry::typical(seeds).clone()));
        Self::of_cursors(cursors.collect(), seed)
    }

    /// One run plays itself, and two play each other on the dice of `seed`.
    pub fn of_cursors(cursors: Vec<RunCursor>, seed: u64) -> Option<Self> {
        let mut cursors = cursors.into_iter().map(Box::new);
        Some(match (cursors.next()?, cursors.next()) {
            (cursor, None) => Self::Run { cursor, number: 0 },
            (first, Some(second)) => Self::Pair {
                contenders: [first, second].map(Contender::Run).into(),
                number: seed.wrapping_mul(2),
            },
        })
    }

    /// The run of each contender that has one. A run that plays itself is the first.
    pub fn runs(&self) -> [Option<&RunEntry>; 2] {
        match self {
            Self::Run { cursor, .. } => [Some(&cursor.entry), None],
            Self::Pair { contenders, .. } => contenders.each_ref().map(|it| match it {
                Contender::Run(cursor) => Some(&cursor.entry),
                Contender::Named(_) => None,
            }),
            _ => [None; 2],
        }
    }

    /// The folder of the experiment that all its runs belong to.
    pub fn study(&self) -> Option<PathBuf> {
        match self.runs() {
            [Some(first), Some(second)] if first.study != second.study => None,
            [first, second] => Some(first.or(second)?.study.clone()),
        }
    }

    pub fn file(path: PathBuf) -> Self {
        Self::File { path, number: 0 }
    }

    /// A run's newest checkpoint.
    pub fn run(entry: RunEntry) -> Self {
        let cursor = RunCursor::newest(entry).into();
        Self::Run { cursor, number: 0 }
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
            first.go_to(first.early_place());
        }
        Ok(Self::Pair {
            contenders: contenders.into(),
            number: seed.wrapping_mul(2),
        })
    }

    /// This may read a run's folder.
    pub fn title(&self, game: &str) -> String {
        match self {
            Self::Run { cursor, .. } => cursor.title(),
            Self::Saved { id, .. } => format!("Game {id} of the library"),
            Self::File { path, .. } | Self::Checkpoint { path, .. } => {
                let checkpoint = RunFolder::checkpoint_behind(path);
                match checkpoint.and_then(|it| RunCursor::at_file(&it, game)) {
                    Some(cursor) => cursor.title(),
                    None => path.file_name().unwrap_or_default().display().to_string(),
                }
            }
            Self::Pair { .. } => String::new(),
        }
    }

    /// The checkpoint that is playing itself, as a player's name.
    pub fn player(&self) -> Option<String> {
        let path = match self {
            Self::File { path, .. } => RunFolder::checkpoint_behind(path)?,
            Self::Saved { .. } | Self::Pair { .. } => return None,
            Self::Checkpoint { path, .. } => path.clone(),
            Self::Run { cursor, .. } => cursor.path(),
        };
        Some(path.to_string_lossy().into_owned())
    }

    pub fn number_mut(&mut self) -> Option<&mut u64> {
        match self {
            Self::Saved { .. } => None,
            Self::File { number, .. }
            | Self::Checkpoint { number, .. }
            | Self::Run { number, .. }
            | Self::Pair { number, .. } => Some(number),
        }
    }

    pub fn cursors(&mut self) -> Vec<&mut RunCursor> {
        match self {
            Self::Run { cursor, .. } => vec![cursor],
            Self::Pair { contenders, .. } => {
                contenders.iter_mut().flat_map(Contender::cursor).collect()
            }
            _ => Vec::new(),
        }
    }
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
    pub fn locate(game: &GameKind, path: &Path) -> Result<Self> {
        if !path.is_dir() {
            let name = path.to_string_lossy();
            game.judge(&name)?;
            return Ok(RunCursor::at_file(path, game.facts.name)
                .map_or(Self::Named(name.into()), |at| Self::Run(at.into())));
        }
        let runs = RunEntry::find(path, game.facts.name)?;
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
            Self::Run(other) if other.entry.is_same_run(&cursor.entry) => {
                format!("after {} games", thousands(cursor.games))
            }
            Self::Run(other) if other.entry.run.experiment == run.experiment => {
                let others = other.entry.settings();
                let mut own = cursor.entry.settings();
                own.retain(|setting| !others.contains(setting));
                own.push(format!("seed {}", run.seed));
                own.join(", ")
            }
            _ => cursor.entry.title(),
        }
    }
}
