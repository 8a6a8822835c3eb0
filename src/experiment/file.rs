//! Reading an experiment file and the `--set` overrides of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::config::{Config, check_key, whole_numbers};
use super::settings::{Settings, flatten, plain, take_table};
use super::sweep::{self, Axis, MAX_RUNS, grid};
use crate::error::{Invalid, refuse};
use crate::{Error, Result, files};

const MAX_NAME_BYTES: usize = 100;
const EXPERIMENT_KEYS: [&str; 8] = [
    "name",
    "seeds",
    "variants",
    "search.samples",
    "search.seed",
    "confirm.seeds",
    "confirm.tune",
    "confirm.metric",
];
const TABLES: [&str; 9] = [
    "network",
    "learner",
    "evaluation",
    "output",
    "sweep",
    "search",
    "confirm",
    "confirm.set",
    "confirm.sweep",
];

/// A question, as a set of configurations times seeds.
#[derive(Clone)]
pub struct Experiment {
    pub name: String,
    pub game: String,
    pub(super) seeds: Vec<u64>,
    /// What all configurations share.
    pub(super) base: Settings,
    /// What each configuration sets for itself.
    pub(super) variations: Vec<Settings>,
    pub(super) confirm: Option<Confirm>,
    origin: Origin,
}

/// The second stage of a tuned experiment.
#[derive(Clone)]
pub(super) struct Confirm {
    /// The keys whose best values are taken from the first stage.
    pub tune: Vec<String>,
    pub metric: Option<String>,
    pub seeds: Vec<u64>,
    /// What all the winners are run with instead, such as more games.
    pub set: Settings,
    /// Each winner is run with each of these.
    pub variations: Vec<Settings>,
}

/// Where each key came from, for messages.
#[derive(Clone, Default)]
struct Origin {
    path: Option<PathBuf>,
    lines: HashMap<String, usize>,
    overridden: Vec<String>,
}

impl Origin {
    fn note_lines(&mut self, text: &str, prefix: &str, table: &DeTable) {
        for (key, value) in table {
            let (line, key) =
                (text[..key.span().start].matches('\n').count() + 1, format!("{prefix}{}", key.get_ref()));
            if let DeValue::Table(inner) = value.get_ref() {
                self.note_lines(text, &format!("{key}."), inner);
            }
            self.lines.insert(key, line);
        }
    }

    fn blame(&self, invalid: Invalid) -> Error {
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

impl Experiment {
    /// Reads the file, if there is one, and applies overrides of the form `KEY=VALUE`.
    pub fn load(path: Option<&Path>, overrides: &[String]) -> Result<Self> {
        let mut origin = Origin { path: path.map(Path::to_owned), ..Origin::default() };
        let mut entries = Settings::new();
        if let Some(path) = path {
            let text = files::read_text(path, 1)?;
            let table: Table = text
                .parse()
                .map_err(|cause: toml::de::Error| Error::in_file(path, cause.to_string().trim_end()))?;
            DeTable::parse(&text).iter().for_each(|spanned| origin.note_lines(&text, "", spanned.get_ref()));
            for (key, value) in flatten(table, &is_range) {
                if value.as_table().is_some_and(Table::is_empty) && TABLES.contains(&key.as_str()) {
                    continue;
                }
                if entries.insert(key.clone(), value).is_some() {
                    return Err(origin.blame(Invalid::new(&key, "is set twice")));
                }
            }
        }
        for assignment in overrides {
            for (key, value) in read_override(assignment)? {
                stop_varying(&mut entries, &key);
                origin.overridden.push(key.clone());
                entries.insert(key, value);
            }
        }
        Self::from_entries(entries, origin.clone()).map_err(|invalid| origin.blame(invalid))
    }

    fn from_entries(mut entries: Settings, origin: Origin) -> Result<Self, Invalid> {
        let confirm_set = take_table(&mut entries, "confirm.set.");
        confirm_set.keys().try_for_each(|key| check_key(key, &[]))?;
        let confirm_axes = grid(take_table(&mut entries, "confirm.sweep."))?;
        let mut axes: Vec<Axis> =
            entries.remove("variants").map(sweep::variants_axis).into_iter().collect::<Result<_, _>>()?;
        axes.extend(grid(take_table(&mut entries, "sweep."))?);
        let search = take_table(&mut entries, "search.");
        if !search.is_empty() {
            axes.push(sweep::search_axis(search)?);
        }
        entries.keys().try_for_each(|key| check_key(key, &EXPERIMENT_KEYS))?;

        let seeds = entries.remove("seeds").map_or(Ok(vec![1]), |seeds| read_seeds("seeds", seeds))?;
        let variations = sweep::combine(&axes)?;
        let confirm = Confirm::read(
            take_table(&mut entries, "confirm."),
            confirm_set,
            &confirm_axes,
            &seeds,
            &variations,
        )?;
        let given_name = entries.remove("name");
        let game = Config::from_settings(&entries)?.game;
        let name = match (given_name, origin.path.as_deref().and_then(Path::file_stem)) {
            (Some(Value::String(name)), _) => name.trim().to_owned(),
            (Some(bare @ (Value::Integer(_) | Value::Datetime(_))), _) => plain(Some(&bare)),
            (Some(_), _) => return Err(Invalid::new("name", "must be text in quotes")),
            (None, Some(stem)) => stem.to_string_lossy().into_owned(),
            (None, None) => game.clone(),
        };
        check_name(&name)?;
        Ok(Self { name, game, seeds, base: entries, variations, confirm, origin })
    }

    /// Says where a wrong setting was written.
    pub(super) fn blame(&self, invalid: Invalid) -> Error {
        self.origin.blame(invalid)
    }
}

impl Confirm {
    fn read(
        mut entries: Settings,
        set: Settings,
        axes: &[Axis],
        tuning_seeds: &[u64],
        tuned: &[Settings],
    ) -> Result<Option<Self>, Invalid> {
        if entries.is_empty() && set.is_empty() && axes.is_empty() {
            return Ok(None);
        }
        let mut required =
            |key: &str| entries.remove(key).ok_or_else(|| Invalid::new("confirm", format!("needs `{key}`")));
        let seeds = read_seeds("confirm.seeds", required("seeds")?)?;
        if let Some(seed) = seeds.iter().find(|seed| tuning_seeds.contains(seed)) {
            return Err(Invalid::new(
                "confirm.seeds",
                format!("must be fresh, but {seed} is also a tuning seed"),
            ));
        }
        let tune: Vec<String> =
            (as_list(required("tune")?).try_into().ok().filter(|keys: &Vec<String>| !keys.is_empty()))
                .ok_or_else(|| Invalid::new("confirm.tune", "must list keys, such as [\"learner.alpha\"]"))?;
        for key in &tune {
            check_key(key, &[])?;
            if !tuned.iter().any(|variation| variation.contains_key(key)) {
                return Err(Invalid::new("confirm.tune", format!("names `{key}`, which nothing varies")));
            }
        }
        let metric = entries.remove("metric").map(Value::try_into).transpose();
        let metric =
            metric.map_err(|_| Invalid::new("confirm.metric", "must be a metric's name in quotes"))?;
        Ok(Some(Self { tune, metric, seeds, set, variations: sweep::combine(axes)? }))
    }
}

fn is_range(table: &Table) -> bool {
    table.contains_key("min") || table.contains_key("max")
}

/// The value is TOML or, failing that, bare words: `a=points` and `a=[pubeval,random]` need no quotes.
fn read_override(assignment: &str) -> Result<Vec<(String, Value)>> {
    let Some((key, text)) = assignment.split_once('=') else {
        refuse!("--set takes KEY=VALUE, such as learner.lambda=0.5, not `{assignment}`");
    };
    let read = |text: &str| text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
    let value = match (read(text), text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Value::String(_), Some(items)) => Value::Array(items.split(',').map(read).collect()),
        (value, _) => value,
    };
    Ok(flatten(Table::from_iter([(key.trim().replace(['"', '\''], ""), value)]), &is_range))
}

/// An override must hold in every run, so it takes the place of any sweep over its key.
fn stop_varying(entries: &mut Settings, key: &str) {
    for table in ["sweep", "search", "confirm.sweep", "confirm.set"] {
        entries.remove(&format!("{table}.{key}"));
    }
    if !entries.keys().any(|key| key.starts_with("search.") && !EXPERIMENT_KEYS.contains(&key.as_str()))
        && !key.starts_with("search.")
    {
        entries.retain(|key, _| !key.starts_with("search."));
    }
    for variant in entries.get_mut("variants").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::Table(table) = variant {
            *table = flatten(std::mem::take(table), &|_| false)
                .into_iter()
                .filter(|(own, _)| own.trim_start_matches("sweep.") != key)
                .collect();
        }
    }
}

fn as_list(value: Value) -> Value {
    if value.is_array() { value } else { Value::Array(vec![value]) }
}

fn read_seeds(key: &str, value: Value) -> Result<Vec<u64>, Invalid> {
    // A bare 5 could mean seed 5 or five seeds, so it is refused.
    let seeds =
        whole_numbers(value).try_into().ok().filter(|seeds: &Vec<u64>| (1..=MAX_RUNS).contains(&seeds.len()));
    let seeds = seeds.ok_or_else(|| {
        Invalid::new(key, format!("must list 1 to {MAX_RUNS} whole numbers, such as [1, 2, 3]"))
    })?;
    match seeds.iter().enumerate().find(|(i, seed)| seeds[..*i].contains(seed)) {
        Some((_, seed)) => Err(Invalid::new(key, format!("lists {seed} twice"))),
        None => Ok(seeds),
    }
}

/// The name becomes a folder, so it may not lead anywhere else.
fn check_name(name: &str) -> Result<(), Invalid> {
    let is_plain = !name.starts_with('.') && !name.chars().any(|c| c.is_control() || "/\\:".contains(c));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    Err(Invalid::new(
        "name",
        format!("must be 1 to {MAX_NAME_BYTES} bytes with no /, \\ or : and no dot first, not {name:?}"),
    ))
}
