//! Plays as people write them: `24/13`, `bar/22 6/5*(2)`, `6/5*/off`.

use std::cmp::Reverse;
use std::fmt;

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, read_listed};

use crate::backgammon::rules::{BAR, Backgammon, Dice, Move, OFF, Phase, Play, Position, mirror};

const PASS: &str = "pass";
const BEAVER: &str = "beaver";
const RACCOON: &str = "raccoon";

/// One checker's way through a play: its start, then the points where it hit or stopped.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Journey(Vec<u8>);

impl Journey {
    fn end(&self) -> u8 {
        self.0[self.0.len() - 1]
    }
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut steps: Vec<_> = self.steps().collect();
        if steps.is_empty() {
            return f.write_str(PASS);
        }
        steps.sort_by_key(|step| Reverse((step.from, step.to)));
        let hitting = steps.iter().filter(|step| step.hits);
        let mut hits: Vec<u8> = hitting.map(|step| step.to).collect();
        let mut journeys: Vec<Journey> = Vec::new();
        for step in steps {
            match journeys.iter_mut().find(|known| known.end() == step.from) {
                Some(journey) => {
                    journey.0.pop_if(|via| !hits.contains(via));
                    journey.0.push(step.to);
                }
                None => journeys.push(Journey(vec![step.from, step.to])),
            }
        }
        journeys.sort_by(|a, b| b.cmp(a));
        for (at, alike) in journeys.chunk_by(|a, b| a == b).enumerate() {
            let gap = if at > 0 { " " } else { "" };
            write!(f, "{gap}{}", point_name(alike[0].0[0]))?;
            for point in &alike[0].0[1..] {
                let star = if hits.contains(point) { "*" } else { "" };
                write!(f, "/{}{star}", point_name(*point))?;
                hits.retain(|hit| hit != point);
            }
            if alike.len() > 1 {
                write!(f, "({})", alike.len())?;
            }
        }
        Ok(())
    }
}

fn point_name(point: u8) -> String {
    match point {
        BAR => "bar".into(),
        OFF => "off".into(),
        _ => point.to_string(),
    }
}

/// A roll is its two digits; the opening roll also names who won it, as in `White 31`.
pub fn write_move(position: &Position, mv: Move) -> String {
    match mv {
        Move::Roll(starter, dice) if position.phase == Phase::Opening => {
            format!("{} {dice}", Backgammon::SIDES[starter.index()])
        }
        Move::Roll(_, dice) => dice.to_string(),
        Move::Play(play) => play.to_string(),
        Move::Beaver => BEAVER.into(),
        Move::Raccoon => RACCOON.into(),
        Move::Double => "double".into(),
        Move::Take => "take".into(),
        Move::Drop => "drop".into(),
    }
}

pub fn read_move(position: &Position, text: &str) -> Result<Move> {
    let is = |word: &str| text.trim().eq_ignore_ascii_case(word);
    let doublings_left = position.terms.doublings_left(position.cube);
    let is_opponents_cube = position.cube.owner == Some(position.on_roll.opponent());
    match position.phase {
        Phase::Opening => read_listed(&Backgammon, position, text)
            .or_else(|_| refuse!("`{text}` is not an opening roll, such as `White 31`")),
        Phase::ToRoll if is("double") && position.could_double() => Ok(Move::Double),
        Phase::ToRoll if is("double") => refuse!("the side on roll may not double here"),
        Phase::Doubled if is(BEAVER) && doublings_left >= 2 => Ok(Move::Beaver),
        Phase::ToRoll if is(RACCOON) && is_opponents_cube && doublings_left >= 1 => {
            Ok(Move::Raccoon)
        }
        Phase::ToRoll => Ok(Move::Roll(position.on_roll, text.parse()?)),
        Phase::ToPlay(dice) => read_play(position, dice, text),
        Phase::Doubled | Phase::Over(_) => read_listed(&Backgammon, position, text),
    }
}

/// Finds the legal play that leaves the mover's checkers where the text does, so that any order of
/// steps and any merging of dice reads. Among several, the hits must be those on the points that
/// the text names.
fn read_play(position: &Position, dice: Dice, text: &str) -> Result<Move> {
    let Some(journeys) = read_journeys(text) else {
        refuse!("`{text}` is not a play, such as `24/18 13/11` or `bar/22*`");
    };
    let mover = position.on_roll;
    let mut change = [0; BAR as usize + 1];
    for journey in &journeys {
        change[usize::from(journey.0[0])] -= 1;
        change[usize::from(journey.end())] += 1;
    }
    let gain = |after: &Position, side, point| {
        i32::from(after.checkers(side, point)) - i32::from(position.checkers(side, point))
    };
    let is_named = |point| journeys.iter().any(|way| way.0[1..].contains(&point));
    let wrong_hits = |&play: &Move| {
        let after = Backgammon.after(position, play);
        let blots = (1..BAR).filter(|&point| position.opposing()[mirror(point)] == 1);
        let is_hit = |point| gain(&after, mover.opponent(), mirror(point)) < 0;
        let wrong = blots.filter(|&point| is_named(point) != is_hit(point));
        wrong.count()
    };

    let mut plays = Vec::new();
    Backgammon.moves(position, &mut plays);
    plays.retain(|&play| {
        let after = Backgammon.after(position, play);
        (OFF..=BAR).all(|point| gain(&after, mover, point) == change[usize::from(point)])
    });
    let Some(play) = plays.into_iter().min_by_key(wrong_hits) else {
        let id = position.id();
        refuse!("`{text}` is not a legal play of {dice} in {id}");
    };
    Ok(play)
}

fn read_journeys(text: &str) -> Option<Vec<Journey>> {
    let text = text.to_lowercase();
    let mut journeys = Vec::new();
    let words = text.split([' ', '\t', ',']);
    for word in words.filter(|word| !word.is_empty() && *word != PASS) {
        let (path, repeats) = match word.trim_end_matches('*').strip_suffix(')') {
            Some(rest) => rest.split_once('(')?,
            None => (word, "1"),
        };
        let points: Vec<u8> = path.split('/').map(read_point).collect::<Option<_>>()?;
        let repeats = repeats.parse().ok()?;
        if !(1..=4).contains(&repeats) || points.len() < 2 || !points.is_sorted_by(|a, b| a > b) {
            return None;
        }
        journeys.extend(std::iter::repeat_n(Journey(points), repeats));
    }
    Some(journeys)
}

fn read_point(text: &str) -> Option<u8> {
    match text.trim_end_matches('*') {
        "bar" => Some(BAR),
        "off" => Some(OFF),
        number => number.parse().ok().filter(|&point| point <= BAR),
    }
}
