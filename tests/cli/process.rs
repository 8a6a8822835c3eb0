//! Running a program, stopping it, and checking what it said.

use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    /// Runs to the end, and [`expect`]s this status and cause.
    fn ends(&mut self, status: i32, cause: &str) -> Printed;
    /// Starts, with its output kept for later.
    fn start(&mut self) -> Child;
}

impl Run for Command {
    #[track_caller]
    fn ends(&mut self, status: i32, cause: &str) -> Printed {
        expect(self.output().unwrap(), status, cause)
    }

    fn start(&mut self) -> Child {
        self.stdout(Stdio::piped()).stderr(Stdio::piped());
        self.spawn().unwrap()
    }
}

/// Expects this exit status, `cause` on standard error, and no panic.
#[track_caller]
pub fn expect(output: Output, status: i32, cause: &str) -> Printed {
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert_has(&stderr, cause);
    assert!(!stderr.contains("panicked"), "{stderr}");
    let stdout = String::from_utf8(output.stdout).unwrap();
    Printed { stdout, stderr }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, words: &str) {
    let text = text.as_ref();
    assert!(text.contains(words), "no `{words}` in: {text}");
}

#[cfg(unix)]
pub fn send(signal: &str, process: impl std::fmt::Display) {
    let line = format!("kill -{signal} {process}");
    Command::new("sh").args(["-c", &line]).status().unwrap();
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// For a process that is not this one's child.
#[cfg(target_os = "linux")]
#[track_caller]
pub fn wait_for_end(process: &str) {
    let stat = format!("/proc/{process}/stat");
    wait_until(|| std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z ")));
}
