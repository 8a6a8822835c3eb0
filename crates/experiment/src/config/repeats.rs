//! No two configurations of an experiment are the same run.

use std::collections::{HashMap, HashSet};

use tdlab_core::Result;
use tdlab_core::error::Invalid;

use super::confirm::contests;
use super::effect::Idle;
use super::experiment::{Experiment, Stage};
use super::run_config::Config;
use super::settings::{Settings, differing_keys, label, sort_by_values};
use super::sweep::MAX_RUNS;

/// Refuses to vary a key that does nothing. Where it matters in only some of a grid, the rest of
/// the grid repeats itself, and one of each set of repeats is kept.
pub fn drop_repeats(experiment: &mut Experiment) -> Result<()> {
    let variations = &experiment.variations;
    if variations.len() < 2 {
        return Ok(());
    }
    let blame = |invalid| experiment.blame(invalid);
    let mut configs = Vec::new();
    for variation in variations {
        let config = experiment.config(experiment.first_stage(), variation)?;
        configs.push(config.with_all_options().map_err(blame)?);
    }
    let varied = differing_keys(&variations.iter().collect::<Vec<_>>());
    check_effect(&varied, &configs).map_err(blame)?;
    check_effect_of_confirm_set(experiment, &configs)?;

    // The one that is kept does not depend on the order of the file.
    let mut order: Vec<usize> = (0..configs.len()).collect();
    sort_by_values(&mut order, variations);
    let mut firsts = HashMap::new();
    let mut kept_for = vec![0; configs.len()];
    for number in order {
        let settings = configs[number].effective_settings();
        kept_for[number] = *firsts.entry(settings).or_insert(number);
    }
    let is_kept = |number: &usize| kept_for[*number] == *number;
    let kept = (0..configs.len()).filter(is_kept);
    let kept: Vec<Settings> = kept.map(|number| variations[number].clone()).collect();

    let loses_a_value = |key: &String| count_values(&kept, key) < count_values(variations, key);
    let loses_a_rival = |members: &Vec<usize>| {
        let is_inside = |&member: &usize| members.binary_search(&kept_for[member]).is_ok();
        members.iter().any(is_kept) && !members.iter().all(is_inside)
    };
    // Dropping them would change the question, so they stay, for `check_distinct` to refuse.
    if varied.iter().any(loses_a_value) {
        return Ok(());
    }
    if let Some(confirm) = &mut experiment.confirm {
        if confirm.contests.iter().any(loses_a_rival) {
            return Ok(());
        }
        confirm.contests = contests(&kept, &confirm.tune);
    }
    experiment.variations = kept;
    Ok(())
}

/// Refuses a key that acts neither in the tuning nor after it, such as a `final_alpha` under a
/// constant schedule.
fn check_effect_of_confirm_set(experiment: &Experiment, tuned: &[Config]) -> Result<()> {
    let Some(confirm) = &experiment.confirm else {
        return Ok(());
    };
    let mut configs = tuned.to_vec();
    let winners = experiment.variations.iter();
    for finalist in winners.flat_map(|it| confirm.reruns(it)).take(MAX_RUNS) {
        configs.push(experiment.config(Stage::Final, &finalist)?);
    }
    let keys: Vec<String> = confirm.set.keys().cloned().collect();
    check_effect(&keys, &configs).map_err(|invalid| experiment.blame(invalid))
}

fn count_values(variations: &[Settings], key: &str) -> usize {
    let value = |variation: &Settings| variation.get(key).map(ToString::to_string);
    variations.iter().map(value).collect::<HashSet<_>>().len()
}

/// Refuses a varied key that is idle in every configuration.
fn check_effect(varied: &[String], configs: &[Config]) -> Result<(), Invalid> {
    for Idle { key, why } in configs[0].idle_settings() {
        // Variants of different lengths may well have their own spacing of the curve.
        let must_act = !key.starts_with("evaluation.") && varied.iter().any(|own| own == key);
        let is_idle_in = |config: &Config| config.idle_settings().iter().any(|it| it.key == key);
        if must_act && configs.iter().all(is_idle_in) {
            let problem = format!("has no effect {why}, so it would change no run");
            return Err(Invalid::new(key, problem));
        }
    }
    Ok(())
}

/// Refuses two configurations that are the same run. There is one for each of the variations.
pub fn check_distinct(variations: &[Settings], configs: &[&Config]) -> Result<(), Invalid> {
    let mut firsts = HashMap::new();
    for (second, config) in configs.iter().enumerate() {
        let Some(first) = firsts.insert(config.effective_settings(), second) else {
            continue;
        };
        let pair = [&variations[first], &variations[second]];
        let keys = differing_keys(&pair);
        let (a, b) = (label(pair[0], &keys), label(pair[1], &keys));
        let mut idle = [configs[first].idle_settings(), config.idle_settings()].concat();
        idle.retain(|idle| keys.iter().any(|key| key == idle.key));
        let first_key = keys.first().map_or("sweep", String::as_str);
        let (key, why) = match idle.first() {
            Some(idle) => (idle.key, idle.why),
            None if config.contents.contains_key(first_key) => {
                (first_key, "where its files hold the same")
            }
            None => (first_key, "on the final score here"),
        };
        let problem = format!(
            "has no effect {why}, so `{a}` and `{b}` would be the same run; \
             leave one out, or list the settings that differ as [[variants]]"
        );
        return Err(Invalid::new(key, problem));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::tests::{assert_refused, assert_refused_with, labels};

    const SAME: &str = "would be the same run";

    #[test]
    fn varying_a_key_that_does_nothing_is_refused_with_the_reason() {
        let text = "\nsweep.learner.schedule = ['cosine', 'constant']";
        assert_refused(text, "line 2: `learner.schedule` has no effect unless");
        let text = "network.hidden = []\nsweep.network.activation = ['relu', 'tanh']";
        assert_refused(text, "without a hidden layer");
        let text = "[search]\nsamples = 4\ngames = { min = 5, max = 99 }\n\
                    learner.replay_window = { min = 5, max = 99 }";
        assert_refused(text, "without `learner.replay`");
        let text = "sweep.learner.alpha = [1, 2]\n[confirm]\ntune = 'learner.alpha'\nseeds = [7]\n\
                    sweep.learner.replay_window = [5, 6]";
        assert_refused(text, "without `learner.replay`");
        let text = "sweep.evaluation.every = [10, 20]";
        assert_refused(text, "`evaluation.every` has no effect on the final score");
        let text = "evaluation.final_games = 9\nsweep.evaluation.games = [1, 2]";
        assert_refused(text, "`evaluation.final_games` is set");
        let text = "sweep.evaluation.head_to_head = [10, 20]";
        assert_refused(text, "cannot be swept");
        let text = "sweep.learner.lambda = [1, 0.5, 1.0]";
        assert_refused(text, "swept over 1.0 twice");
        let text = "sweep.learner.warmup = [0, 1, 50]";
        assert_refused(text, "`warmup=0` and `warmup=1` would be the same run");
        for text in [
            "sweep.evaluation.opponents = [['random'], ['random', 'pubeval']]",
            "variants = [{}, { learner.final_lambda = 0.7 }]",
            "network.model = 'residual'\nvariants = [{}, { network.options.blocks = 2 }]",
        ] {
            assert_refused(text, SAME);
        }
    }

    #[test]
    fn a_last_step_size_for_the_winners_needs_a_schedule_that_moves() {
        let text = "learner.schedule = 'constant'\nsweep.learner.alpha = [1, 2]\n\
                    confirm = { tune = 'learner.alpha', seeds = [7], set.learner.final_alpha = 0 }";
        let expected = "line 3: `learner.final_alpha` has no effect with `learner.schedule";
        assert_refused(text, expected);
        let moving = ["confirm.set.learner.schedule=linear"];
        assert_eq!(labels(text, &moving).len(), 2);
    }

    #[test]
    fn evaluation_keys_may_vary_if_the_final_scores_can() {
        for text in [
            "sweep.evaluation.look_ahead = [0, 1]",
            "sweep.evaluation.games = [10, 20]",
            "variants = [{ games = 10, evaluation.every = 1 }, \
                         { games = 100, evaluation.every = 10 }]",
        ] {
            assert_eq!(labels(text, &[]).len(), 2, "{text}");
        }
    }

    #[test]
    fn a_grid_keeps_one_of_each_set_of_repeats_in_any_order() {
        for listed in ["['tanh', 'relu']", "['relu', 'tanh']"] {
            let text = format!("sweep.network = {{ hidden = [[], 4], activation = {listed} }}");
            let mut kept = labels(&text, &[]);
            kept.sort();
            let expected = ["relu, hidden=4", "relu, hidden=none", "tanh, hidden=4"];
            assert_eq!(kept, expected.map(|rest| format!("activation={rest}")));
        }
    }

    #[test]
    fn a_repeat_is_not_dropped_from_among_its_rivals() {
        let text = "sweep.network = { hidden = [[], 4], activation = ['relu', 'tanh'] }\n\
                    sweep.learner.alpha = [1, 2]\nconfirm.seeds = [7]";
        assert_eq!(labels(text, &["confirm.tune=learner.alpha"]).len(), 6);
        assert_refused_with(text, &["confirm.tune=network.hidden"], SAME);
    }
}
