//! A scratch folder in which to run the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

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
        fs::write(sandbox.path("trial.toml"), experiment).unwrap();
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
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{fault}: {}: {message}",
            output.status
        );
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(line.split_whitespace())
            .current_dir(self.folder.path())
            .env("XDG_DATA_HOME", self.path("data"));
        command
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        String::from_utf8(expect(self.command(line).output().unwrap(), 0, "").stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json"))).unwrap()
    }

    /// Expects this exit status, and `cause` on standard error.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32, cause: &str) -> String {
        String::from_utf8(expect(self.command(line).output().unwrap(), status, cause).stdout)
            .unwrap()
    }

    /// The rows of a run's metrics, without the timings.
    pub fn metrics(&self, run: &str) -> Vec<String> {
        let text = self.read(&format!("{run}/metrics.csv"));
        let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
        let untimed = |line: &str| {
            let cells = line
                .split(',')
                .zip(&header)
                .filter(|(_, name)| !name.ends_with("_seconds"));
            cells.map(|(cell, _)| cell).collect::<Vec<_>>().join(",")
        };
        text.lines().skip(1).map(untimed).collect()
    }

    /// The names and contents of the files in a folder.
    pub fn files(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let paths = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let read = |path: PathBuf| {
            (
                path.file_name().unwrap().to_str().unwrap().to_owned(),
                fs::read(&path).unwrap(),
            )
        };
        let mut files: Vec<_> = paths.filter(|path| path.is_file()).map(read).collect();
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
}

/// Copies a file, or a folder with all that is in it.
pub fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().flatten() {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}

#[track_caller]
pub fn expect(output: Output, status: i32, cause: &str) -> Output {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && message.contains(cause),
        "{}: {message}",
        output.status
    );
    assert!(!message.contains("panicked"), "{message}");
    output
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
    }
}
