//! `tdlab show --out`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::{Result, files};
use tdlab_experiment::RunFolder;
use tdlab_games::GameKind;
use tdlab_report::{Replays, Source, thousands};

use super::export::note_unless_none;
use crate::terminal::output::Output;
use crate::terminal::paths::has_extension;

const MOST_MIB: u64 = 8;

pub struct Page<'a> {
    /// What the user has named.
    pub named: &'a Path,
    pub judge: Option<&'a str>,
    pub out: &'a Path,
}

impl Page<'_> {
    /// `sources` are files of games, and checkpoints.
    pub fn write(&self, game: &GameKind, sources: &[PathBuf], output: Output) -> Result<()> {
        let out = self.out.display().to_string();
        let is_ours =
            || files::read_text(self.out, 2 * MOST_MIB).is_ok_and(|it| Replays::is_their_page(&it));
        if self.out.exists() && !is_ours() {
            refuse!("{out} already exists, and is no page of games; choose another --out");
        }
        if !has_extension(self.out, &["html", "htm"]) {
            refuse!("--out writes a page, so end its name in .html; `export` writes other files");
        }
        let (mut replays, mut left_out) = (Replays::new(game.clone()), 0);
        for path in sources {
            let (title, judge) = (self.title_of(path), self.judge);
            left_out += replays.add(&Source { path, title, judge }, (MOST_MIB << 20) as usize)?;
        }
        let count = replays.count();
        files::save(self.out, replays.page(&self.named.display().to_string()))?;
        let note = note_unless_none("left out for want of room", left_out);
        output.print(
            || json!({ "games": count, "left_out": left_out, "saved": out }),
            || format!("Games in {out}: {count}{note}"),
        )
    }

    /// A run's files are named for the games behind their checkpoint.
    fn title_of(&self, path: &Path) -> String {
        let below = |path: &Path| {
            path.strip_prefix(self.named)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let run = path
            .ancestors()
            .nth(2)
            .map(|run| RunFolder::new(run.into()));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (games, number) = stem.split_once('-').unwrap_or((&stem, "1"));
        match (
            run.filter(|run| run.has_run().unwrap_or(false)),
            games.parse(),
        ) {
            (Some(run), Ok(games)) => {
                let title = format!(
                    "{} after {} games, game {number}",
                    below(&run.path),
                    thousands(games)
                );
                title.trim().into()
            }
            _ if path == self.named => stem.into(),
            _ => below(path),
        }
    }
}
