//! From a game's name to the commands that are compiled for it.

use tdlab_core::error::refuse;
use tdlab_core::game::{Playable, verdict};
use tdlab_core::{Result, fault};
use tdlab_experiment::{Experiment, GameKind, StoredRun};

use super::output::Output;
use super::{bench, evaluate, export, matches, new, run, show, stats, tournament};

/// A command, with whatever it had to read in order to learn its game.
pub enum Job<'a> {
    New(&'a new::Args),
    Run(&'a run::Args, &'a Experiment),
    Bench(&'a bench::Args, &'a Experiment),
    Evaluate(&'a evaluate::Args, &'a [StoredRun]),
    Match(&'a matches::Args),
    Tournament(&'a tournament::Args),
    Show(&'a show::Args),
    Export(&'a export::Args),
    Stats(&'a stats::Args),
    #[cfg(feature = "viewer")]
    Library(
        &'a super::library::Action,
        &'a tdlab_viewer::library::Library,
    ),
    #[cfg(feature = "viewer")]
    Import(&'a std::path::Path, &'a mut tdlab_viewer::library::Import),
}

trait AnyGame {
    fn execute(&self, job: Job, output: Output) -> Result<()>;

    #[cfg_attr(
        not(feature = "viewer"),
        expect(dead_code, reason = "only the library lists results")
    )]
    fn verdict(&self, points: Option<i32>) -> String;
}

impl<G: Playable> AnyGame for G {
    fn execute(&self, job: Job, output: Output) -> Result<()> {
        match job {
            Job::New(args) => args.execute_for(self, output),
            Job::Run(args, experiment) => args.execute_for(self, experiment, output),
            Job::Bench(args, experiment) => args.execute_for(self, experiment, output),
            Job::Evaluate(args, runs) => args.execute_for(self, runs, output),
            Job::Match(args) => args.execute_for(self, output),
            Job::Tournament(args) => args.execute_for(self, output),
            Job::Show(args) => args.execute_for(self, output),
            Job::Export(args) => args.execute_for(self, output),
            Job::Stats(args) => args.execute_for(self, output),
            #[cfg(feature = "viewer")]
            Job::Library(action, library) => action.execute_for(self, library, output),
            #[cfg(feature = "viewer")]
            Job::Import(path, import) => import.add(self, &export::load(self, path)?),
        }
    }

    fn verdict(&self, points: Option<i32>) -> String {
        verdict(self, points)
    }
}

/// One of a lab's games.
pub struct LabGame {
    pub kind: GameKind,
    pub encoder_names: Vec<&'static str>,
    game: Box<dyn AnyGame>,
    #[cfg(feature = "viewer")]
    pub view: Option<tdlab_viewer::Opener>,
}

impl LabGame {
    pub fn new<G: Playable>(game: G) -> Self {
        Self {
            kind: GameKind::of(&game),
            encoder_names: game.encoders().into_iter().map(|(name, _)| name).collect(),
            game: Box::new(game),
            #[cfg(feature = "viewer")]
            view: None,
        }
    }

    #[cfg(feature = "viewer")]
    pub fn with_scene<G: tdlab_viewer::Viewable>(game: G) -> Self {
        Self {
            view: Some(tdlab_viewer::opener(game.clone())),
            ..Self::new(game)
        }
    }

    #[cfg(not(feature = "viewer"))]
    pub fn with_scene<G: Playable>(game: G) -> Self {
        Self::new(game)
    }

    /// `First`'s points in a few words.
    #[cfg(feature = "viewer")]
    pub fn verdict(&self, points: Option<i32>) -> String {
        self.game.verdict(points)
    }
}

pub struct Games(pub Vec<LabGame>);

impl Games {
    pub fn named(&self, name: &str) -> Result<&LabGame> {
        let name = name.trim().to_lowercase().replace('_', "-");
        let Some(game) = self.0.iter().find(|game| game.kind.name == name) else {
            let names: Vec<&str> = self.0.iter().map(|game| game.kind.name).collect();
            refuse!("unknown game `{name}`; the games are: {}", names.join(", "));
        };
        Ok(game)
    }

    pub fn execute(&self, name: &str, job: Job, output: Output) -> Result<()> {
        let LabGame { kind, game, .. } = self.named(name)?;
        fault::catch_in_game(kind.name, || game.execute(job, output))
    }
}
