//! A scratch folder in which to run the binary.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::json::parse;
use crate::process::{Run, assert_has};

/// A run that takes a fraction of a second.
pub const TINY: &str =
    "games = 60\nnetwork.hidden = 8\nevaluation.every = 30\nevaluation.games = 20\n";
/// Where [`TINY`] trains when it is saved as `trial.toml`.
pub const RUN: &str = "checkpoints/trial/default/seed-1";

pub struct Sandbox {
    folder: tempfile::TempDir,
    program: PathBuf,
}

const TDLAB: &str = env!("CARGO_BIN_EXE_tdlab");

impl Sandbox {
    /// A folder holding `trial.toml`.
    pub fn new(experiment: &str) -> Self {
        let sandbox = Self {
            folder: tempfile::tempdir().unwrap(),
            program: TDLAB.into(),
        };
        sandbox.write("trial.toml", experiment);
        sandbox
    }

    /// A folder whose `trial.toml` is [`TINY`] and these settings.
    pub fn tiny(settings: &str) -> Self {
        Self::new(&format!("{TINY}{settings}"))
    }

    /// The same, once it has been run.
    #[track_caller]
    pub fn trained(settings: &str) -> Self {
        let sandbox = Self::tiny(settings);
        sandbox.succeed("run trial.toml");
        sandbox
    }

    /// A copy of one of the folders in `tests/data`.
    pub fn of_data(name: &str) -> Self {
        let sandbox = Self::new("");
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
        sandbox.copy(data.join(name), "");
        sandbox
    }

    /// The same folder, with one of the examples as its program.
    pub fn of_lab(self, example: &str) -> Self {
        let program = Path::new(TDLAB).with_file_name("examples").join(example);
        assert!(
            program.exists(),
            "build the examples first: cargo build --release --examples"
        );
        Self { program, ..self }
    }

    pub fn of_tdlab(self) -> Self {
        Self {
            program: TDLAB.into(),
            ..self
        }
    }

    /// Like [`Sandbox::fail`], with one of `odd_lab`'s faults. A part's panic is printed as any
    /// other is.
    #[track_caller]
    pub fn faulty(&self, fault: &str, line: &str, status: i32, cause: &str) {
        let output = self.command(line).env("FAULT", fault).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{fault}: {message}");
        assert_has(message, cause);
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).exists()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn copy(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        copy(&self.path(from), &self.path(to));
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(line.split_whitespace())
            .current_dir(self.folder.path())
            .env("XDG_DATA_HOME", self.path("data"))
            // A GPU then proves itself once for all the tests.
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .env_remove("SLURM_JOB_ID");
        command
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        self.fail(line, 0, "")
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        parse(&self.succeed(&format!("{line} --json")))
    }

    /// Expects this exit status, and `cause` on standard error.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32, cause: &str) -> String {
        self.command(line).ends(status, cause).stdout
    }

    /// Expects the exit status of bad input.
    #[track_caller]
    pub fn refuse(&self, line: &str, cause: &str) -> String {
        self.fail(line, 2, cause)
    }

    /// The answers of `hint` to these lines on standard input.
    #[track_caller]
    pub fn hints(&self, options: &str, lines: &str, status: i32, cause: &str) -> Vec<Value> {
        self.write("lines", lines);
        let mut hint = self.command(&format!("hint - --json {options}"));
        hint.stdin(fs::File::open(self.path("lines")).unwrap());
        hint.ends(status, cause).stdout.lines().map(parse).collect()
    }

    /// What the real gnubg says to these commands.
    pub fn gnubg(&self, commands: &str) -> String {
        self.write("commands", commands);
        self.other_program("/usr/games/gnubg", "-t -q -r -c commands")
    }

    /// Runs it in this folder, and gives its standard output.
    pub fn other_program(&self, program: &str, arguments: &str) -> String {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(self.path(""));
        command.env("HOME", self.path("")).env("LC_ALL", "C.UTF-8");
        String::from_utf8_lossy(&command.output().unwrap().stdout).into_owned()
    }

    /// A run's `status.json`.
    pub fn status(&self, run: &str) -> String {
        self.read(&format!("{run}/status.json"))
    }

    /// How many rows a run's metrics have so far.
    #[cfg(unix)]
    pub fn rows(&self, run: &str) -> usize {
        let text = fs::read_to_string(self.path(run).join("metrics.csv"));
        text.map_or(0, |text| text.lines().skip(1).count())
    }

    /// The rows of a run's metrics, without the timings.
    pub fn metrics(&self, run: &str) -> Vec<String> {
        let text = self.read(&format!("{run}/metrics.csv"));
        let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
        let untimed = |line: &str| {
            let cells = line.split(',').zip(&header);
            let kept = cells.filter(|(_, name)| !name.ends_with("_seconds"));
            kept.map(|(cell, _)| cell).collect::<Vec<_>>().join(",")
        };
        text.lines().skip(1).map(untimed).collect()
    }

    /// Each value in a run's metrics, with its games and its column.
    pub fn cells(&self, run: &str) -> HashSet<String> {
        let text = self.read(&format!("{run}/metrics.csv"));
        let mut rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
        let (header, mut cells) = (rows.next().unwrap(), HashSet::new());
        for row in rows {
            let filled = header.iter().zip(&row).filter(|(_, cell)| !cell.is_empty());
            cells.extend(filled.map(|(name, cell)| format!("{} {name} {cell}", row[0])));
        }
        cells
    }

    /// The names and contents of the files in a folder.
    pub fn files(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                let name = entry.file_name().into_string().unwrap();
                files.push((name, fs::read(entry.path()).unwrap()));
            }
        }
        files.sort();
        files
    }

    /// The last checkpoint without its header, which names its run and so differs between any two.
    pub fn final_weights(&self, run: &str) -> Vec<u8> {
        let bytes = self.final_checkpoint(run);
        let (header_length, rest) = bytes.split_first_chunk().unwrap();
        rest[u64::from_le_bytes(*header_length) as usize..].to_vec()
    }

    pub fn final_checkpoint(&self, run: &str) -> Vec<u8> {
        self.files(&format!("{run}/checkpoints")).pop().unwrap().1
    }

    #[track_caller]
    pub fn assert_same_run(&self, run: &str, other: &str) {
        assert_eq!(self.metrics(run), self.metrics(other));
        for folder in ["checkpoints", "games"] {
            let files = |run| self.files(&format!("{run}/{folder}"));
            assert!(files(run) == files(other), "{folder} differ");
        }
    }
}

/// Copies a file, or a folder with all that is in it.
fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().flatten() {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}
