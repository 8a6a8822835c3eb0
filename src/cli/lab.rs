//! The command line with a researcher's own parts in it.

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::Arc;

use tdlab_any_game::metric::Metric;
use tdlab_core::error::refuse;
use tdlab_core::game::{AddedEncoder, ENCODERS, Encoder, Playable};
use tdlab_core::registry::Named;
use tdlab_core::{Result, files};
use tdlab_experiment::rescoring::reserved_columns;
use tdlab_experiment::{GAMES, GameKind, LAB_BUILD, METRICS, MetricKind};
use tdlab_games::backgammon::Backgammon;
use tdlab_games::chess::Chess;
use tdlab_games::pentagame::Pentagame;
use tdlab_games::pong::Pong;
use tdlab_games::ultimate::Ultimate;
use tdlab_learn::{RULES, Rule, RuleKind};
use tdlab_net::{MODELS, Model, ModelKind};

use super::games::{Games, LabGame};

const MAX_PROGRAM_MIB: u64 = 4096;

/// tdlab's whole command line, with parts of your own beside the built-in ones.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     tdlab::Lab::new()
///         // .game(ConnectFour)                    game = "connect-four"
///         // .encoder(Backgammon, "pips", Pips)    network.inputs = "pips"
///         // .model::<Convolutional>("conv")       network.model = "conv"
///         // .rule::<Bounded>("obgd")              learner.method = "obgd"
///         // .metric(ValueError)                   --metric value_error
///         .main()
/// }
/// ```
///
/// Names are of lower-case letters, digits and hyphens, and no two parts of one kind may share one.
#[must_use]
pub struct Lab {
    games: Games,
    encoders: Vec<AddedEncoder>,
    models: Vec<ModelKind>,
    rules: Vec<RuleKind>,
    metrics: Vec<MetricKind>,
    has_own_game: bool,
}

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}

impl Lab {
    /// A lab with the built-in games, models and rules.
    pub fn new() -> Self {
        let games = vec![
            LabGame::with_scene(Backgammon),
            LabGame::with_scene(Ultimate),
            LabGame::with_scene(Pentagame),
            LabGame::with_scene(Chess),
            LabGame::with_scene(Pong::default()),
        ];
        Self {
            games: Games(games),
            encoders: Vec::new(),
            models: Vec::new(),
            rules: Vec::new(),
            metrics: Vec::new(),
            has_own_game: false,
        }
    }

    /// Adds a game under its [`Playable::NAME`]. It needs no 3D scene, and gets every command but `view`.
    pub fn game<G: Playable>(mut self, game: G) -> Self {
        self.games.0.push(LabGame::new(game));
        self.has_own_game = true;
        self
    }

    /// Adds a choice for `network.inputs` to a game.
    pub fn encoder<G: Playable>(
        mut self,
        _game: G,
        name: &'static str,
        encoder: impl Encoder<G> + 'static,
    ) -> Self {
        self.encoders
            .push(AddedEncoder::new::<G>(name, Arc::new(encoder)));
        self
    }

    /// Adds a choice for `network.model`.
    pub fn model<M: Model>(mut self, name: &'static str) -> Self {
        self.models.push(ModelKind::of::<M>(name));
        self
    }

    /// Adds a choice for `learner.method`.
    pub fn rule<R: Rule>(mut self, name: &'static str) -> Self {
        self.rules.push(RuleKind::of::<R>(name));
        self
    }

    /// Adds a metric to the game that it is written for.
    pub fn metric<G: Playable>(mut self, metric: impl Metric<G>) -> Self {
        self.metrics.push(MetricKind::of(metric));
        self
    }

    /// Adds a metric, and has reports, tuning and `[until]` judge its game by it unless a user names another.
    pub fn default_metric<G: Playable>(mut self, metric: impl Metric<G>) -> Self {
        let mut kind = MetricKind::of(metric);
        kind.is_default = true;
        self.metrics.push(kind);
        self
    }

    /// Runs the command that the process was started with.
    pub fn main(self) -> ExitCode {
        super::exit_code(
            self.install()
                .and_then(|()| self.note_build())
                .and_then(|()| super::execute(&self.games)),
        )
    }

    /// Makes this lab's parts known to the library, so that a [`Trainer`](tdlab_learn::Trainer) or a
    /// [`Checkpoint`](tdlab_net::Checkpoint) finds them by name. [`Lab::main`] does this itself. A process has one
    /// lab at a time, so this one replaces any other.
    pub fn install(&self) -> Result<()> {
        self.check_names()?;
        // The unit tests' registry has the built-in games already.
        GAMES.replace_added(self.game_kinds().split_off(GAMES.built_in().len()));
        ENCODERS.replace_added(self.encoders.clone());
        MODELS.replace_added(self.models.clone());
        RULES.replace_added(self.rules.clone());
        METRICS.replace_added(self.metrics.clone());
        Ok(())
    }

    pub(crate) fn game_kinds(&self) -> Vec<GameKind> {
        self.games.0.iter().map(|game| game.kind.clone()).collect()
    }

    fn note_build(&self) -> Result<()> {
        let parts = self.encoders.len() + self.models.len() + self.rules.len() + self.metrics.len();
        if let Some(program) = std::env::current_exe()
            .ok()
            .filter(|_| parts > 0 || self.has_own_game)
        {
            let build = files::fingerprint([files::read(&program, MAX_PROGRAM_MIB)?]);
            LAB_BUILD.get_or_init(|| build);
        }
        Ok(())
    }

    fn check_names(&self) -> Result<()> {
        check_names("game", "-", self.games.0.iter().map(|game| game.kind.name))?;
        check_names(
            "model",
            "-",
            MODELS
                .built_in()
                .iter()
                .chain(&self.models)
                .map(Named::name),
        )?;
        check_names(
            "rule",
            "-",
            RULES.built_in().iter().chain(&self.rules).map(Named::name),
        )?;
        let for_games = self
            .encoders
            .iter()
            .map(|encoder| (encoder.game, encoder.name));
        for (game, name) in for_games.chain(
            self.metrics
                .iter()
                .map(|metric| (metric.game, metric.name())),
        ) {
            if self.games.named(game).is_err() {
                refuse!(
                    "`{name}` is for the game `{game}`, which this lab lacks; add it with `Lab::game`"
                );
            }
        }
        for LabGame {
            kind,
            encoder_names,
            ..
        } in &self.games.0
        {
            let added = self
                .encoders
                .iter()
                .filter(|encoder| encoder.game == kind.name)
                .map(Named::name);
            check_names("encoder", "-", encoder_names.iter().copied().chain(added))?;
            let added: Vec<&MetricKind> = self
                .metrics
                .iter()
                .filter(|metric| metric.game == kind.name)
                .collect();
            let taken = reserved_columns();
            check_names(
                "metric",
                "-_",
                taken
                    .iter()
                    .map(String::as_str)
                    .chain(added.iter().map(|metric| metric.name())),
            )?;
            if added.iter().filter(|metric| metric.is_default).count() > 1 {
                refuse!(
                    "this lab has more than one default metric for `{}`",
                    kind.name
                );
            }
        }
        Ok(())
    }
}

/// Experiment files are read in any letter case, and with `_` for `-`, so other names could never be found.
fn check_names<'a>(
    kind: &str,
    punctuation: &str,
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
        if !seen.insert(name) {
            refuse!("this lab's {kind} `{name}` needs another name, since that one is taken");
        }
    }
    Ok(())
}
