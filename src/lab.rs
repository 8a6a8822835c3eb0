//! The command line with a researcher's own parts in it.

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::Arc;

use tdlab_any_game::MetricKind;
use tdlab_any_game::metric::Metric;
use tdlab_core::error::refuse;
use tdlab_core::game::{AddedEncoder, Encoder, Playable};
use tdlab_core::registry::{Kind, Registry};
use tdlab_core::{Result, files};
use tdlab_experiment::rescoring::reserved_columns;
use tdlab_games::GameKind;
use tdlab_learn::{Opponent, Optimiser, OptimiserKind, Rule, RuleKind};
use tdlab_net::{Model, ModelKind};
use tdlab_play::{AddedPlayer, CHAMPION, Player};

/// tdlab's whole command line, with parts of your own beside the built-in ones.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     tdlab::Lab::new()
///         // .game(ConnectFour)                    game = "connect-four"
///         // .encoder(Backgammon, "pips", Pips)    network.inputs = "pips"
///         // .model::<Convolutional>("conv")       network.model = "conv"
///         // .rule::<Bounded>("obgd")              learner.method = "obgd"
///         // .optimiser::<RmsProp>("rmsprop")      learner.optimiser = "rmsprop"
///         // .player(Backgammon, "hitter", Hitter) learner.opponent = "hitter"
///         // .metric(OpeningBias)                  --metric opening_bias
///         .main()
/// }
/// ```
///
/// Names are of lower-case letters, digits and hyphens, and no two parts of one kind may share one.
#[must_use]
pub struct Lab {
    registry: Registry,
}

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}

impl Lab {
    /// A lab with the built-in games, models, rules and optimisers.
    pub fn new() -> Self {
        let mut registry = Registry::default();
        registry.build.commit = env!("TDLAB_COMMIT");
        Self { registry }
    }

    fn with(mut self, part: impl Kind) -> Self {
        self.registry.add(part);
        self
    }

    /// Adds a game under its [`Playable::NAME`]. It gets every command, and its 3D scene is made
    /// from [`Playable::picture`].
    pub fn game<G: Playable>(self, game: G) -> Self {
        self.with(GameKind::of(game))
    }

    /// Adds a choice for `network.inputs` to a game.
    pub fn encoder<G: Playable>(
        self,
        _game: G,
        name: &'static str,
        encoder: impl Encoder<G> + 'static,
    ) -> Self {
        self.with(AddedEncoder::new::<G>(name, Arc::new(encoder)))
    }

    /// Adds a choice for `network.model`.
    pub fn model<M: Model>(self, name: &'static str) -> Self {
        self.with(ModelKind::of::<M>(name))
    }

    /// Adds a choice for `learner.method`.
    pub fn rule<R: Rule>(self, name: &'static str) -> Self {
        self.with(RuleKind::of::<R>(name))
    }

    /// Adds a choice for `learner.optimiser`.
    pub fn optimiser<O: Optimiser>(self, name: &'static str) -> Self {
        self.with(OptimiserKind::of::<O>(name))
    }

    /// Adds a player to a game: an opponent to be measured or trained against, and one for any
    /// command that takes a player's name.
    pub fn player<G: Playable>(
        self,
        _game: G,
        name: &'static str,
        player: impl Player<G> + 'static,
    ) -> Self {
        self.with(AddedPlayer::new::<G>(name, Box::new(player)))
    }

    /// Adds a metric to the game that it is written for.
    pub fn metric<G: Playable>(self, metric: impl Metric<G>) -> Self {
        self.with(MetricKind::of(metric))
    }

    /// Adds a metric, and has reports, tuning and `[until]` judge its game by it unless a user
    /// names another.
    pub fn default_metric<G: Playable>(self, metric: impl Metric<G>) -> Self {
        let mut kind = MetricKind::of(metric);
        kind.is_default = true;
        self.with(kind)
    }

    /// Runs the command that the process was started with.
    pub fn main(self) -> ExitCode {
        tdlab_cli::exit_code(self.run_command())
    }

    fn run_command(mut self) -> Result<()> {
        if !self.registry.is_empty() {
            self.registry.build.lab = files::program_fingerprint().map(String::from);
        }
        self.install()?;
        tdlab_cli::execute()
    }

    /// Makes this lab's parts known to the library, so that a [`Trainer`](crate::learn::Trainer) or
    /// a [`Checkpoint`](crate::net::Checkpoint) finds them by name. [`Lab::main`] does this itself.
    /// A process has one lab at a time, so this one replaces any other.
    pub fn install(&self) -> Result<()> {
        self.check_names_of::<GameKind>()?;
        self.check_names_of::<ModelKind>()?;
        self.check_names_of::<RuleKind>()?;
        self.check_names_of::<OptimiserKind>()?;
        self.check_parts_of_games()?;
        self.registry.install();
        Ok(())
    }

    fn check_names_of<K: Kind>(&self) -> Result<()> {
        check_names(
            K::NOUN,
            "-",
            &[],
            self.registry.all::<K>().iter().map(K::name),
        )
    }

    /// Their names need differ only within a game.
    fn check_parts_of_games(&self) -> Result<()> {
        let games: Vec<GameKind> = self.registry.all();
        let encoders: Vec<AddedEncoder> = self.registry.added();
        let metrics: Vec<MetricKind> = self.registry.added();
        let of_encoders = encoders.iter().map(|encoder| (encoder.game, encoder.name));
        let of_metrics = metrics.iter().map(|metric| (metric.game, metric.name()));
        let players: Vec<AddedPlayer> = self.registry.added();
        let of_players = players.iter().map(|player| (player.game, player.name));
        for (game, name) in of_encoders.chain(of_metrics).chain(of_players) {
            if !games.iter().any(|known| known.name() == game) {
                refuse!(
                    "`{name}` is for the game `{game}`, which this lab lacks; add it with `Lab::game`"
                );
            }
        }
        let reserved = reserved_columns();
        for game in &games {
            let added = encoders
                .iter()
                .filter(|encoder| encoder.game == game.name());
            let names = game
                .own_encoder_names()
                .into_iter()
                .chain(added.map(Kind::name));
            check_names("encoder", "-", &[], names)?;

            let mut taken = game.own_player_names();
            taken.extend([CHAMPION, Opponent::ITSELF, Opponent::PAST]);
            let added = players.iter().filter(|player| player.game == game.name());
            check_names("player", "-", &taken, added.map(Kind::name))?;

            let mut own = game.metrics();
            own.retain(|metric| metric.is_built_in);
            let mut taken = Vec::from_iter(reserved.iter().map(String::as_str));
            taken.extend(own.iter().map(Kind::name));
            let added = metrics.iter().filter(|metric| metric.game == game.name());
            check_names("metric", "-_", &taken, added.clone().map(Kind::name))?;
            if added.filter(|metric| metric.is_default).count() > 1 {
                refuse!(
                    "this lab has more than one default metric for `{}`",
                    game.name()
                );
            }
        }
        Ok(())
    }
}

/// Experiment files are read in any letter case, and with `_` for `-`, so other names could never
/// be found.
fn check_names<'a>(
    kind: &str,
    punctuation: &str,
    taken: &[&str],
    names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        let is_allowed =
            |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || punctuation.contains(c);
        if name.is_empty() || !name.chars().all(is_allowed) {
            refuse!(
                "this lab's {kind} `{name}` needs a name of lower-case letters, digits and any of `{punctuation}`"
            );
        }
        if taken.contains(&name) || !seen.insert(name) {
            refuse!("this lab's {kind} `{name}` needs another name, since that one is taken");
        }
    }
    Ok(())
}
