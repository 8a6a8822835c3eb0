//! Reading with a size limit, and saving so that a crash never leaves half a file.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

const MIB: u64 = 1 << 20;

pub fn read(path: &Path, max_mib: u64) -> Result<Vec<u8>> {
    let too_large = || Error::in_file(path, format!("the file is over the limit of {max_mib} MiB"));
    let unreadable = |cause| Error::in_file(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > max_mib * MIB {
        return Err(too_large());
    }
    // Pipes and devices report no length, so the read itself is bounded too.
    let mut bytes = Vec::new();
    file.take(max_mib * MIB + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_mib * MIB { Err(too_large()) } else { Ok(bytes) }
}

/// Reads UTF-8, or the UTF-16 that Windows tools write behind a byte-order mark.
pub fn read_text(path: &Path, max_mib: u64) -> Result<String> {
    as_text(path, &read(path, max_mib)?)
}

/// The same, for bytes that have been read from `path`.
pub fn as_text(path: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::in_file(path, "this is not UTF-8 text; save it as UTF-8")),
    }
}

/// Decodes another program's file, in whichever encoding it seems to have. Western ones win any doubt.
pub fn as_foreign_text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(b"de"), Utf8Detection::Allow).decode(bytes).0.into_owned()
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
        let problem = format!("it has format {format}, from a later tdlab; this one reads up to {newest}");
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
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes.as_ref())?;
        file.commit()
    };
    write().map_err(Error::writing(path))
}

pub fn save_json(path: &Path, value: &impl Serialize) -> Result<()> {
    save(path, serde_json::to_string_pretty(value).expect("our types serialise") + "\n")
}

pub fn png(image: image::DynamicImage) -> Result<Vec<u8>> {
    let mut png = std::io::Cursor::new(Vec::new());
    let encoded = image.write_to(&mut png, image::ImageOutputFormat::Png);
    encoded
        .map(|()| png.into_inner())
        .map_err(|cause| Error::Failed(format!("cannot encode a picture: {cause}")))
}

pub fn save_csv(path: &Path, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    save(path, csv_lines(rows))
}

pub fn csv_lines(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    // Spreadsheets run a cell that starts like a formula, unless an apostrophe marks it as text.
    let inert = |cell: String| match cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && cell.parse::<f64>().is_err()
    {
        true => format!("'{cell}"),
        false => cell,
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(inert)).expect("rows are of one length");
    }
    writer.into_inner().expect("memory takes any write")
}

/// Adds to the end of a file that exists. A crash can leave part of the addition, which its reader must expect.
pub fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = File::options().append(true).open(path)?;
        file.write_all(bytes)?;
        file.sync_data()
    };
    write().map_err(Error::writing(path))
}

/// Deletes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    }
}

/// What a folder holds, sorted. One that does not exist holds nothing, but one that cannot be read is an error.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match listed {
        Ok(paths) => paths,
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        Err(cause) => return Err(Error::in_file(folder, format!("cannot be read: {cause}"))),
    };
    paths.sort();
    Ok(paths)
}

/// A short name for some content: the first 64 bits of its SHA-256, in hexadecimal.
pub fn fingerprint<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
