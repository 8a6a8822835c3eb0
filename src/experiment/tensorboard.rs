//! A run's metrics as a TensorBoard event file: protocol buffers in checksummed frames.
//!
//! The file is rewritten whole from the metrics, so a resumed run has no repeated or missing steps.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use prost::Message;

use super::Metrics;
use crate::{Result, files};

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
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

/// A step is a number of games. Times are the first save's plus the training time, so that the "relative" axis
/// shows training time and earlier events keep their bytes for a TensorBoard that is already reading.
pub fn save(run: &Path, metrics: &Metrics) -> Result<()> {
    let started =
        |path: &Path| path.file_name()?.to_str()?.strip_prefix("events.out.tfevents.")?.parse().ok();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let start: u64 = files::list(run).iter().find_map(|path| started(path)).unwrap_or(now);

    let mut bytes = Vec::new();
    let file_version = Some("brain.Event:2".into());
    append_frame(&mut bytes, &Event { wall_time: start as f64, file_version, ..Event::default() });
    for (row, (games, seconds)) in metrics.rows.iter().zip(metrics.curve("games", "train_seconds")) {
        let scalar = |(tag, value): (&String, &Option<f64>)| {
            Some(Scalar { tag: tag.clone(), value: Some((*value)? as f32) })
        };
        let summary =
            Some(Summary { values: metrics.columns.iter().zip(row).skip(1).filter_map(scalar).collect() });
        append_frame(
            &mut bytes,
            &Event { wall_time: start as f64 + seconds, step: games as i64, summary, file_version: None },
        );
    }
    files::save(&run.join(format!("events.out.tfevents.{start}")), bytes)
}

fn append_frame(bytes: &mut Vec<u8>, event: &Event) {
    let data = event.encode_to_vec();
    for part in [&(data.len() as u64).to_le_bytes()[..], &data] {
        bytes.extend(part);
        bytes.extend(crc32c::crc32c(part).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes());
    }
}
