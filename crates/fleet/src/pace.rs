//! How much work a launch is given. The system ends one that takes too long: macOS after a few
//! hundred milliseconds, and Windows and AMD's driver for Linux after two seconds.

use std::time::Duration;

use tdlab_core::Result;
use tdlab_net::gpu::adapter;

const LONGEST_LAUNCH: Duration = Duration::from_millis(100);
/// A budget is the turns of its loops that a task is given. This is about a hundred plies of an
/// 80-unit network. With the longest possible ply on top, it is within what Mesa's software adapter
/// allows a launch.
pub const SOFTWARE_BUDGET: u32 = 24_000;
/// No card should get through this many in [`LONGEST_LAUNCH`].
const CARD_BUDGET: u32 = 100 * SOFTWARE_BUDGET;
/// Short enough for a large fleet on a slow device.
const FIRST_BUDGET: u32 = 400;
const MOST_GROWTH: u32 = 4;

#[derive(Clone, Copy)]
pub struct Pace {
    pub budget: u32,
    least: u32,
    most: u32,
    /// The budgets and the time so far. Each launch counts for half as much as the next.
    turns: f64,
    time: Duration,
}

impl Pace {
    /// Each round starts afresh, since it may have far more tasks than the one before.
    pub fn cautious() -> Result<Self> {
        let hardware = adapter::probe()?;
        // The limit on loops is Mesa's, whatever kind of device it claims to be.
        let is_software = hardware.is_emulated || hardware.description.contains("llvmpipe");
        let most = if is_software {
            SOFTWARE_BUDGET
        } else {
            CARD_BUDGET
        };
        Ok(Self::between(1, most))
    }

    pub fn between(least: u32, most: u32) -> Self {
        Self {
            budget: FIRST_BUDGET.clamp(least, most),
            least,
            most,
            turns: 0.0,
            time: Duration::ZERO,
        }
    }

    /// Takes in that a launch with this budget ended so long after the one before.
    ///
    /// One launch is a poor guide. It seems to take no time if the host came late to the one
    /// before, and some drivers make the host wait for the next one too.
    pub fn adapt(&mut self, budget: u32, elapsed: Duration) {
        self.turns = self.turns / 2.0 + f64::from(budget);
        self.time = self.time / 2 + elapsed;
        let fit = (self.turns * LONGEST_LAUNCH.div_duration_f64(self.time)) as u32;
        self.budget = fit
            .min(MOST_GROWTH * self.budget)
            .clamp(self.least, self.most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds of each launch on a device that takes so many microseconds a turn. The host
    /// is late for launch 30, by which time it and the next have ended.
    fn launches(microseconds: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut pace = Pace::between(1, CARD_BUDGET);
        let (mut budgets, mut lengths) = (vec![pace.budget; 2], Vec::new());
        for launch in 0..60 {
            let length = f64::from(budgets[launch]) * microseconds(launch) / 1e3;
            let seen = match launch {
                30 => 500.0,
                31 => 0.0,
                _ => length,
            };
            pace.adapt(budgets[launch], Duration::from_secs_f64(seen / 1e3));
            budgets.push(pace.budget);
            lengths.push(length);
        }
        lengths
    }

    #[test]
    fn launches_come_to_a_tenth_of_a_second_and_never_pass_it() {
        for microseconds in [0.1, 3.0, 200.0] {
            let lengths = launches(|_| microseconds);
            assert!(lengths.iter().all(|&it| it < 100.1), "{lengths:?}");
            assert!(lengths[15] > 99.0 && lengths[45] > 99.0, "{lengths:?}");
        }
    }

    #[test]
    fn the_budget_falls_when_the_device_slows_down() {
        let lengths = launches(|launch| if launch < 20 { 1.0 } else { 3.0 });
        assert!(lengths[20] > 299.0, "{lengths:?}");
        assert!(lengths[26..].iter().all(|&it| it < 105.0), "{lengths:?}");
    }
}
