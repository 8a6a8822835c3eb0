//! A run's own earlier networks, as its opponents.
//!
//! The run is cut into periods, each of which has one opponent. The networks that are kept are an
//! even sample of those that began a period: Vitter's reservoir sampling. So they span the run so
//! far, however long it is to be.

use tdlab_core::random::{Purpose, Stream};
use tdlab_net::Weights;

use crate::{LearnerConfig, Opponent};

pub const KEPT: usize = 16;
const LEAST_GAMES_IN_A_PERIOD: u64 = 64;

#[derive(Clone, PartialEq, Debug)]
pub struct Past {
    /// Until there have been that many periods, the later ones are copies of the first.
    pub networks: Vec<Weights>,
    /// In whole batches.
    games_in_a_period: u64,
}

impl Past {
    pub fn new(first: &Weights, config: &LearnerConfig) -> Option<Self> {
        (config.opponent() == Opponent::Past).then(|| Self {
            networks: vec![first.clone(); KEPT],
            games_in_a_period: LEAST_GAMES_IN_A_PERIOD.next_multiple_of(config.batch as u64),
        })
    }

    /// In the period that is under way after so many games: the place of its first network, which
    /// is kept only if there is such a place, and that of its opponent.
    fn places(&self, seed: u64, games: u64) -> (usize, usize) {
        let period = games / self.games_in_a_period;
        let mut stream = Stream::new(seed, Purpose::Past, period);
        let seen = period as usize + 1;
        let newest = if seen <= KEPT {
            seen - 1
        } else {
            stream.below(seen)
        };
        (newest, stream.below(seen.min(KEPT)))
    }

    pub fn opponent(&self, seed: u64, games: u64) -> &Weights {
        &self.networks[self.places(seed, games).1]
    }

    /// Says whether a period begins, and with it another opponent's turn.
    pub fn after_batch(&mut self, seed: u64, games: u64, now: impl FnOnce() -> Weights) -> bool {
        let is_new_period = games.is_multiple_of(self.games_in_a_period);
        if is_new_period {
            let place = self.places(seed, games).0;
            if let Some(kept) = self.networks.get_mut(place) {
                *kept = now();
            }
        }
        is_new_period
    }
}

#[cfg(test)]
#[test]
fn opponents_come_evenly_from_the_whole_run_so_far() {
    use tdlab_net::{Architecture, NetworkConfig};

    let architecture = Architecture::new(&NetworkConfig::default(), 1).unwrap();
    let dated = |period: u64| Weights::new(&architecture, vec![period as f32]);
    let config = LearnerConfig {
        opponent: "past".into(),
        ..Default::default()
    };
    for periods in [4, 400] {
        let mut quarters = [0; 4];
        for seed in 0..1000 {
            let mut past = Past::new(&dated(0), &config).unwrap();
            for period in 1..periods {
                assert!(!past.after_batch(seed, 64 * period - 1, || unreachable!()));
                assert!(past.after_batch(seed, 64 * period, || dated(period)));
            }
            let date = past.opponent(seed, 64 * periods - 1).values[0] as u64;
            quarters[(4 * date / periods) as usize] += 1;
        }
        // Four standard deviations are 55.
        let is_even = quarters.iter().all(|count| (195..=305).contains(count));
        assert!(is_even, "{quarters:?} over {periods} periods");
    }
}
