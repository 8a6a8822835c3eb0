//! A commented experiment file to start from.

use tdlab_core::Result;
use tdlab_core::registry::Kind;
use tdlab_games::GameKind;
use tdlab_learn::{OptimiserKind, RuleKind};
use tdlab_net::ModelKind;

use super::run_config::Config;

/// The keys that most experiments touch, with the game's defaults spelt out.
pub fn template(game: &GameKind) -> Result<String> {
    let config = Config::defaults_of(game)?;
    let settings = config.settings();
    let (games, models, rules) = (GameKind::names(), ModelKind::names(), RuleKind::names());
    let optimisers = OptimiserKind::names();
    let encoders = game.encoder_names().join(" or ");
    let players = game.player_names().join(", ");
    let width = config.network.hidden.first().copied().unwrap_or(16);
    let twice = 2 * width;
    let outline = format!(
        r#"# An experiment for tdlab. Every key is optional, and these are the game's defaults.
# Check it with `tdlab run FILE --dry-run`, and train it with `tdlab run FILE`.

seeds = [1]  # a run for each; 5 is short for [1, 2, 3, 4, 5]
game = ?  # {games}
games = ?  # self-play games in each run

[network]
model = ?  # {models}
hidden = ?  # a width, a list such as [256, 64], or [] for a linear value
activation = ?  # sigmoid, relu or tanh
inputs = ?  # {encoders}
outputs = ?  # win, points (with gammons), equity (with draws) or linear

[learner]
method = ?  # {rules}
lambda = ?  # from 0, one-step TD, to 1, Monte Carlo
alpha = ?  # the first step size
final_alpha = ?  # the last step size
schedule = ?  # linear or cosine, from the first step size to the last, or constant
average = ?  # checkpoints hold the mean weights of this share of the run so far, such as 0.1
loss = ?  # squared or cross-entropy
batch = ?  # games whose updates are summed
optimiser = ?  # {optimisers} (muon needs two hidden layers or more)
targets = ?  # sampled, averaged (over the dice) or leaf (of a search)
discount = ?  # what a result is worth for each ply that it is further off
exploration = ?  # the share of moves made at random
opponent = ?  # self, past (the run's own earlier networks), or any player

[evaluation]
every = ?  # games between checkpoints
spacing = ?  # even, or log for checkpoints at every, 2 × every, 4 × every, …
games = ?  # games against each opponent at each checkpoint
opponents = ?  # {players}, or paths
look_ahead = ?  # plies that the network looks ahead in those games
head_to_head = ?  # games between configurations, seed against seed

# To compare settings, list them:
# [sweep]
# "network.hidden" = [{width}, {twice}]"#
    );
    let mut text = String::new();
    let mut table = String::new();
    for line in outline.lines() {
        if let Some(heading) = line.strip_prefix('[') {
            table = heading.replace(']', ".");
        }
        text += &match line.split_once(" = ?") {
            None => format!("{line}\n"),
            Some((name, note)) => match settings.get(&format!("{table}{name}")) {
                Some(value) => format!("{name} = {value}{note}\n"),
                None => format!("# {name} = 0.0{note}\n"),
            },
        };
    }
    Ok(text)
}
