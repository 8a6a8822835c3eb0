//! Reading with a size limit, and saving so that a crash never leaves half a file.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io, process, thread};

use atomic_write_file::AtomicWriteFile;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

const MIB: u64 = 1 << 20;

/// On Windows, a virus scanner, an indexer or a reader that has a file open makes others fail until
/// it lets go.
fn patiently<T>(action: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry_while(is_held_by_another, action)
}

fn is_held_by_another(cause: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    let code = cause.raw_os_error().unwrap_or(0);
    cfg!(windows) && [ACCESS_DENIED, SHARING_VIOLATION, LOCK_VIOLATION].contains(&code)
}

/// For about four seconds, with ever longer pauses.
fn retry_while<T>(
    may_pass: fn(&io::Error) -> bool,
    mut action: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    for attempt in 0..12 {
        match action() {
            Err(cause) if may_pass(&cause) => thread::sleep(Duration::from_millis(1 << attempt)),
            outcome => return outcome,
        }
    }
    action()
}

pub fn read(path: &Path, max_mib: u64) -> Result<Vec<u8>> {
    let too_large = || Error::in_file(path, format!("the file is over the limit of {max_mib} MiB"));
    let unreadable = |cause| Error::in_file(path, cause);
    if path.is_dir() {
        let problem = "this is a folder, and a file is needed here";
        return Err(Error::in_file(path, problem));
    }
    let file = patiently(|| File::open(path)).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > max_mib * MIB {
        return Err(too_large());
    }
    // Pipes and devices report no length, so the read itself is bounded too.
    let mut bytes = Vec::new();
    let mut bounded = file.take(max_mib * MIB + 1);
    bounded.read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_mib * MIB {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Reads UTF-8, or the UTF-16 that Windows tools write behind a byte-order mark.
pub fn read_text(path: &Path, max_mib: u64) -> Result<String> {
    let bytes = read(path, max_mib)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let problem = "this is not UTF-8 text; save it as UTF-8";
        return Err(Error::in_file(path, problem));
    }
    Ok(text.into_owned())
}

/// Decodes another program's file, in whichever encoding it seems to have. Western ones win any
/// doubt.
pub fn as_foreign_text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let encoding = detector.guess(Some(b"de"), Utf8Detection::Allow);
    encoding.decode(bytes).0.into_owned()
}

/// Parses JSON from `path` that has a `format` field, which may not be past `newest`.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, json: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let damaged = |cause| Error::in_file(path, format!("damaged, or not made by tdlab: {cause}"));
    let Version { format } = serde_json::from_str(json).map_err(damaged)?;
    if format > newest {
        let problem =
            format!("it has format {format}, from a later tdlab; this one reads up to {newest}");
        return Err(Error::in_file(path, problem));
    }
    serde_json::from_str(json).map_err(damaged)
}

/// Replaces `path` in one step, making its folder if need be.
pub fn save(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        if cfg!(windows) {
            return replace_patiently(path, bytes.as_ref());
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes.as_ref())?;
        file.commit()
    };
    write().map_err(Error::writing(path))
}

/// [`AtomicWriteFile`] can try its last step only once, and leaves its temporary file behind if
/// that fails.
fn replace_patiently(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let writer = fingerprint([format!("{} {:?}", process::id(), thread::current().id())]);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let temporary = path.with_file_name(format!(".{name}.{}", &writer[..6]));
    let replace = || {
        let mut file = File::create(&temporary)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        drop(file);
        patiently(|| fs::rename(&temporary, path))
    };
    replace().inspect_err(|_| drop(fs::remove_file(&temporary)))
}

pub fn save_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).expect("our types serialise");
    save(path, json + "\n")
}

pub fn save_csv(path: &Path, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    save(path, csv_lines(rows))
}

pub fn csv_lines(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(inert);
        writer.write_record(cells).expect("rows are of one length");
    }
    writer.into_inner().expect("memory takes any write")
}

/// Spreadsheets run a cell that starts like a formula, unless an apostrophe marks it as text.
fn inert(mut cell: String) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err() {
        cell.insert(0, '\'');
    }
    cell
}

/// Adds to the end of a file that exists. A crash can leave part of the addition, which its reader
/// must expect.
pub fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = patiently(|| File::options().append(true).open(path))?;
        file.write_all(bytes)?;
        file.sync_data()
    };
    write().map_err(Error::writing(path))
}

/// Deletes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match patiently(|| fs::remove_file(path)) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    }
}

/// What a folder holds, sorted. One that does not exist holds nothing, but one that cannot be read
/// is an error.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder);
    let listed = entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
    let mut paths: Vec<PathBuf> = match listed {
        Ok(paths) => paths,
        Err(cause) if absent.contains(&cause.kind()) => Vec::new(),
        Err(cause) => return Err(Error::in_file(folder, format!("cannot be read: {cause}"))),
    };
    paths.sort();
    Ok(paths)
}

/// A short name for some content: the first 64 bits of its SHA-256, in hexadecimal.
pub fn fingerprint<T: AsRef<[u8]>>(pieces: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for piece in pieces {
        hasher.update(piece);
    }
    let digest = hasher.finalize();
    let first_bytes = *digest.first_chunk().expect("a digest has 32 bytes");
    format!("{:016x}", u64::from_be_bytes(first_bytes))
}

/// Of this program's own file, if that can be read.
pub fn program_fingerprint() -> Option<&'static str> {
    const MAX_MIB: u64 = 4096;
    static KNOWN: LazyLock<Option<String>> = LazyLock::new(|| {
        let bytes = read(&std::env::current_exe().ok()?, MAX_MIB).ok()?;
        Some(fingerprint([bytes]))
    });
    KNOWN.as_deref()
}

/// Makes a folder, and waits until nobody else has a turn in it. The turn lasts as long as the file
/// that is given. Where a folder cannot be locked, work goes on without one.
pub fn wait_for_turn(folder: &Path) -> Option<File> {
    fs::create_dir_all(folder).ok()?;
    File::open(folder).ok().filter(|it| it.lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_that_may_pass_is_tried_again_and_no_other() {
        let fail_thrice = |kind: ErrorKind| {
            let mut outcomes = vec![Ok(4), Err(kind), Err(kind), Err(kind)];
            let is_busy = |cause: &io::Error| cause.kind() == ErrorKind::ResourceBusy;
            retry_while(is_busy, || Ok(outcomes.pop().unwrap()?)).ok()
        };
        assert_eq!(fail_thrice(ErrorKind::ResourceBusy), Some(4));
        assert_eq!(fail_thrice(ErrorKind::NotFound), None);
    }

    #[test]
    fn the_save_for_windows_replaces_a_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (file, in_the_way) = (folder.path().join("file"), folder.path().join("folder"));
        fs::create_dir(&in_the_way).unwrap();
        for text in ["old", "new"] {
            replace_patiently(&file, text.as_bytes()).unwrap();
        }
        assert!(replace_patiently(&in_the_way, b"x").is_err());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(list(folder.path()).unwrap(), [file, in_the_way]);
    }
}
