//! What one tournament comes to, or one for each seed of a configuration.

use tdlab_core::stats::{Difference, Interval, Sample, holm, signed};
use tdlab_play::MatchResult;
use tdlab_play::tournament::Tournament;

use super::intervals::{Estimate, Ranges};

pub struct Standings {
    /// On the Elo scale.
    pub ratings: Vec<(f64, Interval)>,
    pub meetings: Vec<Meeting>,
    /// Whether leads are in points a game, and not in the score.
    pub is_by_points: bool,
}

/// The matches of two players, for the first of them.
pub struct Meeting {
    /// The lower number comes first.
    pub pair: [usize; 2],
    /// One for each tournament.
    pub results: Vec<MatchResult>,
    pub estimate: Estimate,
    /// Over an even result.
    pub lead: f64,
    /// After Holm's correction for all the pairs.
    pub is_sure: bool,
}

impl Standings {
    /// With several tournaments, each is one observation.
    pub fn new(tournaments: &[Tournament], ranges: Ranges, is_by_points: bool) -> Self {
        let (mut meetings, mut p_values) = (Vec::new(), Vec::new());
        for (at, &(pair, first)) in tournaments[0].matches.iter().enumerate() {
            let results = Vec::from_iter(tournaments.iter().map(|it| it.matches[at].1));
            let estimate = match results.len() {
                1 => ranges.as_played(first.raw, false),
                _ => ranges.over_runs(&Vec::from_iter(results.iter().map(|it| it.raw))),
            };
            let leads = if is_by_points {
                estimate.of.points
            } else {
                estimate.of.score.shifted(-0.5)
            };
            p_values.push(p_value(&leads));
            meetings.push(Meeting {
                pair,
                results,
                estimate,
                lead: leads.mean(),
                is_sure: false,
            });
        }
        for (meeting, test) in meetings.iter_mut().zip(holm(&p_values, p_values.len())) {
            // Student's test is too bold in a short, lopsided match, and the interval is not.
            let (interval, even) = if is_by_points {
                (meeting.estimate.points, 0.0)
            } else {
                (meeting.estimate.score, 0.5)
            };
            let excludes_even = interval.is_some_and(|ends| even < ends.0 || ends.1 < even);
            meeting.is_sure = test.is_significant() && excludes_even;
        }

        let rating = |(player, &alone): (usize, &(f64, Interval))| {
            let all: Sample = tournaments.iter().map(|it| it.ratings[player].0).collect();
            all.interval().map_or(alone, |ends| (all.mean(), ends))
        };
        let ratings = tournaments[0].ratings.iter().enumerate().map(rating);
        Self {
            ratings: ratings.collect(),
            meetings,
            is_by_points,
        }
    }

    /// The meeting of `own` with `other`, and the sign that makes its figures those of `own`.
    pub fn meeting(&self, own: usize, other: usize) -> Option<(&Meeting, f64)> {
        let pair = [own.min(other), own.max(other)];
        let meeting = self.meetings.iter().find(|it| it.pair == pair)?;
        Some((meeting, if own < other { 1.0 } else { -1.0 }))
    }
}

impl Meeting {
    pub fn score_in_words(&self, sign: f64) -> String {
        let score = 0.5 + sign * (self.estimate.of.score.mean() - 0.5);
        format!("{:.1}%", 100.0 * score)
    }

    pub fn points_in_words(&self, sign: f64) -> String {
        signed(sign * self.estimate.of.points.mean(), 3)
    }
}

/// Of the claim that the mean lead is zero. Leads that are all the same have only their sign to go
/// by.
fn p_value(leads: &Sample) -> f64 {
    match Difference::paired(leads) {
        Some(difference) => difference.p_value(),
        None if leads.mean() == 0.0 => 1.0,
        None => 0.5_f64.powf(leads.count() as f64 - 1.0),
    }
}
