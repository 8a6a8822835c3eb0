//! A chess engine's process: lines to it and from it, and its end.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use tdlab_core::{Error, Result, stop};

use crate::programs::spawn_detached;

/// With these two bounds, an engine that floods its output waits for us, and takes no memory of
/// ours.
const LONGEST_LINE: u64 = 4096;
const MOST_WAITING_LINES: usize = 256;
const TIME_TO_QUIT: Duration = Duration::from_millis(500);

/// An engine that hangs reads neither `quit` nor the end of its input. So a shell ends it, with any
/// children, as soon as our end of the shell's input closes. That happens however this process
/// ends, even if it is killed.
const WATCHDOG: &str = r#"read -r _; kill -s KILL -- "-$1""#;

pub(super) struct EngineProcess {
    name: String,
    child: Child,
    watchdog: Option<Child>,
    lines: Receiver<String>,
}

impl EngineProcess {
    pub fn start(program: &Path, arguments: &[String]) -> Result<Self> {
        let name = program.display().to_string();
        let cannot_start = |cause| Error::Failed(format!("cannot start {name}: {cause}"));
        let spawned = spawn_detached(Command::new(program).args(arguments), Stdio::piped());
        let mut child = spawned.map_err(cannot_start)?;
        let output = child.stdout.take().expect("it was piped");
        let (sender, lines) = mpsc::sync_channel(MOST_WAITING_LINES);
        std::thread::spawn(move || forward_lines(output, &sender));
        let id = child.id().to_string();
        let mut process = Self {
            name: name.clone(),
            child,
            watchdog: None,
            lines,
        };
        if cfg!(unix) {
            let mut shell = Command::new("sh");
            let watchdog = spawn_detached(shell.args(["-c", WATCHDOG, "sh", &id]), Stdio::null());
            process.watchdog = Some(watchdog.map_err(cannot_start)?);
        }
        Ok(process)
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let name = &self.name;
        Error::Failed(format!("the chess engine {name} has failed: {cause}"))
    }

    pub fn send(&mut self, command: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().expect("it was piped");
        let sent = input.write_all(format!("{command}\n").as_bytes());
        sent.map_err(|_| self.failure("it has stopped"))
    }

    /// Gives the next line that starts with the word `last`, and shows `overhear` those before it.
    pub fn wait_for(
        &self,
        last: &str,
        patience: Duration,
        mut overhear: impl FnMut(String),
    ) -> Result<String> {
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            stop::check()?;
            match self.lines.recv_timeout(stop::POLL) {
                Ok(line) if line.split_whitespace().next() == Some(last) => return Ok(line),
                Ok(line) => overhear(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.failure(format!("it stopped before it said `{last}`")));
                }
            }
        }
        let seconds = patience.as_secs();
        Err(self.failure(format!("it did not say `{last}` within {seconds} seconds")))
    }
}

fn forward_lines(output: ChildStdout, sender: &SyncSender<String>) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while let Ok(1..) = (&mut output)
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
    {
        let text = String::from_utf8_lossy(&line).trim().to_owned();
        if sender.send(text).is_err() {
            return;
        }
        line.clear();
    }
}

impl Drop for EngineProcess {
    fn drop(&mut self) {
        self.send("quit").ok();
        // Its output closes when it has quit.
        let deadline = Instant::now() + TIME_TO_QUIT;
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.lines.recv_timeout(left).is_ok()
        {}
        // Waiting closes the shell's input first. The engine is reaped last, so that its number is
        // still its own.
        if let Some(watchdog) = &mut self.watchdog {
            watchdog.wait().ok();
        }
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
