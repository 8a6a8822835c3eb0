//! Timing the start of a round.

use std::time::{Duration, Instant};

use super::dispatcher::capacity;
use super::image::{Image, Record, Work};
use super::round::{Pace, Room, Round};
use crate::{Result, fault};

/// The speed of each piece of work, in a fleet of them all. If they need several groups, those share `time`.
pub fn plies_a_second(work: &[impl Work], time: Duration) -> Result<Vec<f64>> {
    let mut groups = Vec::new();
    let mut rest = work;
    while !rest.is_empty() {
        let mut room = Room::new(capacity()?);
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(|&piece| room.admits(piece)).count());
        groups.push(group);
    }
    let mut speeds = Vec::new();
    for group in &groups {
        let mut image = Image::default();
        for piece in *group {
            piece.load(&mut image);
        }
        let mut of_tasks = fault::catch_on_gpu(|| time_tasks(image, time / groups.len() as u32))?.into_iter();
        // The groups take turns.
        speeds.extend(
            group
                .iter()
                .map(|piece| of_tasks.by_ref().take(piece.tasks()).sum::<f64>() / groups.len() as f64),
        );
    }
    Ok(speeds)
}

fn time_tasks(image: Image, time: Duration) -> Result<Vec<f64>> {
    let mut round = Round::begin(image, Pace::CAUTIOUS)?;
    // The first launch compiles the kernel.
    round.advance(true)?;
    let before = round.records.clone();
    let clock = Instant::now();
    loop {
        round.advance(true)?;
        if clock.elapsed() > time || round.busy_tasks() < before.len() {
            break;
        }
    }
    let seconds = clock.elapsed().as_secs_f64();
    let speed = |(now, before): (&Record, &Record)| (now.plies_done() - before.plies_done()) / seconds;
    Ok(round.records.iter().zip(&before).map(speed).collect())
}
