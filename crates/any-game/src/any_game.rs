//! All that the crates above ask of a game.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tdlab_core::Result;
use tdlab_core::error::Invalid;
use tdlab_core::game::{Playable, Transcript, Turn, WrittenGame, encoders_of};
use tdlab_learn::{Encoded, EncodedGame};
use tdlab_net::{Checkpoint, NetworkConfig, SavedNetwork};
use tdlab_play::census::Census;
use tdlab_play::grading::{Valuation, valuations};
use tdlab_play::names::{self, Loaded};
use tdlab_play::{MatchResult, NetPlayer, Table, looking_ahead, record};

use crate::any_player::{AnyPlayer, MatchRules};
use crate::any_transcript::{AnyTranscript, erased, typed};
use crate::erased_game::ErasedGame;
use crate::metric::Subject;
use crate::metric_kind::MetricKind;
use crate::stuck::is_stuck;

/// Every [`Playable`] is one.
pub trait AnyGame: Send + Sync {
    // Networks

    /// Of the encoders that it has without a lab.
    fn own_encoder_names(&self) -> Vec<&'static str>;
    /// Of those, and then of the lab's.
    fn encoder_names(&self) -> Vec<&'static str>;
    /// The game with the encoder that `network.inputs` names.
    fn encoded(&self, network: &NetworkConfig) -> Result<Arc<dyn EncodedGame>, Invalid>;
    /// [`Checkpoint::load`].
    fn load_network(&self, path: &Path) -> Result<SavedNetwork>;
    /// [`Checkpoint::champion`].
    fn champion_network(&self) -> Result<SavedNetwork>;
    /// [`names::champion_fingerprint`].
    fn champion_fingerprint(&self) -> Result<String>;
    /// Whether a network gives every position the same value.
    fn is_stuck(&self, network: &SavedNetwork) -> Result<bool>;

    // Metrics

    /// Its own, and then the lab's.
    fn metrics(&self) -> Vec<MetricKind>;
    fn has_reference_values(&self) -> bool;
    /// Of the positions that have those.
    fn valuations(&self, network: &SavedNetwork) -> Result<Vec<Valuation>>;
    /// `seed` and `look_ahead` are as in [`Subject`].
    fn measure(
        &self,
        metric: &MetricKind,
        network: &SavedNetwork,
        seed: u64,
        look_ahead: u32,
    ) -> Result<f64>;

    // Players

    /// Of the players that it has without a lab or a file.
    fn own_player_names(&self) -> Vec<&'static str>;
    /// Of those, and then of the lab's.
    fn player_names(&self) -> Vec<&'static str>;
    fn first_baseline(&self) -> Option<&'static str>;
    /// [`tdlab_play::load_player`].
    fn player(&self, name: &str) -> Result<AnyPlayer>;
    /// The network behind a player's name, for judging luck.
    fn judge(&self, name: &str) -> Result<AnyPlayer>;
    fn network_player(&self, network: &SavedNetwork, look_ahead: u32) -> Result<AnyPlayer>;
    /// [`names::fingerprint`].
    fn player_fingerprint(&self, name: &str) -> Result<Option<String>>;
    /// [`names::habits`].
    fn habits(&self, player: &str) -> Vec<f32>;

    // Playing

    /// [`tdlab_play::Match::play_while`].
    fn play(
        &self,
        players: [&AnyPlayer; 2],
        rules: MatchRules,
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<MatchResult>;
    /// Game `number` of the series `seed`. `name` stands for both players.
    fn record(
        &self,
        players: [&AnyPlayer; 2],
        name: &str,
        seed: u64,
        number: u64,
    ) -> Result<Box<dyn AnyTranscript>>;
    /// Plays whole games on the calling thread, for about this long.
    fn time_games(&self, players: [&AnyPlayer; 2], seed: u64, time: Duration) -> Result<Pace>;
    /// Itself, to be played move by move.
    fn erased(&self) -> ErasedGame;
    /// [`Census::take`].
    fn census(&self, games: u64, seed: u64, after_each_game: &(dyn Fn() + Sync)) -> Result<Census>;

    // Records

    /// [`record::load`].
    fn load_games(&self, path: &Path) -> Result<Vec<Box<dyn AnyTranscript>>>;
    /// [`Transcript::from_written`].
    fn read_written(&self, written: WrittenGame) -> Result<Box<dyn AnyTranscript>>;
    /// [`record::export`].
    fn export_games(&self, games: &[&dyn AnyTranscript], path: &Path) -> Result<()>;
}

/// What [`AnyGame::time_games`] has played.
pub struct Pace {
    pub games: u64,
    pub plies: u64,
    pub time: Duration,
}

fn checkpoint<G: Playable>(game: &G, network: &SavedNetwork) -> Result<Checkpoint<G>> {
    Ok(Checkpoint {
        encoder: network.config.encoder(game)?,
        saved: network.clone(),
    })
}

impl<G: Playable> AnyGame for G {
    fn own_encoder_names(&self) -> Vec<&'static str> {
        self.encoders().iter().map(|&(name, _)| name).collect()
    }

    fn encoder_names(&self) -> Vec<&'static str> {
        encoders_of(self).iter().map(|&(name, _)| name).collect()
    }

    fn encoded(&self, network: &NetworkConfig) -> Result<Arc<dyn EncodedGame>, Invalid> {
        Ok(Arc::new(Encoded::new(self, network)?))
    }

    fn load_network(&self, path: &Path) -> Result<SavedNetwork> {
        Ok(Checkpoint::load(self, path)?.saved)
    }

    fn champion_network(&self) -> Result<SavedNetwork> {
        Ok(Checkpoint::champion(self)?.saved)
    }

    fn champion_fingerprint(&self) -> Result<String> {
        names::champion_fingerprint(self)
    }

    fn is_stuck(&self, network: &SavedNetwork) -> Result<bool> {
        is_stuck(self, &mut NetPlayer::new(self, &checkpoint(self, network)?))
    }

    fn metrics(&self) -> Vec<MetricKind> {
        MetricKind::all_for(self)
    }

    fn has_reference_values(&self) -> bool {
        !self.reference_values().is_empty()
    }

    fn valuations(&self, network: &SavedNetwork) -> Result<Vec<Valuation>> {
        valuations(self, &mut NetPlayer::new(self, &checkpoint(self, network)?))
    }

    fn measure(
        &self,
        metric: &MetricKind,
        network: &SavedNetwork,
        seed: u64,
        look_ahead: u32,
    ) -> Result<f64> {
        metric.measure(&Subject {
            game: self,
            checkpoint: &checkpoint(self, network)?,
            seed,
            look_ahead,
        })
    }

    fn own_player_names(&self) -> Vec<&'static str> {
        names::built_in_names(self)
    }

    fn player_names(&self) -> Vec<&'static str> {
        names::known_names(self)
    }

    fn first_baseline(&self) -> Option<&'static str> {
        self.baselines().first().map(|baseline| baseline.name)
    }

    fn player(&self, name: &str) -> Result<AnyPlayer> {
        names::load(self, name).map(AnyPlayer::new)
    }

    fn judge(&self, name: &str) -> Result<AnyPlayer> {
        let net = names::load_net(self, name)?;
        let player = Box::new(net.clone());
        Ok(AnyPlayer::new(Loaded::new(player, Some(net))))
    }

    fn network_player(&self, network: &SavedNetwork, look_ahead: u32) -> Result<AnyPlayer> {
        let net = NetPlayer::new(self, &checkpoint(self, network)?);
        let player = looking_ahead(self, net, look_ahead);
        Ok(AnyPlayer::new(Loaded::new(player, None)))
    }

    fn player_fingerprint(&self, name: &str) -> Result<Option<String>> {
        names::fingerprint(self, name)
    }

    fn habits(&self, player: &str) -> Vec<f32> {
        names::habits(self, player)
    }

    fn play(
        &self,
        players: [&AnyPlayer; 2],
        rules: MatchRules,
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<MatchResult> {
        rules.between(self, players).play_while(go_on)
    }

    fn record(
        &self,
        players: [&AnyPlayer; 2],
        name: &str,
        seed: u64,
        number: u64,
    ) -> Result<Box<dyn AnyTranscript>> {
        let players = players.map(|player| &*player.of::<G>().player);
        let moves = Table::new(self, players).record(seed, number)?;
        let transcript = Transcript::new([name.into(), name.into()], moves);
        Ok(erased(self, transcript))
    }

    fn time_games(&self, players: [&AnyPlayer; 2], seed: u64, time: Duration) -> Result<Pace> {
        let mut table = Table::new(self, players.map(|player| &*player.of::<G>().player));
        let (mut games, mut plies) = (0, 0);
        let clock = Instant::now();
        while games == 0 || clock.elapsed() < time {
            table.play(seed, games, &mut |state, _| {
                plies += u64::from(matches!(self.turn(state), Turn::Decide(_)))
            })?;
            games += 1;
        }
        let time = clock.elapsed();
        Ok(Pace { games, plies, time })
    }

    fn erased(&self) -> ErasedGame {
        ErasedGame::of(self)
    }

    fn census(&self, games: u64, seed: u64, after_each_game: &(dyn Fn() + Sync)) -> Result<Census> {
        Census::take(self, games, seed, after_each_game)
    }

    fn load_games(&self, path: &Path) -> Result<Vec<Box<dyn AnyTranscript>>> {
        let games = record::load(self, path)?.into_iter();
        Ok(games.map(|transcript| erased(self, transcript)).collect())
    }

    fn read_written(&self, written: WrittenGame) -> Result<Box<dyn AnyTranscript>> {
        Ok(erased(self, Transcript::from_written(self, written)?))
    }

    fn export_games(&self, games: &[&dyn AnyTranscript], path: &Path) -> Result<()> {
        let games: Vec<_> = games.iter().map(|&any| typed::<G>(any).clone()).collect();
        record::export(self, &games, path)
    }
}
