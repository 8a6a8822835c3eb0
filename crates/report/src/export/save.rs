//! Writing a report's folder.

use std::path::Path;
use std::time::Duration;

use tdlab_core::{Result, files};
use tdlab_experiment::{litter_in, remove_litter};

use super::latex;
use crate::figures::choice::FILE_STEMS;
use crate::figures::figure::{Figure, Layout, pdf};
use crate::report::Report;
use crate::tables::table::Medium;
use crate::text::answer::is_corrected;

pub const PAGE: &str = "report.html";
pub const PAPER: &str = "paper";

impl Report {
    /// Writes the figures, the CSV files and the page. What a paper needs is written if it was
    /// asked for now or earlier, since it must not be left to say something else.
    pub fn save(&self, folder: &Path) -> Result<()> {
        // Two reports at once would take each other's temporary files for litter.
        let _turn = files::wait_for_turn(folder);
        let figures = self.figures();
        save_figures(folder, &figures, "png", &|figure| {
            let layout = Layout::Alone(&self.title);
            Ok((figure.svg(layout)?, figure.png(layout)?))
        })?;
        self.save_csv(folder)?;
        files::save(&folder.join(PAGE), self.page(&figures, None)?)?;
        if self.is_for_a_paper || folder.join(PAPER).join("figures.tex").exists() {
            self.save_for_a_paper(&folder.join(PAPER), &figures)?;
        }
        Ok(())
    }

    /// Writes the page alone. `refresh` is how soon that will be done again, if it will.
    pub fn save_page(&self, folder: &Path, refresh: Option<Duration>) -> Result<()> {
        let _turn = files::wait_for_turn(folder);
        files::save(&folder.join(PAGE), self.page(&self.figures(), refresh)?)
    }

    fn save_for_a_paper(&self, folder: &Path, figures: &[Figure]) -> Result<()> {
        save_figures(folder, figures, "pdf", &|figure| {
            let svg = figure.svg(Layout::Narrow)?;
            pdf(&svg).map(|pdf| (svg, pdf))
        })?;
        let included = figures
            .iter()
            .filter_map(|it| Some(latex::figure(it, it.file_stem?)));
        files::save(&folder.join("figures.tex"), String::from_iter(included))?;
        let mut scores = self.final_scores(Medium::Page).up_to_column("Each seed");
        scores.notes.insert(0, self.answer());
        files::save(&folder.join("scores.tex"), latex::table(&scores))?;
        let path = folder.join("differences.tex");
        let Some(table) = self.at_the_end(Medium::Page) else {
            return files::remove(&path);
        };
        let mut table = table.up_to_column("Needs");
        table.notes.retain(|note| !note.starts_with("Needs"));
        // The notes that say so are only comments here.
        if self.comparisons.iter().any(is_corrected)
            && let Some(interval) = table.header.iter_mut().find(|it| *it == "95% interval")
        {
            interval.insert_str(0, "Corrected ");
        }
        files::save(&path, latex::table(&table))
    }
}

/// Gives a figure's SVG, and its file of another kind.
type Draw<'a> = &'a dyn Fn(&Figure) -> Result<(String, Vec<u8>)>;

/// Also removes the figures that an earlier report had besides.
fn save_figures(folder: &Path, figures: &[Figure], extension: &str, draw: Draw) -> Result<()> {
    remove_litter(&litter_in(folder));
    for stem in FILE_STEMS {
        let paths = ["svg", extension].map(|it| folder.join(stem).with_extension(it));
        let Some(figure) = figures.iter().find(|it| it.file_stem == Some(stem)) else {
            paths.iter().try_for_each(|path| files::remove(path))?;
            continue;
        };
        let (svg, other) = draw(figure)?;
        files::save(&paths[0], svg)?;
        files::save(&paths[1], other)?;
    }
    Ok(())
}
