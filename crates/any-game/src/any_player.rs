//! Players and matches of any game.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Mutex;

use tdlab_core::game::{Game, Playable, Transcript, WrittenGame};
use tdlab_play::Match;
use tdlab_play::names::Loaded;

const SAME_GAME: &str = "a player stays with its game";

/// Only the game that has made it can play with it.
pub struct AnyPlayer {
    /// Whether another program chooses its moves.
    pub is_program: bool,
    /// Whether a network of five outputs stands behind it.
    pub has_five_outputs: bool,
    /// A `Loaded<G>`.
    loaded: Box<dyn Any + Send + Sync>,
}

impl AnyPlayer {
    pub(crate) fn new<G: Game>(loaded: Loaded<G>) -> Self {
        Self {
            is_program: loaded.is_program,
            has_five_outputs: loaded
                .net
                .as_ref()
                .is_some_and(|net| net.has_five_outputs()),
            loaded: Box::new(loaded),
        }
    }

    pub(crate) fn of<G: Game>(&self) -> &Loaded<G> {
        self.loaded.downcast_ref().expect(SAME_GAME)
    }

    pub fn into_typed<G: Game>(self) -> Loaded<G> {
        *self.loaded.downcast().expect(SAME_GAME)
    }
}

/// The first games of a match.
pub struct KeptGames {
    /// Of its games, or of whatever contests take their place.
    count: u64,
    by_contest: Mutex<BTreeMap<u64, Vec<WrittenGame>>>,
}

impl KeptGames {
    pub fn first(count: u64) -> Self {
        let by_contest = Mutex::default();
        Self { count, by_contest }
    }

    /// In order, and with the match's `players` in the seats that they had.
    pub fn between(self, players: &[String; 2]) -> Vec<WrittenGame> {
        let mut all = Vec::new();
        for (number, games) in self.by_contest.into_inner().expect("no holder panics") {
            for mut game in games {
                game.details.players = players.clone();
                game.details.players.rotate_left(number as usize % 2);
                all.push(game);
            }
        }
        all
    }
}

/// How a match is played. The methods of [`Match`] say what each field means.
#[derive(Clone, Copy)]
pub struct MatchRules<'a> {
    pub games: u64,
    pub seed: u64,
    /// `None` is the game's own.
    pub random_opening: Option<u32>,
    pub luck_judge: Option<&'a AnyPlayer>,
    pub is_for_means_alone: bool,
    pub kept: Option<&'a KeptGames>,
}

impl<'a> MatchRules<'a> {
    pub fn new(games: u64, seed: u64) -> Self {
        Self {
            games,
            seed,
            random_opening: None,
            luck_judge: None,
            is_for_means_alone: false,
            kept: None,
        }
    }

    /// The match, on all the threads of the current pool.
    pub fn between<G: Playable>(self, game: &'a G, players: [&'a AnyPlayer; 2]) -> Match<'a, G> {
        let judge = self.luck_judge.map(AnyPlayer::of::<G>);
        let mut series = Match::new(game, players.map(|player| &*player.of::<G>().player))
            .games(self.games)
            .seed(self.seed)
            .random_opening(self.random_opening.unwrap_or(G::RANDOM_OPENING))
            .luck_judge(judge.and_then(|judge| judge.net.as_ref()))
            .in_parallel();
        if self.is_for_means_alone {
            series = series.for_means_alone();
        }
        if let Some(kept) = self.kept {
            let keep = move |number, games: Vec<Transcript<G>>| {
                let written = games.iter().map(|own| own.written(game)).collect();
                let mut by_contest = kept.by_contest.lock().expect("no holder panics");
                by_contest.insert(number, written);
            };
            series = series.keeping(kept.count, Box::new(keep));
        }
        series
    }
}
