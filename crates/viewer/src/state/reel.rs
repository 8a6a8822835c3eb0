//! One game, ready to watch, with a network's opinion of every turn.

use std::path::Path;

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Details, Transcript};
use tdlab_games::{GameKind, load_player};
use tdlab_play::{CHAMPION, Table, record};

use super::{Advisor, Choice, Comparison, Contender, Showing, Standings, Timeline, player_title};
use crate::library::Library;
use crate::scene::Viewable;

/// Alternatives kept for each turn.
const ALTERNATIVES: usize = 4;

/// An advisor's view of one turn.
pub struct Opinion<M> {
    /// The best few moves and the one played, each with its rank from 1.
    pub choices: Vec<(usize, Choice<M>)>,
    /// The probability that `First` wins after the move played.
    pub win: Option<f32>,
    pub is_blunder: bool,
}

impl<M: PartialEq> Opinion<M> {
    fn new(ranked: Vec<Choice<M>>, played: M, blunder: f32) -> Self {
        let own = ranked.iter().find(|choice| choice.mv == played);
        let win = own.and_then(|own| own.win);
        let loss = own.map_or(0.0, |own| ranked[0].score - own.score);
        let mut choices: Vec<_> = (1..).zip(ranked).collect();
        choices.retain(|(rank, choice)| *rank <= ALTERNATIVES || choice.mv == played);
        // Only a network, which also knows the chance to win, scores in points.
        Self {
            choices,
            win,
            is_blunder: win.is_some() && loss >= blunder,
        }
    }
}

pub struct Reel<G: Viewable> {
    pub timeline: Timeline<G>,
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
    /// Which game of its source it is.
    pub place: String,
    /// Why it stops early, or where its file contradicts itself.
    pub problem: Option<String>,
    pub is_fresh: bool,
}

impl<G: Viewable> Reel<G> {
    /// Unless a `judge` is named, a checkpoint judges its own games and the champion any others.
    pub fn load(game: &G, showing: &Showing, judge: Option<&str>) -> Result<Self> {
        let checkpoint = showing.player();
        let judge = judge.or(checkpoint.as_deref()).unwrap_or(CHAMPION);
        let self_play =
            |number| Self::fresh(game, [checkpoint.as_deref().unwrap_or_default(); 2], number);
        let mut reel = match showing {
            Showing::File { path, number } => Self::recorded(game, path, *number)?,
            Showing::Saved { folder, id } => {
                let (card, transcript) = Library::open(folder)?.load(game, *id)?;
                let mut reel = Self::of(game, transcript);
                reel.seconds = (card.seconds != [0.0; 2]).then_some(card.seconds);
                reel
            }
            Showing::Checkpoint { number, .. } => self_play(*number)?,
            Showing::Run { cursor, number } => {
                let records = cursor.entry.run.folder.records(cursor.games);
                match records.get(*number as usize) {
                    Some(path) => Self::recorded(game, path, 0)?,
                    None => self_play(*number)?,
                }
            }
            Showing::Pair { contenders, number } => {
                Self::compared(game, contenders, *number, judge)?
            }
        };
        reel.advisor = player_title(judge);
        if let Err(reason) = game.check_can_be_judged(reel.timeline.last_state()) {
            reel.withheld = Some(reason.to_string());
        } else if reel.comparison.is_none() {
            let mut advisor = Advisor::named(game, judge)?;
            for turn in 1..=reel.timeline.head.turns() {
                let (state, played) = reel.timeline.turn(turn);
                let ranked = advisor.rank(state, Some(played))?;
                reel.opinions.push(Opinion::new(ranked, played, G::BLUNDER));
            }
        }
        if checkpoint.is_some() {
            reel.details.players = ["self-play"; 2].map(String::from);
        }
        Ok(reel)
    }

    fn recorded(game: &G, path: &Path, number: u64) -> Result<Self> {
        let mut games = record::load(game, path)?;
        let (at, count) = (number as usize % games.len(), games.len());
        let mut reel = Self::of(game, games.swap_remove(at));
        reel.place = match count {
            1 => "recorded".into(),
            _ => format!("game {} of {count}", at + 1),
        };
        Ok(reel)
    }

    fn fresh(game: &G, players: [&str; 2], dice: u64) -> Result<Self> {
        let (first, second) = (load_player::<G>(players[0])?, load_player(players[1])?);
        let moves = Table::new(game, [&*first, &*second]).record(dice, 0)?;
        Ok(Self {
            place: "fresh".into(),
            is_fresh: true,
            ..Self::of(game, Transcript::new(Default::default(), moves))
        })
    }

    fn compared(game: &G, contenders: &[Contender; 2], number: u64, judge: &str) -> Result<Self> {
        if GameKind::named(G::NAME)?.judge(judge).is_err() {
            refuse!(
                "`{judge}` cannot judge two networks: only a network says what a move loses in points"
            );
        }
        let names = contenders.each_ref().map(Contender::player);
        let mut titles = [0, 1].map(|at| contenders[at].title(&contenders[1 - at]));
        if titles[0] == titles[1] {
            titles = names.clone();
        }
        let first = (number % 2) as usize;
        let mut reel = Self::fresh(game, [&names[first], &names[1 - first]], number / 2)?;
        reel.details.players = [titles[first].clone(), titles[1 - first].clone()];
        let advisors = [
            Advisor::named(game, &names[0])?,
            Advisor::named(game, &names[1])?,
        ];
        let judge = &mut Advisor::named(game, judge)?;
        reel.comparison = Some(Comparison::new(&reel.timeline, advisors, judge, titles)?);
        Ok(reel)
    }

    fn of(game: &G, transcript: Transcript<G>) -> Self {
        let is_cut_short = transcript.has_ended_early();
        Self {
            timeline: Timeline::new(game, transcript.start(game), &transcript.moves),
            early_result: is_cut_short.then(|| transcript.verdict(game)),
            details: transcript.details,
            seconds: None,
            advisor: String::new(),
            opinions: Vec::new(),
            withheld: None,
            comparison: None,
            place: String::new(),
            problem: transcript.problem,
            is_fresh: false,
        }
    }

    /// Whether a turn is worth stopping at: a disagreement between two networks, or else a blunder.
    fn is_notable(&self, turn: usize) -> bool {
        match &self.comparison {
            Some(comparison) => comparison.at(turn).is_some(),
            None => (1..=self.opinions.len()).contains(&turn) && self.opinions[turn - 1].is_blunder,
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
        Some([best.mv, played])
    }

    /// The active side is the one whose turn is in view.
    pub fn standings(&self) -> Standings {
        match self.timeline.head.current_turn() {
            0 => self.timeline.standings(&self.timeline.shot().state),
            turn => self.timeline.standings(self.timeline.turn(turn).0),
        }
    }
}
