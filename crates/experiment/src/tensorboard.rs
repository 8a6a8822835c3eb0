//! A run's metrics as a TensorBoard event file: protocol buffers in checksummed frames.
//!
//! A live TensorBoard keeps the file open, so it is only ever added to. When earlier values change,
//! a new session is begun in it with all the rows, and readers drop the old one.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use prost::Message;
use tdlab_core::{Error, Result, files};

use super::Metrics;

const PREFIX: &str = "events.out.tfevents.";
const MAX_MIB: u64 = 8192;
const SESSION_START: i32 = 1;

/// The field numbers are those of TensorFlow's `event.proto` and `summary.proto`.
#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
    #[prost(message, optional, tag = "7")]
    session_log: Option<SessionLog>,
}

#[derive(Message)]
struct SessionLog {
    #[prost(int32, tag = "1")]
    status: i32,
}

#[derive(PartialEq, Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(PartialEq, Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

pub(super) struct EventLog {
    path: PathBuf,
    /// When the file was made, in seconds since 1970.
    start: u64,
    /// How many of the metrics' rows it shows.
    rows: usize,
}

impl EventLog {
    /// Makes the run's file show these metrics.
    pub fn open(run: &Path, metrics: &Metrics) -> Result<Self> {
        let started = |path: &PathBuf| {
            path.file_name()?
                .to_str()?
                .strip_prefix(PREFIX)?
                .parse()
                .ok()
        };
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let start = files::list(run)?.iter().find_map(started).unwrap_or(now);
        let mut log = Self {
            path: run.join(format!("{PREFIX}{start}")),
            start,
            rows: 0,
        };

        let events = log.read_whole_events()?;
        let session = events
            .rsplit(|event| event.session_log.is_some())
            .next()
            .unwrap_or_default();
        let shown: Vec<&Event> = session
            .iter()
            .filter(|event| event.summary.is_some())
            .collect();
        let still_holds = |(row, old): (usize, &&Event)| {
            let new = log.event(metrics, row);
            old.step == new.step && old.summary == new.summary
        };
        let at_start = || Event {
            wall_time: start as f64,
            ..Event::default()
        };
        let new_session = || {
            frame(&Event {
                session_log: Some(SessionLog {
                    status: SESSION_START,
                }),
                ..at_start()
            })
        };
        if events.is_empty() {
            let version = frame(&Event {
                file_version: Some("brain.Event:2".into()),
                ..at_start()
            });
            files::save(&log.path, [version, new_session()].concat())?;
        } else if shown.len() <= metrics.rows.len() && shown.iter().enumerate().all(still_holds) {
            log.rows = shown.len();
        } else {
            // Some readers drop nothing at the first start that they meet, and older files have
            // none.
            files::append(&log.path, &new_session().repeat(2))?;
        }
        log.catch_up(metrics)?;
        Ok(log)
    }

    /// Adds the rows that are new.
    pub fn catch_up(&mut self, metrics: &Metrics) -> Result<()> {
        let new_rows = self.rows..metrics.rows.len();
        let frames: Vec<u8> = new_rows
            .flat_map(|row| frame(&self.event(metrics, row)))
            .collect();
        files::append(&self.path, &frames)?;
        self.rows = metrics.rows.len();
        Ok(())
    }

    /// A step is a number of games. Times are the file's start plus the training time, so that the
    /// "relative" axis shows training time.
    fn event(&self, metrics: &Metrics, row: usize) -> Event {
        let cells = &metrics.rows[row];
        let games = cells[0].unwrap_or_default() as u64;
        let scalar = |(tag, value): (&String, &Option<f64>)| {
            Some(Scalar {
                tag: tag.clone(),
                value: Some((*value)? as f32),
            })
        };
        Event {
            wall_time: self.start as f64 + metrics.get(games, "train_seconds").unwrap_or_default(),
            step: games as i64,
            summary: Some(Summary {
                values: metrics
                    .columns
                    .iter()
                    .zip(cells)
                    .skip(1)
                    .filter_map(scalar)
                    .collect(),
            }),
            ..Event::default()
        }
    }

    /// Also cuts off any frame that a kill left unfinished, since readers stop at one.
    fn read_whole_events(&self) -> Result<Vec<Event>> {
        let bytes = if self.path.exists() {
            files::read(&self.path, MAX_MIB)?
        } else {
            Vec::new()
        };
        let (mut events, mut end) = (Vec::new(), 0);
        while let Some((event, length)) = first_frame(&bytes[end..]) {
            events.push(event);
            end += length;
        }
        if end < bytes.len() {
            let cut = File::options()
                .write(true)
                .open(&self.path)
                .and_then(|file| file.set_len(end as u64));
            cut.map_err(Error::writing(&self.path))?;
        }
        Ok(events)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes)
        .rotate_right(15)
        .wrapping_add(0xa282_ead8)
        .to_le_bytes()
}

/// The event's length and then its bytes, each with a checksum.
fn frame(event: &Event) -> Vec<u8> {
    let data = event.encode_to_vec();
    let length = (data.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &data, &checksum(&data)].concat()
}

/// The event that `bytes` start with, and the length of its frame.
fn first_frame(bytes: &[u8]) -> Option<(Event, usize)> {
    let (length, rest) = bytes.split_first_chunk::<8>()?;
    let (data, rest) = rest
        .get(4..)?
        .split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    let rest = rest.strip_prefix(&checksum(data))?;
    Some((Event::decode(data).ok()?, bytes.len() - rest.len()))
}
