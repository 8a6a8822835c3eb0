//! Who may write to a folder. A lock lasts until its file is dropped or the process dies, and holds
//! across machines.

use std::fs;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use tdlab_core::{Error, Result};

pub(crate) const LOCK: &str = ".lock";
/// Whoever asks whether a folder is held holds it for an instant, so taking it is tried more than
/// once.
const TRIES: u32 = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(5);

/// The folder is made if need be.
fn open(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join(LOCK)))
        .map_err(Error::writing(folder))
}

/// Takes a run's folder, unless another process has it.
pub fn take(folder: &Path) -> Result<File> {
    let file = open(folder)?;
    for _ in 0..TRIES {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(BETWEEN_TRIES),
            Err(TryLockError::Error(cause)) => {
                return Err(Error::writing(&folder.join(LOCK))(cause));
            }
        }
    }
    let problem = format!("another process is training {}", folder.display());
    Err(Error::Failed(problem))
}

/// Takes an experiment's folder, which nobody holds for long.
pub fn wait_for(folder: &Path) -> Result<File> {
    let file = open(folder)?;
    file.lock().map_err(Error::writing(&folder.join(LOCK)))?;
    Ok(file)
}

pub fn is_held(folder: &Path) -> bool {
    File::open(folder.join(LOCK))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
