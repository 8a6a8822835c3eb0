//! A run's metrics as a TensorBoard event file: protocol buffers in checksummed frames.
//!
//! A live TensorBoard keeps the file open, so it is only ever added to. When earlier values change,
//! a new session is begun in it with all the rows, and readers drop the old one.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use prost::Message;
use tdlab_core::{Error, Result, files};

use super::metrics::{Metrics, games_of};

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

pub(crate) struct EventLog {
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
            let name = path.file_name()?.to_str()?;
            name.strip_prefix(PREFIX)?.parse().ok()
        };
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let start = files::list(run)?.iter().find_map(started).unwrap_or(now);
        let mut log = Self {
            path: run.join(format!("{PREFIX}{start}")),
            start,
            rows: 0,
        };

        let events = log.read_whole_events()?;
        let mut sessions = events.rsplit(|event| event.session_log.is_some());
        let session = sessions.next().unwrap_or_default();
        let shown: Vec<&Event> = session.iter().filter(|it| it.summary.is_some()).collect();
        let still_holds = |(row, old): (usize, &&Event)| {
            let new = log.event(metrics, row);
            old.step == new.step && old.summary == new.summary
        };
        let at_start = || Event {
            wall_time: start as f64,
            ..Event::default()
        };
        let status = SESSION_START;
        let new_session = frame(&Event {
            session_log: Some(SessionLog { status }),
            ..at_start()
        });
        if events.is_empty() {
            let version = frame(&Event {
                file_version: Some("brain.Event:2".into()),
                ..at_start()
            });
            files::save(&log.path, [version, new_session].concat())?;
        } else if shown.len() <= metrics.rows.len() && shown.iter().enumerate().all(still_holds) {
            log.rows = shown.len();
        } else {
            // Some readers drop nothing at the first start that they meet, and older files have
            // none.
            files::append(&log.path, &new_session.repeat(2))?;
        }
        log.catch_up(metrics)?;
        Ok(log)
    }

    /// Adds the rows that are new.
    pub fn catch_up(&mut self, metrics: &Metrics) -> Result<()> {
        let mut frames = Vec::new();
        for row in self.rows..metrics.rows.len() {
            frames.extend(frame(&self.event(metrics, row)));
        }
        files::append(&self.path, &frames)?;
        self.rows = metrics.rows.len();
        Ok(())
    }

    /// A step is a number of games. Times are the file's start plus the training time, so that the
    /// "relative" axis shows training time.
    fn event(&self, metrics: &Metrics, row: usize) -> Event {
        let cells = &metrics.rows[row];
        let games = games_of(cells);
        let mut values = Vec::new();
        for (tag, cell) in metrics.columns.iter().cloned().zip(cells).skip(1) {
            let value = cell.map(|value| value as f32);
            if value.is_some() {
                values.push(Scalar { tag, value });
            }
        }
        Event {
            wall_time: self.start as f64 + metrics.get(games, "train_seconds").unwrap_or_default(),
            step: games as i64,
            summary: Some(Summary { values }),
            ..Event::default()
        }
    }

    /// Also cuts off any frame that a kill left unfinished, since readers stop at one.
    fn read_whole_events(&self) -> Result<Vec<Event>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        let bytes = files::read(&self.path, MAX_MIB)?;
        let (mut events, mut end) = (Vec::new(), 0);
        while let Some((event, length)) = first_frame(&bytes[end..]) {
            events.push(event);
            end += length;
        }
        if end < bytes.len() {
            let file = File::options().write(true).open(&self.path);
            let cut = file.and_then(|file| file.set_len(end as u64));
            cut.map_err(Error::writing(&self.path))?;
        }
        Ok(events)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let rotated = crc32c::crc32c(bytes).rotate_right(15);
    rotated.wrapping_add(0xa282_ead8).to_le_bytes()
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
    let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
    let (data, rest) = rest.get(4..)?.split_at_checked(length)?;
    let rest = rest.strip_prefix(&checksum(data))?;
    Some((Event::decode(data).ok()?, bytes.len() - rest.len()))
}
