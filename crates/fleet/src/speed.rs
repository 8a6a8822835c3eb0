//! Timing the start of a round.

use std::time::{Duration, Instant};

use tdlab_core::{Result, fault, stop};

use super::buffers::capacity;
use super::image::{Image, Work};
use super::pace::Pace;
use super::round::Round;

/// The speed of each piece of work, in a fleet of them all.
///
/// If they need several groups, which take turns, one group is timed: each of its pieces stands for
/// its neighbours.
pub fn plies_a_second(work: &[impl Work], time: Duration) -> Result<Vec<f64>> {
    let bytes: usize = work.iter().map(Work::bytes).sum();
    let groups = bytes.div_ceil(capacity()?);
    let mut image = Image::default();
    for piece in work.iter().step_by(groups) {
        piece.load(&mut image);
    }
    let mut of_tasks = fault::catch_on_gpu(|| time_tasks(image, time))?.into_iter();
    let mut speeds = Vec::new();
    for neighbours in work.chunks(groups) {
        let speed: f64 = of_tasks.by_ref().take(neighbours[0].tasks()).sum();
        speeds.extend(neighbours.iter().map(|_| speed / groups as f64));
    }
    Ok(speeds)
}

/// Each task is timed for as long as it works, until the time is up or most have stopped. A few
/// runs soon stop at a game that outgrows their history, which on a card is within milliseconds.
fn time_tasks(image: Image, time: Duration) -> Result<Vec<f64>> {
    let mut round = Round::begin(image, None, Pace::cautious()?)?;
    // The first launch compiles the kernel.
    round.advance(true)?;
    let before = round.records.clone();
    let clock = Instant::now();
    let mut speeds = vec![0.0; before.len()];
    loop {
        stop::check()?;
        round.advance(true)?;
        let elapsed = clock.elapsed();
        for ((speed, now), before) in speeds.iter_mut().zip(&round.records).zip(&before) {
            if now.has_work() || *speed == 0.0 {
                *speed = (now.plies_done() - before.plies_done()) / elapsed.as_secs_f64();
            }
        }
        if elapsed > time || 2 * round.busy_tasks() < speeds.len() {
            return Ok(speeds);
        }
    }
}
