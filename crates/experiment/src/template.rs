//! A commented experiment file to start from.

use tdlab_core::Result;
use tdlab_core::registry::Kind;
use tdlab_games::GameKind;
use tdlab_learn::RuleKind;
use tdlab_net::ModelKind;

use super::Config;

/// The keys that most experiments touch.
const NOTES: [(&str, &str); 24] = [
    ("game", ""),
    ("games", "self-play games in each run"),
    ("network.model", ""),
    (
        "network.hidden",
        "a width, a list such as [256, 64], or [] for a linear value",
    ),
    ("network.activation", "sigmoid, relu or tanh"),
    ("network.inputs", ""),
    (
        "network.outputs",
        "win, points (with gammons), equity (with draws) or linear",
    ),
    ("learner.method", ""),
    ("learner.lambda", "from 0, one-step TD, to 1, Monte Carlo"),
    ("learner.alpha", "the first step size"),
    ("learner.final_alpha", "the last step size"),
    (
        "learner.schedule",
        "linear or cosine, from the first step size to the last, or constant",
    ),
    (
        "learner.average",
        "checkpoints hold the mean weights of this share of the run so far, such as 0.1",
    ),
    ("learner.loss", "squared or cross-entropy"),
    ("learner.batch", "games whose updates are summed"),
    (
        "learner.optimiser",
        "sgd, adam or muon (with two hidden layers or more)",
    ),
    (
        "learner.targets",
        "sampled, averaged (over the dice) or leaf (of a search)",
    ),
    (
        "learner.discount",
        "what a result is worth for each ply that it is further off",
    ),
    ("learner.exploration", "the share of moves made at random"),
    ("evaluation.every", "games between checkpoints"),
    (
        "evaluation.games",
        "games against each opponent at each checkpoint",
    ),
    ("evaluation.opponents", ""),
    (
        "evaluation.look_ahead",
        "plies that the network looks ahead in those games",
    ),
    (
        "evaluation.head_to_head",
        "games between configurations, seed against seed",
    ),
];

/// The game's defaults, spelt out.
pub fn template(game: &GameKind) -> Result<String> {
    let config = Config::defaults_of(game)?;
    let settings = config.settings();
    let width = config.network.hidden.first().copied().unwrap_or(16);
    let mut text = "# An experiment for tdlab. Every key is optional, and these are the game's defaults.\n\
                    # Check it with `tdlab run FILE --dry-run`, and train it with `tdlab run FILE`.\n\n\
                    seeds = [1]  # a run for each; 5 is short for [1, 2, 3, 4, 5]\n"
        .to_owned();
    let mut table = "";
    for (key, note) in NOTES {
        let (section, name) = key.split_once('.').unwrap_or(("", key));
        if std::mem::replace(&mut table, section) != section {
            text += &format!("\n[{section}]\n");
        }
        let note = match key {
            "game" => GameKind::names(),
            "network.model" => ModelKind::names(),
            "learner.method" => RuleKind::names(),
            "network.inputs" => game.encoder_names().join(" or "),
            "evaluation.opponents" => game.player_names().join(", ") + ", or paths",
            _ => note.into(),
        };
        text += &match settings.get(key) {
            Some(value) => format!("{name} = {value}  # {note}\n"),
            None => format!("# {name} = 0.0  # {note}\n"),
        };
    }
    Ok(text
        + &format!(
            "\n# To compare settings, list them:\n# [sweep]\n# \"network.hidden\" = [{width}, {}]\n",
            2 * width
        ))
}
