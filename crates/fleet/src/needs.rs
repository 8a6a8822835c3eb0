//! Which runs a fleet can train.

use tdlab_core::game::Playable;
use tdlab_games::backgammon::Backgammon;
use tdlab_learn::{LearnerConfig, Loss, Opponent, Targets};
use tdlab_net::{Architecture, Head, NetworkConfig};

use crate::layout::MAX_WIDTH;

/// What a fleet needs that such a run lacks. A fleet can train it if there is nothing.
///
/// Every key is named here, so that a new one fails to compile until it is either refused here or
/// taught to the kernel.
pub fn unmet_needs(
    game: &str,
    network: &NetworkConfig,
    architecture: &Architecture,
    learner: &LearnerConfig,
) -> Vec<&'static str> {
    if game != Backgammon::NAME {
        return vec!["backgammon"];
    }
    let NetworkConfig {
        inputs,
        outputs,
        // What counts of these is the program that the model's trace has made of them.
        model: _,
        hidden: _,
        activation: _,
        options: _,
    } = network;
    let LearnerConfig {
        method,
        batch,
        optimiser,
        targets,
        temperature,
        starts,
        start_share,
        opponent: _,
        // The kernel reads these.
        loss: Loss::Squared | Loss::CrossEntropy,
        discount: _,
        random_opening: _,
        // The host works out each game's rates from these.
        alpha: _,
        final_alpha: _,
        lambda: _,
        final_lambda: _,
        exploration: _,
        final_exploration: _,
        schedule: _,
        warmup: _,
        average: _,
        // These act only with a rule, a batch, an optimiser or targets that are refused below.
        options: _,
        optimiser_options: _,
        replay: _,
        replay_window: _,
        weight_decay: _,
        revive: _,
        shortlist: _,
        look_ahead: _,
    } = learner;
    let layers = architecture.dense_layers();
    let is_shallow = layers.is_none_or(|layers| matches!(layers.hidden[..], [..=MAX_WIDTH]));
    let knows_inputs = matches!(inputs.as_str(), "tesauro" | "mover");
    let knows_outputs = matches!(outputs, Head::Win | Head::Points);
    let knows_rule = matches!(method.as_str(), "traces" | "lambda-return");
    let needs = [
        (
            layers.is_some(),
            "a model of plain dense layers, such as `mlp`",
        ),
        (is_shallow, "one hidden layer of up to 1,024 units"),
        (knows_inputs, "the inputs `tesauro` or `mover`"),
        (knows_outputs, "the outputs `win` or `points`"),
        (knows_rule, "`traces` or `lambda-return`"),
        (*batch == 1, "a batch of 1"),
        (optimiser == "sgd", "the optimiser `sgd`"),
        (*targets == Targets::Sampled, "the targets `sampled`"),
        (*temperature == 0.0, "a temperature of 0"),
        (
            learner.opponent() == Opponent::Itself,
            "the opponent `self`",
        ),
        (
            starts.is_none() || *start_share == 0.0,
            "the usual start, with no `starts`",
        ),
    ];
    let unmet = needs.into_iter().filter(|&(is_met, _)| !is_met);
    unmet.map(|(_, need)| need).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_thing_that_the_kernel_lacks_is_refused_by_name() {
        type Change = fn(&mut NetworkConfig, &mut LearnerConfig);
        let changes: [(Change, &str); 15] = [
            (|network, _| network.model = "residual".into(), "`mlp`"),
            (|network, _| network.hidden = vec![], "one hidden layer"),
            (|network, _| network.hidden = vec![8, 8], "one hidden layer"),
            (|network, _| network.hidden = vec![1025], "up to 1,024"),
            (|network, _| network.inputs = "expert".into(), "the inputs"),
            (|network, _| network.outputs = Head::Equity, "the outputs"),
            (|_, learner| learner.method = "tdc".into(), "`traces`"),
            (|_, learner| learner.temperature = 0.1, "temperature"),
            (|_, learner| learner.opponent = "past".into(), "`self`"),
            (|_, learner| learner.opponent = "pubeval".into(), "`self`"),
            (|_, learner| learner.starts = Some("a".into()), "`starts`"),
            (|_, learner| learner.batch = 2, "a batch of 1"),
            (|_, learner| learner.optimiser = "adam".into(), "`sgd`"),
            (|_, learner| learner.optimiser = "muon".into(), "`sgd`"),
            (
                |_, learner| learner.targets = Targets::Averaged,
                "`sampled`",
            ),
        ];
        let unmet = |game, network: &NetworkConfig, learner: &LearnerConfig| {
            unmet_needs(
                game,
                network,
                &Architecture::new(network, 198).unwrap(),
                learner,
            )
        };
        for (change, need) in changes {
            let (mut network, mut learner) = Default::default();
            assert!(unmet("backgammon", &network, &learner).is_empty());
            assert_eq!(unmet("chess", &network, &learner), ["backgammon"]);
            change(&mut network, &mut learner);
            let unmet = unmet("backgammon", &network, &learner);
            assert!(unmet.len() == 1 && unmet[0].contains(need), "{unmet:?}");
        }
    }
}
