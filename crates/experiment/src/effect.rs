//! Which settings have no effect on a configuration's final score.

use tdlab_core::game::Chance;
use tdlab_games::GameKind;
use tdlab_learn::{Schedule, Targets};
use tdlab_net::Head;
use toml::Value;

use super::Config;

/// A setting that does nothing in some configuration.
#[derive(Clone, Copy)]
pub struct Idle {
    pub key: &'static str,
    /// The rest of a sentence that starts "KEY has no effect".
    pub why: &'static str,
}

impl Config {
    /// Settings that are refused when they cannot act, such as `weight_decay` without Adam, are not
    /// among these.
    pub(super) fn idle_settings(&self) -> Vec<Idle> {
        let Self {
            network,
            learner,
            evaluation,
            ..
        } = self;
        let game =
            GameKind::named(&self.game).expect("a configuration's game was found when it was read");
        let has_dice = game.facts.chance == Chance::Throughout;
        let mut idle = Vec::new();
        let mut add = |key, is_idle: bool, why| {
            if is_idle {
                idle.push(Idle { key, why });
            }
        };

        add(
            "network.activation",
            network.has_usual_model() && network.hidden.is_empty(),
            "without a hidden layer",
        );
        add(
            "learner.schedule",
            learner.key_with_another_last_value().is_none(),
            "unless `final_alpha`, `final_lambda` or `final_exploration` differs from its first value",
        );
        for key in [
            "learner.final_alpha",
            "learner.final_lambda",
            "learner.final_exploration",
        ] {
            add(
                key,
                learner.schedule == Schedule::Constant,
                "with `learner.schedule = \"constant\"`",
            );
        }
        add(
            "learner.warmup",
            learner.warmup <= 1,
            "unless it is 2 or more",
        );
        add(
            "learner.batch",
            learner.batch as u64 >= self.games,
            "once it holds all of a run's `games`",
        );
        add(
            "learner.loss",
            network.outputs == Head::Linear,
            "with `network.outputs = \"linear\"`",
        );
        add(
            "learner.replay_window",
            learner.replay == 0,
            "without `learner.replay`",
        );
        add("learner.shortlist", !has_dice, "in a game without dice");
        let searches = learner.targets == Targets::Leaf
            && (learner.look_ahead > 0 || game.facts.has_forcing_moves);
        add(
            "learner.targets",
            !has_dice && !searches,
            "where there are no dice to average over and no `learner.look_ahead` to search",
        );
        add(
            "learner.options.beta",
            learner.method == "tdc" && learner.lambda == 1.0 && learner.rates(1, 1).lambda == 1.0,
            "in `tdc` when λ is 1",
        );
        add("evaluation.every", true, "on the final score");
        add("evaluation.diagnostic_games", true, "on the final score");
        add(
            "evaluation.games",
            evaluation.final_games.is_some(),
            "on the final score when `evaluation.final_games` is set",
        );
        idle
    }

    /// The settings that decide the final score, as text. It is equal for two configurations that
    /// are the same run, scored in the same way. The options must have been filled in.
    pub(super) fn effective_settings(&self) -> String {
        let mut settings = self.training();
        for Idle { key, .. } in self.idle_settings() {
            settings.remove(key);
        }
        // Reports judge by the last match against the first opponent.
        let evaluation = &self.evaluation;
        let last_match = (
            evaluation.opponents.first(),
            evaluation.final_games.unwrap_or(evaluation.games),
            evaluation.look_ahead,
        );
        if let Some(Ok(path)) = self.start_from.as_deref().map(std::fs::canonicalize) {
            settings.insert(
                "start_from".into(),
                Value::from(path.to_string_lossy().as_ref()),
            );
        }
        format!("{settings}{last_match:?}")
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use tdlab_games::GameKind;
    use tdlab_learn::Training;
    use tdlab_net::Device;

    use crate::Experiment;

    /// Trains with each of two values of `key`, and holds what is said of them to the weights.
    #[track_caller]
    fn assert_idle(game: &GameKind, is_idle: bool, shared: &str, key: &str, values: [&str; 2]) {
        let [a, b] = values.map(|value| {
            let all = format!(
                "game={} games=4 network.hidden=3 {shared} {key}={value}",
                game.facts.name
            );
            let overrides: Vec<String> = all.split_whitespace().map(String::from).collect();
            let experiment = Experiment::load(None, &overrides).unwrap();
            let config = experiment
                .plan(game, Path::new(""))
                .unwrap()
                .remove(0)
                .config;
            let recipe = config.recipe(game, 1).unwrap();
            let mut training =
                Training::resume(recipe.clone(), Device::Cpu, &recipe.first_state().unwrap())
                    .unwrap();
            while !training.is_finished() {
                training.play_batch(None).unwrap();
            }
            (
                recipe.checkpoint(training.state().unwrap()).weights.values,
                config.effective_settings(),
            )
        });
        assert_eq!(
            (a.0 == b.0, a.1 == b.1),
            (is_idle, is_idle),
            "{key} with {shared}"
        );
    }

    #[test]
    fn a_setting_is_idle_just_where_it_leaves_the_weights_alone() {
        let forward = "learner.method=lambda-return learner.batch=2";
        let replaying = format!("{forward} learner.replay=2");
        for (key, values, where_idle, where_it_acts) in [
            (
                "network.activation",
                ["tanh", "relu"],
                "network.hidden=[]",
                "",
            ),
            (
                "learner.schedule",
                ["linear", "cosine"],
                "learner.final_lambda=0.7",
                "learner.final_lambda=0",
            ),
            (
                "learner.schedule",
                ["linear", "constant"],
                "",
                "learner.final_exploration=1",
            ),
            (
                "learner.final_alpha",
                ["0", "0.05"],
                "learner.schedule=constant",
                "",
            ),
            ("learner.batch", ["4", "5"], "", "games=5"),
            (
                "learner.loss",
                ["squared", "cross-entropy"],
                "network.outputs=linear",
                "",
            ),
            ("learner.replay_window", ["5", "500"], forward, &replaying),
            (
                "learner.options.beta",
                ["0", "0.1"],
                "learner.method=tdc learner.lambda=1",
                "learner.method=tdc",
            ),
        ] {
            assert_idle(&GameKind::usual(), true, where_idle, key, values);
            assert_idle(&GameKind::usual(), false, where_it_acts, key, values);
        }
        assert_idle(&GameKind::usual(), true, "", "learner.warmup", ["0", "1"]);
        assert_idle(&GameKind::usual(), false, "", "learner.warmup", ["1", "2"]);
        assert_idle(
            &GameKind::usual(),
            false,
            "",
            "learner.targets",
            ["sampled", "averaged"],
        );
        let pong = GameKind::named("pong").unwrap();
        assert_idle(&pong, true, "", "learner.targets", ["sampled", "averaged"]);
        assert_idle(&pong, true, "", "learner.targets", ["sampled", "leaf"]);
        assert_idle(
            &pong,
            true,
            "learner.targets=averaged",
            "learner.shortlist",
            ["0", "2"],
        );
        assert_idle(
            &pong,
            false,
            "learner.targets=leaf",
            "learner.look_ahead",
            ["0", "2"],
        );
    }
}
