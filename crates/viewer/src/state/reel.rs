//! One game, ready to watch, with a network's opinion of every turn.

use std::path::Path;

use tdlab_any_game::AnyTranscript;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, Transcript};
use tdlab_games::GameKind;
use tdlab_play::advice::Opinion;
use tdlab_play::{CHAMPION, record};

use super::{Comparison, Contender, Showing, Standings, Timeline, player_title};
use crate::library::Library;
use crate::scene::Viewable;

const NO_JUDGE: &str = "that takes a trained network, and this game comes with none. To use one of \
                        yours, add `--player` and its run's folder to the command";

/// A game that is to be shown, and where it is from.
struct Found<G: Viewable> {
    transcript: Transcript<G>,
    origin: Origin,
}

enum Origin {
    /// It has just been played.
    Fresh,
    /// With the time that each side used.
    Library([f64; 2]),
    /// With its place from 0 among so many games.
    Recorded { at: usize, count: usize },
}

/// Where a turn has a blunder.
#[derive(Default)]
pub struct Blunders {
    pub in_move: bool,
    /// In making or passing over an offer before it.
    pub in_offer: bool,
}

impl<G: Viewable> Found<G> {
    fn of(game: &G, any: &dyn AnyTranscript, origin: Origin) -> Result<Self> {
        Ok(Self {
            transcript: Transcript::from_written(game, any.written())?,
            origin,
        })
    }

    /// `path` is a file of games, or a folder of our own records.
    fn recorded(game: &G, kind: &GameKind, path: &Path, number: u64) -> Result<Self> {
        let files = record::files_in(path)?;
        let (mut at, mut count) = (number as usize % files.len().max(1), files.len());
        let games = kind.load_games(files.get(at).map_or(path, |file| file))?;
        if files.is_empty() {
            (at, count) = (number as usize % games.len(), games.len());
        }
        Self::of(
            game,
            &*games[at % games.len()],
            Origin::Recorded { at, count },
        )
    }

    fn fresh(game: &G, kind: &GameKind, players: [&str; 2], dice: u64) -> Result<Self> {
        let players = [&kind.player(players[0])?, &kind.player(players[1])?];
        Self::of(game, &*kind.record(players, "", dice, 0)?, Origin::Fresh)
    }
}

pub struct Reel<G: Viewable> {
    pub timeline: Timeline<G>,
    /// Of its source, unless two networks play each other.
    pub title: String,
    pub details: Details,
    /// The time that each side used, if it is known.
    pub seconds: Option<[f64; 2]>,
    /// The result in words, if the moves do not show it.
    pub early_result: Option<String>,
    pub advisor: String,
    /// One for each turn, unless there is a comparison or they are withheld.
    pub opinions: Vec<Opinion<G::Move>>,
    /// Why the game cannot be judged.
    pub withheld: Option<String>,
    /// If two networks play each other.
    pub comparison: Option<Comparison>,
    /// Which game of its source it is, and how many a file has.
    pub place: String,
    pub count: u64,
    /// Why it stops early, or where its file contradicts itself.
    pub problem: Option<String>,
    pub is_fresh: bool,
}

impl<G: Viewable> Reel<G> {
    /// Unless a `judge` is named, a checkpoint judges its own games and the champion any others. In
    /// a game that has no champion, the first of two networks judges both.
    pub fn load(game: &G, showing: &Showing, judge: Option<&str>) -> Result<Self> {
        let (kind, checkpoint) = (&GameKind::named(game.facts().name)?, showing.player());
        let champion = kind
            .player_names()
            .into_iter()
            .find(|&name| name == CHAMPION);
        let judge = judge.or(checkpoint.as_deref()).or(champion);
        let both = [checkpoint.as_deref().unwrap_or_default(); 2];
        let found = match showing {
            Showing::File { path, number } => Found::recorded(game, kind, path, *number)?,
            Showing::Saved { folder, id } => {
                let (card, transcript) = Library::open(folder)?.load(game, *id)?;
                let origin = Origin::Library(card.seconds);
                Found { transcript, origin }
            }
            Showing::Checkpoint { number, .. } => Found::fresh(game, kind, both, *number)?,
            Showing::Run { cursor, number } => {
                let records = cursor.entry.run.folder.records(cursor.games);
                match records.get(*number as usize) {
                    Some(path) => Found::recorded(game, kind, path, 0)?,
                    None => Found::fresh(game, kind, both, *number)?,
                }
            }
            Showing::Pair { contenders, number } => {
                return Self::compared(game, kind, contenders, *number, judge);
            }
        };
        let mut reel = Self::of(game, &found);
        match (judge, game.check_can_be_judged(reel.timeline.last_state())) {
            (None, _) => reel.withheld = Some(NO_JUDGE.into()),
            (_, Err(reason)) => reel.withheld = Some(reason.to_string()),
            (Some(judge), Ok(())) => {
                let mut advisor = game.load_advisor(judge)?;
                reel.opinions = advisor.opinions(game, &found.transcript, usize::MAX)?;
            }
        }
        reel.title = showing.title(game.facts().name);
        reel.advisor = match judge {
            Some(_) if judge == checkpoint.as_deref() => reel.title.clone(),
            _ => judge.map(player_title).unwrap_or_default(),
        };
        if checkpoint.is_some() {
            reel.details.players = ["self-play"; 2].map(String::from);
        }
        Ok(reel)
    }

    fn compared(
        game: &G,
        kind: &GameKind,
        contenders: &[Contender; 2],
        number: u64,
        judge: Option<&str>,
    ) -> Result<Self> {
        let names = contenders.each_ref().map(Contender::player);
        let judge = judge.unwrap_or(&names[0]);
        if kind.judge(judge).is_err() {
            refuse!(
                "`{judge}` cannot judge two networks: only a network says what a move loses in points"
            );
        }
        let mut titles = [0, 1].map(|at| contenders[at].title(&contenders[1 - at]));
        if titles[0] == titles[1] {
            titles = names.clone();
        }
        let first = (number % 2) as usize;
        let found = Found::fresh(game, kind, [&names[first], &names[1 - first]], number / 2)?;
        let mut reel = Self::of(game, &found);
        reel.details.players = [titles[first].clone(), titles[1 - first].clone()];
        let as_contender = names.iter().position(|name| name == judge);
        reel.advisor = as_contender.map_or_else(|| player_title(judge), |at| titles[at].clone());
        let advisors = [game.load_advisor(&names[0])?, game.load_advisor(&names[1])?];
        let judge = &mut *game.load_advisor(judge)?;
        reel.comparison = Some(Comparison::new(&reel.timeline, advisors, judge, titles)?);
        Ok(reel)
    }

    fn of(game: &G, found: &Found<G>) -> Self {
        let transcript = &found.transcript;
        let (place, count, seconds) = match found.origin {
            Origin::Fresh => ("fresh".into(), 0, None),
            Origin::Library(seconds) => (String::new(), 0, Some(seconds)),
            Origin::Recorded { count: 1, .. } => ("recorded".into(), 1, None),
            Origin::Recorded { at, count } => (format!("game {} of {count}", at + 1), count, None),
        };
        Self {
            title: String::new(),
            timeline: Timeline::new(game, transcript.start(game), &transcript.moves),
            early_result: transcript
                .has_ended_early()
                .then(|| transcript.verdict(game)),
            details: transcript.details.clone(),
            seconds: seconds.filter(|&it| it != [0.0; 2]),
            advisor: String::new(),
            opinions: Vec::new(),
            withheld: None,
            comparison: None,
            place,
            count: count as u64,
            problem: transcript.problem.clone(),
            is_fresh: matches!(found.origin, Origin::Fresh),
        }
    }

    pub fn blunders_in(&self, turn: usize) -> Blunders {
        let least = self.timeline.game.facts().blunder;
        let opinion = turn.checked_sub(1).and_then(|at| self.opinions.get(at));
        opinion.map_or(Blunders::default(), |it| Blunders {
            in_move: it.move_loses(least),
            in_offer: it.offer_loses(least),
        })
    }

    /// Whether a turn is worth stopping at: a disagreement between two networks, or else a blunder.
    pub fn is_notable(&self, turn: usize) -> bool {
        let Blunders { in_move, in_offer } = self.blunders_in(turn);
        match &self.comparison {
            Some(comparison) => comparison.at(turn).is_some(),
            None => in_move || in_offer,
        }
    }

    pub fn notable_turns(&self) -> Vec<usize> {
        (1..=self.timeline.head.turns())
            .filter(|&turn| self.is_notable(turn))
            .collect()
    }

    /// A notable turn is shown before its move, and any other after it.
    pub fn go_to(&mut self, turn: usize) {
        if self.is_notable(turn) {
            self.timeline.head.seek_before(turn)
        } else {
            self.timeline.head.seek(turn)
        }
    }

    /// From the last it goes round to the first.
    pub fn next_notable(&mut self) {
        let (turns, current) = (self.notable_turns(), self.timeline.head.current_turn());
        if let Some(&turn) = turns.iter().find(|&&turn| turn > current).or(turns.first()) {
            self.go_to(turn);
        }
    }

    pub fn previous_notable(&mut self) {
        let (turns, current) = (self.notable_turns(), self.timeline.head.current_turn());
        if let Some(&turn) = turns.iter().rfind(|&&turn| turn < current).or(turns.last()) {
            self.go_to(turn);
        }
    }

    /// The two moves to show at the notable turn that it has stopped before: each network's, or
    /// else the best and the one played.
    pub fn rival_moves(&self) -> Option<[G::Move; 2]> {
        let turn = self.timeline.head.poised_turn()?;
        if let Some(comparison) = &self.comparison {
            let moves = comparison.at(turn)?.moves.each_ref();
            return Some(moves.map(|mv| self.timeline.legal_move(turn, mv.index)));
        }
        let (_, best) = &self.opinions.get(turn - 1)?.choices[0];
        let (_, played) = self.timeline.turn(turn);
        (best.mv != played).then_some([best.mv, played])
    }

    /// The active side is the one whose turn is in view.
    pub fn standings(&self) -> Standings {
        match self.timeline.head.current_turn() {
            0 => self.timeline.standings(&self.timeline.shot().state),
            turn => self.timeline.standings(self.timeline.turn(turn).0),
        }
    }
}
