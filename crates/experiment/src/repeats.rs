//! No two configurations of an experiment are the same run.

use std::collections::{HashMap, HashSet};

use tdlab_core::Result;
use tdlab_core::error::Invalid;

use super::effect::Idle;
use super::plan::Configuration;
use super::settings::{Settings, by_values, differing_keys, label};
use super::sweep::MAX_RUNS;
use super::tuning::contests;
use super::{Config, Experiment, Stage};

impl Experiment {
    /// Refuses to vary a key that does nothing. Where it matters in only a part of a grid, the rest
    /// of the grid repeats itself, and one of each set of repeats is kept.
    pub(super) fn drop_repeats(&mut self) -> Result<()> {
        if self.variations.len() < 2 {
            return Ok(());
        }
        let read = |variation| {
            self.config(variation)?
                .with_all_options()
                .map_err(|cause| self.blame(cause))
        };
        let configs: Vec<Config> = self.variations.iter().map(read).collect::<Result<_>>()?;
        let varied = differing_keys(&self.variations.iter().collect::<Vec<_>>());
        check_effect(&varied, &configs).map_err(|invalid| self.blame(invalid))?;
        self.check_effect_of_confirm_set(&configs)?;

        // The one that is kept does not depend on the order of the file.
        let mut order: Vec<usize> = (0..configs.len()).collect();
        order.sort_by(|&a, &b| by_values(&self.variations[a], &self.variations[b]));
        let mut firsts = HashMap::new();
        let mut kept_for = vec![0; configs.len()];
        for number in order {
            kept_for[number] = *firsts
                .entry(configs[number].effective_settings())
                .or_insert(number);
        }
        let is_kept = |number: &usize| kept_for[*number] == *number;
        let kept: Vec<Settings> = (0..configs.len())
            .filter(is_kept)
            .map(|number| self.variations[number].clone())
            .collect();

        let loses_a_value =
            |key: &String| count_values(&kept, key) < count_values(&self.variations, key);
        let loses_a_rival = |members: &Vec<usize>| {
            let is_inside = |&member: &usize| members.binary_search(&kept_for[member]).is_ok();
            members.iter().any(is_kept) && !members.iter().all(is_inside)
        };
        let changes_the_question = varied.iter().any(loses_a_value)
            || self
                .confirm
                .iter()
                .flat_map(|confirm| &confirm.contests)
                .any(loses_a_rival);
        // The repeats then stay, for `check_distinct` to refuse.
        if !changes_the_question {
            if let Some(confirm) = &mut self.confirm {
                confirm.contests = contests(&kept, &confirm.tune);
            }
            self.variations = kept;
        }
        Ok(())
    }

    /// Refuses a key that acts neither in the tuning nor after it, such as a `final_alpha` under a
    /// constant schedule.
    fn check_effect_of_confirm_set(&self, tuned: &[Config]) -> Result<()> {
        let Some(confirm) = &self.confirm else {
            return Ok(());
        };
        let mut configs = tuned.to_vec();
        for finalist in self
            .variations
            .iter()
            .flat_map(|winner| confirm.reruns(winner))
            .take(MAX_RUNS)
        {
            configs.push(self.config_in(Stage::Final, &finalist)?);
        }
        let keys: Vec<String> = confirm.set.keys().cloned().collect();
        check_effect(&keys, &configs).map_err(|invalid| self.blame(invalid))
    }
}

fn count_values(variations: &[Settings], key: &str) -> usize {
    let values = variations
        .iter()
        .map(|variation| variation.get(key).map(ToString::to_string));
    values.collect::<HashSet<_>>().len()
}

/// Refuses a varied key that is idle in every configuration.
fn check_effect(varied: &[String], configs: &[Config]) -> Result<(), Invalid> {
    let is_always_idle = |key: &str| {
        configs
            .iter()
            .all(|config| config.idle_settings().iter().any(|idle| idle.key == key))
    };
    for Idle { key, why } in configs[0].idle_settings() {
        // Variants of different lengths may well have their own spacing of the curve.
        if !key.starts_with("evaluation.")
            && varied.iter().any(|own| own == key)
            && is_always_idle(key)
        {
            return Err(Invalid::new(
                key,
                format!("has no effect {why}, so it would change no run"),
            ));
        }
    }
    Ok(())
}

/// Refuses two configurations that are the same run. There is one for each of the variations.
pub fn check_distinct(
    variations: &[Settings],
    configurations: &[Configuration],
) -> Result<(), Invalid> {
    let mut firsts = HashMap::new();
    for (second, configuration) in configurations.iter().enumerate() {
        let Some(first) = firsts.insert(configuration.config.effective_settings(), second) else {
            continue;
        };
        let pair = [&variations[first], &variations[second]];
        let keys = differing_keys(&pair);
        let [a, b] = pair.map(|variation| label(variation, &keys));
        let idle = [first, second]
            .map(|number| configurations[number].config.idle_settings())
            .concat();
        let (key, why) = match idle
            .iter()
            .find(|idle| keys.iter().any(|key| key == idle.key))
        {
            Some(idle) => (idle.key, idle.why),
            None => (
                keys.first().map_or("sweep", String::as_str),
                "on the final score here",
            ),
        };
        return Err(Invalid::new(
            key,
            format!(
                "has no effect {why}, so `{a}` and `{b}` would be the same run; \
                 leave one out, or list the settings that differ as [[variants]]"
            ),
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::tests::{assert_refused, labels};

    #[test]
    fn varying_a_key_that_does_nothing_is_refused_with_the_reason() {
        let tuning = "sweep.learner.alpha = [1, 2]\nconfirm = { tune = 'learner.alpha', seeds = [7], sweep.learner";
        for (text, expected) in [
            (
                "\nsweep.learner.schedule = ['cosine', 'constant']",
                "line 2: `learner.schedule` has no effect unless",
            ),
            (
                "network.hidden = []\nsweep.network.activation = ['relu', 'tanh']",
                "without a hidden layer",
            ),
            (
                "[search]\nsamples = 4\ngames = { min = 5, max = 99 }\nlearner.replay_window = { min = 5, max = 99 }",
                "without `learner.replay`",
            ),
            (
                &format!("{tuning}.replay_window = [5, 6] }}"),
                "without `learner.replay`",
            ),
            (
                "sweep.evaluation.every = [10, 20]",
                "`evaluation.every` has no effect on the final score",
            ),
            (
                "evaluation.final_games = 9\nsweep.evaluation.games = [1, 2]",
                "`evaluation.final_games` is set",
            ),
            (
                "sweep.evaluation.opponents = [['random'], ['random', 'pubeval']]",
                "would be the same run",
            ),
            (
                "sweep.evaluation.head_to_head = [10, 20]",
                "cannot be swept",
            ),
            (
                "sweep.learner.lambda = [1, 0.5, 1.0]",
                "swept over 1.0 twice",
            ),
            (
                "sweep.learner.warmup = [0, 1, 50]",
                "`warmup=0` and `warmup=1` would be the same run",
            ),
            (
                "variants = [{}, { learner.final_lambda = 0.7 }]",
                "would be the same run",
            ),
            (
                "network.model = 'residual'\nvariants = [{}, { network.options.blocks = 2 }]",
                "the same run",
            ),
        ] {
            assert_refused(text, &[], expected);
        }
    }

    #[test]
    fn a_last_step_size_for_the_winners_needs_a_schedule_that_moves() {
        let text = "learner.schedule = 'constant'\nsweep.learner.alpha = [1, 2]\n\
                    confirm = { tune = 'learner.alpha', seeds = [7], set.learner.final_alpha = 0 }";
        assert_refused(
            text,
            &[],
            "line 3: `learner.final_alpha` has no effect with `learner.schedule",
        );
        assert_eq!(
            labels(text, &["confirm.set.learner.schedule=linear"]).len(),
            2
        );
    }

    #[test]
    fn evaluation_keys_may_vary_if_the_final_scores_can() {
        for text in [
            "sweep.evaluation.look_ahead = [0, 1]",
            "sweep.evaluation.games = [10, 20]",
            "variants = [{ games = 10, evaluation.every = 1 }, { games = 100, evaluation.every = 10 }]",
        ] {
            assert_eq!(labels(text, &[]).len(), 2, "{text}");
        }
    }

    #[test]
    fn a_grid_keeps_one_of_each_set_of_repeats_in_any_order() {
        for activations in ["['tanh', 'relu']", "['relu', 'tanh']"] {
            let text =
                format!("sweep.network = {{ hidden = [[], 4], activation = {activations} }}");
            let mut kept = labels(&text, &[]);
            kept.sort();
            assert_eq!(
                kept,
                [
                    "activation=relu, hidden=",
                    "activation=relu, hidden=4",
                    "activation=tanh, hidden=4"
                ]
            );
        }
    }

    #[test]
    fn a_repeat_is_not_dropped_from_among_its_rivals() {
        let text = "sweep.network = { hidden = [[], 4], activation = ['relu', 'tanh'] }\n\
                    sweep.learner.alpha = [1, 2]\nconfirm.seeds = [7]";
        assert_eq!(labels(text, &["confirm.tune=learner.alpha"]).len(), 6);
        assert_refused(
            text,
            &["confirm.tune=network.hidden"],
            "would be the same run",
        );
    }
}
