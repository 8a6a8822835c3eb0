//! Choosing the settings that carry on after a step of the tuning.

use std::collections::HashMap;

use tdlab_learn::LearnerConfig;

use crate::config::confirm::Confirm;
use crate::config::settings::{Settings, plain, sort_by_values};

/// Means that are closer than this differ only by the rounding of their sums.
const ROUNDING: f64 = 1e-12;
const MOST_TIED_NAMED: usize = 6;

/// What a step of the tuning has decided, as numbers of the sweep's configurations.
#[derive(Default)]
pub struct Choice {
    /// The best of each contest, in order.
    pub survivors: Vec<usize>,
    pub ties: Vec<Tie>,
}

/// Settings with the same score, of which only some could carry on.
pub struct Tie {
    /// Smaller values come first.
    pub members: Vec<usize>,
    /// How many of the first were kept.
    kept: usize,
}

impl Confirm {
    /// Chooses after the tuning step `step`. `strengths` has the settings that are still in and
    /// have not diverged, and more is better. It is an error if a contest has none; that gives its
    /// first member.
    pub fn choose(
        &self,
        step: usize,
        variations: &[Settings],
        strengths: &HashMap<usize, f64>,
    ) -> Result<Choice, usize> {
        let mut choice = Choice::default();
        for members in &self.contests {
            let mut ranked = members.clone();
            ranked.retain(|member| strengths.contains_key(member));
            if ranked.is_empty() {
                return Err(members[0]);
            }
            ranked.sort_by(|a, b| strengths[b].total_cmp(&strengths[a]));
            let places = self.places(members.len(), step).min(ranked.len());

            // Those that score the same as the last to get a place share the places that the better
            // ones leave.
            let cut = strengths[&ranked[places - 1]];
            let is_tied =
                |member: &usize| (strengths[member] - cut).abs() <= ROUNDING * (1.0 + cut.abs());
            let mut tied: Vec<usize> = ranked.iter().copied().filter(is_tied).collect();
            sort_by_values(&mut tied, variations);
            ranked.truncate(places);
            ranked.retain(|member| !is_tied(member));
            let kept = places - ranked.len();
            ranked.extend(&tied[..kept]);
            if tied.len() > kept {
                let members = tied;
                choice.ties.push(Tie { members, kept });
            }
            let survivors = members.iter().filter(|member| ranked.contains(member));
            choice.survivors.extend(survivors);
        }
        Ok(choice)
    }

    /// Says which settings tied after the tuning step `step`. `score` is theirs, with the metric's
    /// name.
    pub fn tie_warning(&self, step: usize, labels: &[&str], tie: &Tie, score: &str) -> String {
        let names = |members: &[usize]| {
            let name = |&member: &usize| labels[member].to_owned();
            let mut names: Vec<String> = members.iter().take(MOST_TIED_NAMED).map(name).collect();
            if members.len() > MOST_TIED_NAMED {
                names.push(format!("and {} more", members.len() - MOST_TIED_NAMED));
            }
            names.join("; ")
        };
        let when = match self.rungs.get(step) {
            Some(games) => format!("After {games} games"),
            None => "At its end".into(),
        };
        let (kept, dropped) = tie.members.split_at(tie.kept);
        let (count, kept, dropped) = (tie.members.len(), names(kept), names(dropped));
        format!(
            "{when}, tuning found {count} settings tied at {score}. It kept the smallest values \
             ({kept}) over the others ({dropped}). More seeds, more `evaluation.final_games` or a \
             stronger opponent may tell them apart."
        )
    }

    /// A warning for each winner whose tuned value is the least or the greatest of its contest.
    pub fn edge_warnings(
        &self,
        variations: &[Settings],
        labels: &[&str],
        winners: &[usize],
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        for (members, &winner) in self.contests.iter().zip(winners) {
            for key in &self.tune {
                let number = |member: usize| plain(variations[member].get(key)).parse::<f64>().ok();
                let Some(best) = number(winner) else { continue };
                let tried = || members.iter().filter_map(|&member| number(member));
                let is_lowest = tried().all(|value| value >= best) && best != 0.0;
                let is_highest =
                    tried().all(|value| value <= best) && !(best == 1.0 && is_share(key));
                // A variant may fix a key that the others tune.
                let is_fixed = members.len() > 1 && tried().all(|value| value == best);
                if (is_lowest || is_highest) && !is_fixed {
                    warnings.push(format!(
                        "Tuning picked {}, whose `{key}` is at the edge of the values tried, so a \
                         better one may lie beyond. Extend the grid, and run the experiment again.",
                        labels[winner]
                    ));
                }
            }
        }
        warnings
    }
}

/// Nothing lies beyond 0 and 1 for such a key.
fn is_share(key: &str) -> bool {
    let shares = LearnerConfig::default().shares();
    shares.iter().any(|&(share, _)| share == key)
}
#[cfg(test)]
mod tests {
    use crate::tests::load;

    #[test]
    fn tied_settings_share_the_places_that_better_ones_leave_in_any_order() {
        let mut alphas = [10.0, 9.0, 2.0, 30.0, 1.0, 0.5];
        // The first two tie with 0.3 but for the rounding of a sum.
        let mut scores = [0.1 + 0.2, 0.1 + 0.2, 0.3, 0.4, 0.0, 0.0];
        for _ in 0..scores.len() {
            let sweep = format!("sweep.learner.alpha={alphas:?}").replace(' ', "");
            let tuning = "confirm={tune=learner.alpha,seeds=[8],rungs=[10],keep=0.5}";
            let experiment = load(&format!("{sweep} {tuning}"));
            let (confirm, variations) = (experiment.confirm.unwrap(), experiment.variations);
            let strengths = scores.into_iter().enumerate().collect();
            let choice = confirm.choose(0, &variations, &strengths).unwrap();
            let alphas_of =
                |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&at| alphas[at]));
            let mut kept = alphas_of(&choice.survivors);
            kept.sort_by(f64::total_cmp);
            assert_eq!(kept, [2.0, 9.0, 30.0]);
            assert_eq!(choice.ties.len(), 1);
            assert_eq!(alphas_of(&choice.ties[0].members), [2.0, 9.0, 10.0]);
            alphas.rotate_left(1);
            scores.rotate_left(1);
        }
    }
}
