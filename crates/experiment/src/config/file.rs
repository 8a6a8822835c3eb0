//! Reading an experiment file and the `--set` overrides of it.

use std::path::Path;

use tdlab_core::error::Invalid;
use tdlab_core::{Error, Result, files};
use toml::de::DeTable;
use toml::{Table, Value};

use super::confirm::Confirm;
use super::experiment::Experiment;
use super::keys::check_key;
use super::labels::Labels;
use super::origin::Origin;
use super::overrides;
use super::repeats::drop_repeats;
use super::run_config::Config;
use super::search::search_axis;
use super::settings::{Settings, set_once, take_table};
use super::sweep::{combine, flatten_but_ranges, grid, read_seeds, variants_axis};
use super::until::{DEFAULT_ROUND, Until};

const MAX_NAME_BYTES: usize = 100;
const EXPERIMENT_KEYS: [&str; 13] = [
    "name",
    "seeds",
    "variants",
    "search.samples",
    "search.seed",
    "confirm.seeds",
    "confirm.tune",
    "confirm.metric",
    "confirm.rungs",
    "confirm.keep",
    "until.round",
    "until.margin",
    "until.metric",
];
const TABLES: [&str; 12] = [
    "network",
    "network.options",
    "learner",
    "learner.options",
    "learner.optimiser_options",
    "evaluation",
    "output",
    "sweep",
    "search",
    "confirm",
    "confirm.set",
    "confirm.sweep",
];

impl Experiment {
    /// Reads the file, if there is one, and applies overrides of the form `KEY=VALUE`.
    pub fn load(path: Option<&Path>, overrides: &[String]) -> Result<Self> {
        let mut origin = Origin::default();
        let mut entries = match path {
            Some(path) => read_entries(path, &mut origin)?,
            None => Settings::new(),
        };
        origin.overridden = overrides::apply(overrides, &mut entries)?;
        let read = Self::from_entries(entries, origin.clone());
        let mut experiment = read.map_err(|invalid| origin.blame(invalid))?;
        drop_repeats(&mut experiment)?;
        Ok(experiment)
    }

    fn from_entries(mut entries: Settings, origin: Origin) -> Result<Self, Invalid> {
        let confirm_set = take_table(&mut entries, "confirm.set.");
        confirm_set.keys().try_for_each(|key| check_key(key, &[]))?;
        let confirm_axes = grid(take_table(&mut entries, "confirm.sweep."))?;
        let (mut axes, mut labels) = (Vec::new(), Labels::default());
        if let Some(variants) = entries.remove("variants") {
            axes.push(variants_axis(variants, &mut labels)?);
        }
        axes.extend(grid(take_table(&mut entries, "sweep."))?);
        let search = take_table(&mut entries, "search.");
        if !search.is_empty() {
            axes.push(search_axis(search)?);
        }
        for key in entries.keys() {
            check_key(key, &EXPERIMENT_KEYS)?;
        }

        let seeds = read_seeds("seeds", entries.remove("seeds").unwrap_or(1.into()))?;
        let variations = combine(&axes)?;
        let confirm = take_table(&mut entries, "confirm.");
        let confirm = Confirm::read(confirm, confirm_set, &confirm_axes, &seeds, &variations)?;
        let until = Until::read(take_table(&mut entries, "until."))?;
        let given_name = entries.remove("name");
        let game = Config::from_settings(&entries)?.game;
        let name = match (given_name, origin.path.as_deref().and_then(Path::file_stem)) {
            (Some(Value::String(name)), _) => name.trim().to_owned(),
            (Some(_), _) => return Err(Invalid::new("name", "must be text in quotes")),
            (None, Some(stem)) => stem.to_string_lossy().into_owned(),
            (None, None) => game.clone(),
        };
        check_name(&name)?;
        Ok(Self {
            name,
            game,
            seeds,
            base: entries,
            variations,
            labels,
            confirm,
            until,
            origin,
        })
    }
}

/// A file's settings under flat keys. `origin` learns the file and their lines.
fn read_entries(path: &Path, origin: &mut Origin) -> Result<Settings> {
    let text = files::read_text(path, 1)?;
    let not_toml = |cause: toml::de::Error| Error::in_file(path, cause.to_string().trim_end());
    let mut table: Table = text.parse().map_err(not_toml)?;
    let spanned = DeTable::parse(&text).map_err(not_toml)?.into_inner();
    origin.note_file(path, &text, &spanned);
    // Without its quotes, the name `1_1` would be the number 11.
    if let Some(name @ (Value::Integer(_) | Value::Float(_) | Value::Datetime(_))) =
        table.get_mut("name")
    {
        *name = text[spanned["name"].span()].into();
    }
    let mut entries = Vec::new();
    for (key, value) in flatten_but_ranges(table) {
        let is_empty = value.as_table().is_some_and(Table::is_empty);
        match key.as_str() {
            "until" if is_empty => entries.push(("until.round".into(), DEFAULT_ROUND.into())),
            table if is_empty && TABLES.contains(&table) => {}
            _ => entries.push((key, value)),
        }
    }
    set_once(entries).map_err(|invalid| origin.blame(invalid))
}

/// The name becomes a folder, so it may not lead anywhere else.
fn check_name(name: &str) -> Result<(), Invalid> {
    let is_plain =
        !name.starts_with('.') && !name.chars().any(|c| c.is_control() || "/\\:".contains(c));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    let problem = format!(
        "must be 1 to {MAX_NAME_BYTES} bytes with no /, \\ or : and no dot first, not {name:?}"
    );
    Err(Invalid::new("name", problem))
}
