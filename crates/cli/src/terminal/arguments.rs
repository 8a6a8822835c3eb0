//! Reading the values that several commands take.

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

pub fn match_length(text: &str) -> Result<u8, String> {
    const MOST: u8 = tdlab_games::backgammon::Terms::LONGEST_JUDGED_MATCH;
    let length = text
        .trim()
        .parse()
        .ok()
        .filter(|length| (1..=MOST).contains(length));
    length.ok_or_else(|| format!("expected from 1 to {MOST} points"))
}

pub fn seconds(text: &str) -> Result<f32, String> {
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.05..=600.0).contains(seconds));
    seconds.ok_or_else(|| "expected seconds from 0.05 to 600".into())
}

pub fn jobs(text: &str) -> Result<usize, String> {
    let jobs = text
        .trim()
        .parse()
        .ok()
        .filter(|jobs| (1..=1024).contains(jobs));
    jobs.ok_or_else(|| "expected from 1 to 1024 threads".into())
}

/// What the user calls this program, which in a lab is not `tdlab`.
pub fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or("tdlab".into()));
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
