//! Where each setting was written, so that a message can point there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tdlab_core::Error;
use tdlab_core::error::Invalid;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Default)]
pub struct Origin {
    pub path: Option<PathBuf>,
    lines: HashMap<String, usize>,
    /// The keys that `--set` gave.
    pub overridden: Vec<String>,
}

impl Origin {
    pub fn note_file(&mut self, path: &Path, text: &str, table: &DeTable) {
        self.path = Some(path.into());
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        self.note_table(&line_ends, "", table);
    }

    fn note_table(&mut self, line_ends: &[usize], prefix: &str, table: &DeTable) {
        for (key, value) in table {
            let line = line_ends.partition_point(|&end| end < key.span().start) + 1;
            let key = format!("{prefix}{}", key.get_ref());
            if let DeValue::Table(inner) = value.get_ref() {
                self.note_table(line_ends, &format!("{key}."), inner);
            }
            self.lines.insert(key, line);
        }
    }

    pub fn blame(&self, invalid: Invalid) -> Error {
        let spellings = ["sweep.", "search.", "", "confirm.sweep.", "confirm.set."]
            .map(|table| format!("{table}{}", invalid.key));
        let line = spellings.iter().find_map(|key| self.lines.get(key));
        let place = match (&self.path, line) {
            _ if spellings.iter().any(|key| self.overridden.contains(key)) => "--set".into(),
            (Some(path), Some(line)) => format!("{}, line {line}", path.display()),
            (Some(path), None) => path.display().to_string(),
            (None, _) => return invalid.into(),
        };
        Error::Input(format!("{place}: {}", Error::from(invalid)))
    }
}
