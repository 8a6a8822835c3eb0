//! Reading the values that several commands take.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

/// Reads a count as people type it: `10000`, `10_000`, `10,000` or `1e4`.
pub fn count(text: &str) -> Result<u64, String> {
    const MOST: f64 = 1e10;
    let has_groups = text.split(',').skip(1).all(|group| group.len() == 3);
    match text.trim().replace(['_', ','], "").parse::<f64>() {
        Ok(number) if has_groups && number.fract() == 0.0 && (1.0..=MOST).contains(&number) => {
            Ok(number as u64)
        }
        _ => Err(format!("expected a whole number from 1 to {MOST:e}")),
    }
}

pub fn number_in<T: FromStr + PartialOrd>(range: RangeInclusive<T>, text: &str) -> Option<T> {
    let number = text.trim().parse().ok()?;
    range.contains(&number).then_some(number)
}

pub fn seconds(text: &str) -> Result<f32, String> {
    number_in(0.05..=600.0, text).ok_or_else(|| "expected seconds from 0.05 to 600".into())
}

pub fn jobs(text: &str) -> Result<usize, String> {
    number_in(1..=1024, text).ok_or_else(|| "expected from 1 to 1024 threads".into())
}

/// What the user calls this program, which in a lab is not `tdlab`.
pub fn program_name() -> String {
    let path = PathBuf::from(std::env::args_os().next().unwrap_or("tdlab".into()));
    let name = path.file_stem().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
