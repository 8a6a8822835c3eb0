//! Writing a report's folder.

use std::path::Path;

use tdlab_core::{Result, files};
use tdlab_experiment::{litter_in, remove_litter};

use super::html;
use crate::figures::choice::FILE_STEMS;
use crate::report::Report;

impl Report {
    /// Writes the plots, the CSV files and `report.html`, and removes the plots that an earlier
    /// report had besides.
    pub fn save(&self, folder: &Path) -> Result<()> {
        remove_litter(&litter_in(folder));
        let figures = self.figures();
        let mut drawings = Vec::new();
        for figure in &figures {
            let svg = figure.svg()?;
            if let Some(name) = figure.file_stem {
                files::save(&folder.join(format!("{name}.svg")), &svg)?;
                files::save(&folder.join(format!("{name}.png")), figure.png()?)?;
            }
            drawings.push(svg);
        }
        for name in FILE_STEMS {
            if figures.iter().all(|figure| figure.file_stem != Some(name)) {
                files::remove(&folder.join(format!("{name}.svg")))?;
                files::remove(&folder.join(format!("{name}.png")))?;
            }
        }
        self.save_csv(folder)?;
        files::save(&folder.join("report.html"), html::page(self, &drawings))
    }
}
