//! A play put together by clicks or drags: a checker, then where it goes.
//!
//! A step is offered only if the remaining dice can still make the whole into one of the legal
//! plays, so no click can strand a playable die.

use tdlab_core::game::Game;
use tdlab_games::backgammon::{BAR, Backgammon, Move, OFF, Play, Position, Step};

use super::checkers::step_seconds;
use super::layout::Place;
use crate::scene::Entry;

/// A person's own steps are shown faster than a program's.
const HASTE: f32 = 1.7;

/// The checkers part of the way through a play, and the dice that are left.
#[derive(Clone, PartialEq)]
struct Partial {
    position: Position,
    dice: Vec<u8>,
}

impl Partial {
    fn after(&self, step: Step) -> Self {
        let mut next = self.clone();
        next.position.take_step(step);
        let used = self.dice.iter().position(|&die| die == step.die);
        next.dice.remove(used.expect("a step uses one of the dice"));
        next
    }

    fn steps(&self) -> impl Iterator<Item = Step> {
        let numbers = self.dice.chunk_by(|a, b| a == b);
        numbers.flat_map(|alike| self.position.steps(alike[0]))
    }
}

#[derive(Clone, PartialEq)]
pub struct PlayEntry {
    start: Partial,
    /// Each legal play, with where it leaves the checkers.
    legal: Vec<(Position, Move)>,
    /// The steps of each click so far.
    clicks: Vec<Vec<Step>>,
    pub selected: Option<u8>,
    /// How much of the steps' animation has been shown.
    pub shown_seconds: f32,
}

impl PlayEntry {
    pub fn steps(&self) -> Vec<Step> {
        self.clicks.concat()
    }

    fn now(&self) -> Partial {
        let steps = self.steps().into_iter();
        steps.fold(self.start.clone(), |partial, step| partial.after(step))
    }

    fn whole(&self, partial: &Partial) -> Option<Move> {
        let mut legal = self.legal.iter();
        let (_, play) = legal.find(|(result, _)| *result == partial.position)?;
        partial.steps().next().is_none().then_some(*play)
    }

    /// Whether the play can still be made whole after the step.
    fn is_sound(&self, partial: &Partial, step: Step) -> bool {
        let next = partial.after(step);
        self.whole(&next).is_some() || next.steps().any(|step| self.is_sound(&next, step))
    }

    fn sound_steps(&self, partial: &Partial) -> Vec<Step> {
        let is_sound = |&step: &Step| self.is_sound(partial, step);
        partial.steps().filter(is_sound).collect()
    }

    /// The points from which a checker can move now.
    pub fn sources(&self) -> Vec<u8> {
        let steps = self.sound_steps(&self.now());
        let is_source = |&point: &u8| steps.iter().any(|step| step.from == point);
        (1..=BAR).filter(is_source).collect()
    }

    /// For each place that the selected checker can reach, the way there: the fewest dice, and then
    /// the fewest hits, since a hit on the way can be had by clicking on it.
    pub fn routes(&self) -> Vec<Vec<Step>> {
        let mut routes: Vec<Vec<Step>> = Vec::new();
        let mut frontier = Vec::new();
        frontier.extend(self.selected.map(|from| (from, self.now(), Vec::new())));
        while let Some((from, partial, route)) = frontier.pop() {
            for step in self.sound_steps(&partial) {
                if step.from == from {
                    let longer = [&route[..], &[step]].concat();
                    routes.push(longer.clone());
                    frontier.push((step.to, partial.after(step), longer));
                }
            }
        }
        let hits = |route: &[Step]| route.iter().filter(|step| step.hits).count();
        routes.sort_by_key(|route| (end_of(route), route.len(), hits(route)));
        routes.dedup_by_key(|route| end_of(route));
        routes
    }

    fn route_to(&self, point: Option<u8>) -> Option<Vec<Step>> {
        let mut routes = self.routes().into_iter();
        routes.find(|route| Some(end_of(route)) == point)
    }

    fn total_seconds(&self) -> f32 {
        self.steps().into_iter().map(step_seconds).sum()
    }

    pub fn is_settled(&self) -> bool {
        self.shown_seconds >= self.total_seconds()
    }
}

pub fn end_of(route: &[Step]) -> u8 {
    route.last().map_or(OFF, |step| step.to)
}

impl Entry<Backgammon> for PlayEntry {
    type Place = Place;
    const WAITS_FOR_DONE: bool = true;

    fn begin(game: &Backgammon, position: &Position) -> Option<Self> {
        let (dice, mut plays) = (position.dice()?, Vec::new());
        game.moves(position, &mut plays);
        let result = |mv: Move| {
            let (Move::Play(play), mut result) = (mv, *position) else {
                return None;
            };
            for step in play.steps() {
                result.take_step(step);
            }
            (play != Play::PASS).then_some((result, mv))
        };
        let dice = [dice.high(), dice.low()].repeat(if dice.is_double() { 2 } else { 1 });
        let legal = plays.into_iter().map(result).collect::<Option<_>>()?;
        let position = *position;
        Some(Self {
            start: Partial { position, dice },
            legal,
            clicks: Vec::new(),
            selected: None,
            shown_seconds: 0.0,
        })
    }

    fn click(&mut self, place: Option<Place>) {
        let point = place.map(|place| place.point_for(self.start.position.on_roll()));
        self.shown_seconds = self.total_seconds();
        if let Some(route) = self.route_to(point) {
            self.clicks.push(route);
            self.selected = None;
        } else {
            self.selected = point
                .filter(|&point| self.selected != Some(point) && self.sources().contains(&point));
        }
    }

    fn lift(&mut self, place: Place) -> bool {
        let point = place.point_for(self.start.position.on_roll());
        let can_move = self.sources().contains(&point);
        if can_move {
            self.selected = Some(point);
            self.shown_seconds = self.total_seconds();
        }
        can_move
    }

    fn put_down(&mut self, place: Option<Place>) {
        let point = place.map(|place| place.point_for(self.start.position.on_roll()));
        self.clicks.extend(self.route_to(point));
        self.selected = self.selected.filter(|&from| Some(from) == point);
        self.shown_seconds = self.total_seconds();
    }

    fn can_undo(&self) -> bool {
        !self.clicks.is_empty()
    }

    fn undo(&mut self) {
        self.clicks.pop();
        self.selected = None;
        self.shown_seconds = self.total_seconds();
    }

    fn animate(&mut self, seconds: f32) {
        self.shown_seconds = (self.shown_seconds + HASTE * seconds).min(self.total_seconds());
    }

    fn position(&self) -> Option<Position> {
        Some(self.now().position)
    }

    fn finished(&self) -> Option<Move> {
        self.whole(&self.now())
    }

    fn prompt(&self) -> String {
        let now = self.now();
        let is_whole = self.finished().is_some();
        let is_on_bar = now.position.checkers(now.position.on_roll(), BAR) > 0;
        let next = match self.selected {
            _ if is_whole && now.dice.is_empty() => return "Press Done, or undo.".into(),
            _ if is_whole => return "Nothing more can be played. Press Done, or undo.".into(),
            Some(_) => "Click where it goes",
            None if is_on_bar => "Enter from the bar",
            None => "Click or drag a checker",
        };
        let dice: Vec<String> = now.dice.iter().map(u8::to_string).collect();
        format!("{next}. Dice left: {}", dice.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use tdlab_core::game::Side;
    use tdlab_games::backgammon::samples::{legal_table, rolled};

    use super::*;

    fn clicked(entry: &PlayEntry, points: &[u8]) -> PlayEntry {
        let mut entry = entry.clone();
        for &point in points.iter() {
            entry.click(Some(Place::of(Side::First, point)));
        }
        entry
    }

    /// Tries every pair of clicks on the board, from every state that clicks can reach.
    fn explore(
        entry: &PlayEntry,
        seen: &mut HashSet<(String, Vec<u8>)>,
        results: &mut BTreeSet<String>,
    ) {
        let now = entry.now();
        if !seen.insert((now.position.id(), now.dice)) {
            return;
        }
        let start = &entry.start.position;
        results.extend(entry.finished().map(|mv| Backgammon.after(start, mv).id()));
        let mut can_go_on = false;
        for chosen in (OFF..=BAR).map(|from| clicked(entry, &[from])) {
            for route in chosen.routes() {
                let next = clicked(&chosen, &[end_of(&route)]);
                assert_eq!(next.clicks.len(), entry.clicks.len() + 1);
                explore(&next, seen, results);
                can_go_on = true;
            }
        }
        let is_stranded = can_go_on == entry.finished().is_some();
        assert!(!is_stranded, "in {} after {:?}", start.id(), entry.clicks);
    }

    #[test]
    fn clicks_reach_exactly_gnubgs_legal_plays_and_never_a_dead_end() {
        for (position, expected) in legal_table() {
            let mut results = BTreeSet::new();
            if let Some(entry) = PlayEntry::begin(&Backgammon, &position) {
                explore(&entry, &mut HashSet::new(), &mut results);
            }
            assert_eq!(results, expected, "{} {:?}", position.id(), position.dice());
        }
    }

    #[test]
    fn a_step_that_would_strand_the_other_die_is_not_offered() {
        // The only play is 24/22 8/2, although 8/6 looks possible.
        let entry = PlayEntry::begin(&Backgammon, &rolled("8N4ZAAbg/xMAIA", "62")).unwrap();
        let mut steps = entry.start.steps();
        assert!(steps.any(|step| (step.from, step.to) == (8, 6)));
        assert!(!clicked(&entry, &[8, 6]).can_undo());
        assert!(clicked(&entry, &[8, 2, 24, 22]).finished().is_some());
    }

    #[test]
    fn a_dragged_checker_lands_at_once_or_returns() {
        let start = PlayEntry::begin(&Backgammon, &rolled("4HPwATDgc/ABMA", "31")).unwrap();
        let dragged = |from, to| {
            let mut entry = start.clone();
            assert!(entry.lift(Place::Point(from)));
            entry.put_down(Some(Place::Point(to)));
            entry
        };
        assert!(dragged(8, 5).is_settled());
        assert_eq!(dragged(8, 5).steps(), clicked(&start, &[8, 5]).steps());
        assert!(dragged(8, 6) == start && dragged(8, 8).selected == Some(8));
        assert!(!start.clone().lift(Place::Point(12)));
    }

    #[test]
    fn undo_takes_back_one_click_at_a_time() {
        let start = PlayEntry::begin(&Backgammon, &rolled("4HPwATDgc/ABMA", "22")).unwrap();
        let mut entry = clicked(&start, &[13, 7, 6, 4]);
        assert!(entry.finished().is_some());
        entry.undo();
        assert_eq!((entry.steps().len(), entry.finished()), (3, None));
        entry.undo();
        assert!(entry == start);
    }
}
