//! Timing the start of a round.

use std::time::{Duration, Instant};

use tdlab_core::{Result, fault, stop};

use super::buffers::capacity;
use super::image::{Image, Record, Work};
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

fn time_tasks(image: Image, time: Duration) -> Result<Vec<f64>> {
    let mut round = Round::begin(image, None, Pace::cautious()?)?;
    // The first launch compiles the kernel.
    round.advance(true)?;
    let before = round.records.clone();
    let clock = Instant::now();
    loop {
        stop::check()?;
        round.advance(true)?;
        if clock.elapsed() > time || round.busy_tasks() < before.len() {
            break;
        }
    }
    let seconds = clock.elapsed().as_secs_f64();
    let speed =
        |(now, before): (&Record, &Record)| (now.plies_done() - before.plies_done()) / seconds;
    Ok(round.records.iter().zip(&before).map(speed).collect())
}
