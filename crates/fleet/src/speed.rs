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
        let goes_on = update_speeds(&mut speeds, &before, &round.records, elapsed);
        if elapsed > time || !goes_on {
            return Ok(speeds);
        }
    }
}

/// Times the tasks that still work, or that have no speed yet, and says whether at least half work.
fn update_speeds(speeds: &mut [f64], before: &[Record], now: &[Record], elapsed: Duration) -> bool {
    for ((speed, now), before) in speeds.iter_mut().zip(now).zip(before) {
        if now.has_work() || *speed == 0.0 {
            *speed = (now.plies_done() - before.plies_done()) / elapsed.as_secs_f64();
        }
    }
    2 * now.iter().filter(|record| record.has_work()).count() >= now.len()
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::layout::{Field, OUT_OF_HISTORY, PLAYING};

    fn record((phase, steps): (u32, u32)) -> Record {
        let mut record = Record::zeroed();
        record[Field::Games] = 1;
        record[Field::Phase] = phase;
        record[Field::Steps] = steps;
        record
    }

    #[test]
    fn a_fleet_run_that_stops_keeps_its_speed_and_the_others_are_timed_on() {
        let (before, mut speeds) = ([record((PLAYING, 0)); 2], [0.0; 2]);
        let mut look = |seconds, now: [(u32, u32); 2]| {
            let elapsed = Duration::from_secs(seconds);
            let goes_on = update_speeds(&mut speeds, &before, &now.map(record), elapsed);
            (speeds, goes_on)
        };
        let stopped = (OUT_OF_HISTORY, 8);
        assert_eq!(look(1, [stopped, (PLAYING, 10)]), ([8.0, 10.0], true));
        assert_eq!(look(2, [stopped, (PLAYING, 24)]), ([8.0, 12.0], true));
        assert_eq!(
            look(3, [stopped, (OUT_OF_HISTORY, 25)]),
            ([8.0, 12.0], false)
        );
    }
}
