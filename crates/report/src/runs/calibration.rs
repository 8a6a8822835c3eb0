//! Whether the final networks' values mean what they say, by the game's reference positions.

use tdlab_core::stats::Sample;
use tdlab_experiment::{GameKind, StoredRun};
use tdlab_net::{Estimate, Head};

use super::group::Group;

/// The mean of fewer positions is too noisy to show.
const FEWEST_POSITIONS: u64 = 20;
const BINS: usize = 10;

/// What the networks' values are read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Forecast {
    Wins,
    Points,
}

/// The reference positions that networks have given about the same value. Each seed is one
/// observation.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub forecast: Sample,
    /// The reference value less the forecast.
    pub shortfall: Sample,
}

impl Forecast {
    /// Only some outputs give a chance of winning.
    pub fn of(groups: &[&Group]) -> Self {
        let head = |group: &&Group| group.runs[0].config.network.outputs;
        if groups.iter().map(head).any(|head| head == Head::Linear) {
            Self::Points
        } else {
            Self::Wins
        }
    }

    fn read(self, estimate: Estimate) -> f64 {
        match self {
            Self::Wins => estimate.win.into(),
            Self::Points => estimate.points.into(),
        }
    }

    /// The bins at the ends take whatever lies beyond them.
    fn bin_of(self, value: f64) -> usize {
        let share = match self {
            Self::Wins => value,
            Self::Points => (value + 1.5) / 3.0,
        };
        ((share * BINS as f64) as usize).min(BINS - 1)
    }

    /// With each position as one observation. `None` if the network cannot be loaded.
    fn bins_of_run(self, game: &GameKind, run: &StoredRun) -> Option<[Bin; BINS]> {
        let last = run.folder.checkpoint_path(run.status.progress.games);
        let mut bins = [Bin::default(); BINS];
        for valuation in game.valuations(&game.load_network(&last).ok()?).ok()? {
            let forecast = self.read(valuation.by_network);
            let bin = &mut bins[self.bin_of(forecast)];
            bin.forecast.add(forecast);
            bin.shortfall.add(self.read(valuation.reference) - forecast);
        }
        Some(bins)
    }
}

impl Group {
    /// Of its finished runs.
    pub(crate) fn calibration(&self, forecast: Forecast) -> Vec<Bin> {
        let mut bins = vec![Bin::default(); BINS];
        let game = GameKind::named(&self.runs[0].config.game).ok();
        let game = game.filter(|game| game.has_reference_values());
        let of_run = |run| forecast.bins_of_run(game.as_ref()?, run);
        for of_one_seed in self.finished().filter_map(of_run) {
            for (bin, own) in bins.iter_mut().zip(of_one_seed) {
                if own.forecast.count() >= FEWEST_POSITIONS {
                    bin.forecast.add(own.forecast.mean());
                    bin.shortfall.add(own.shortfall.mean());
                }
            }
        }
        bins.retain(|bin| bin.forecast.count() > 0);
        bins
    }
}
