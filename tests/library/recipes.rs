//! Each game's own recipe learns.

use tdlab::game::Playable;
use tdlab::game::chess::Chess;
use tdlab::game::pentagame::Pentagame;
use tdlab::game::pong::Pong;
use tdlab::game::ultimate::Ultimate;
use tdlab::learn::{Targets, Trainer};
use tdlab::net::Device;
use tdlab::play::{Match, NetPlayer, looking_ahead};
use tdlab_experiment::{Config, GameKind};

/// What a short run of a game's own recipe scores against the network that it began as.
fn score_against_untrained<G: Playable>(game: &G, games: u64, change: impl Fn(&mut Config)) -> f64 {
    let mut config = Config::defaults_of(&GameKind::named(G::NAME).unwrap()).unwrap();
    config.learner.warmup = config.learner.warmup.min(games / 10);
    change(&mut config);
    let (network, learner) = (&config.network, &config.learner);
    let mut trainer = Trainer::new(game, network, learner, games, 1, Device::Cpu).unwrap();
    let player = |trainer: &Trainer<G>| {
        let net = NetPlayer::new(game, &trainer.checkpoint().unwrap());
        looking_ahead(game, net, 0)
    };
    let untrained = player(&trainer);
    while !trainer.is_finished() {
        trainer.play_wave().unwrap();
    }
    let trained = player(&trainer);
    let result = Match::new(game, [&*trained, &*untrained]).games(100).play();
    result.unwrap().raw.score.mean()
}

/// An untrained network scores exactly a half against itself.
#[test]
fn every_other_games_recipe_learns() {
    let scores = [
        score_against_untrained(&Ultimate, 6_000, |_| ()),
        score_against_untrained(&Pentagame, 600, |_| ()),
        score_against_untrained(&Chess, 1_000, |_| ()),
        score_against_untrained(&Pong::default(), 6_000, |_| ()),
    ];
    assert!(scores.iter().all(|&score| score > 0.7), "{scores:?}");
}

#[test]
fn td_leaf_learns() {
    let score = score_against_untrained(&Ultimate, 3_000, |config| {
        config.learner.targets = Targets::Leaf;
        config.learner.look_ahead = 1;
    });
    assert!(score > 0.7, "{score}");
}
