//! What changes when the Python package has started the program, and no person watches it.

use std::io::{BufRead, stdin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use signal_hook::consts::SIGTERM;

/// Begins what is meant for the package. No user's text can pose as that, since control codes in it
/// are replaced.
pub const MARK: char = '\x1e';
/// How long work may take to save itself once its parent has gone.
const GRACE: Duration = Duration::from_secs(60);

static IS_DRIVEN: AtomicBool = AtomicBool::new(false);

pub fn is_driven() -> bool {
    IS_DRIVEN.load(Ordering::Relaxed)
}

/// Gives the lines of standard input. That ends when the parent does, however it dies, and then
/// this process stops as if it had been told to.
pub fn follow_parent() -> Receiver<Vec<u8>> {
    IS_DRIVEN.store(true, Ordering::Relaxed);
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        for line in stdin().lock().split(b'\n').map_while(Result::ok) {
            sender.send(line).ok();
        }
        signal_hook::low_level::raise(SIGTERM).ok();
        std::thread::sleep(GRACE);
        std::process::exit(1);
    });
    lines
}
