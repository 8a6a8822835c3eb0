//! Builds games from PGN's tags and words.

use std::collections::HashSet;

use cozy_chess::Color;
use tdlab_core::game::{Game, Outcome, Playable, Transcript, UNREAD_TAG};

use super::result::Stated;
use super::tags::{UNKNOWN_DATE, known_tag};
use super::tokens::{Token, Tokens};
use super::{fen, result};
use crate::chess::{Chess, Position};

/// What the tag `Variant` may say of a game by the usual rules.
const STANDARD_VARIANTS: [&str; 5] = ["", "standard", "chess", "normal", "from position"];
/// What the tag `Termination` says of a game that was not lost over the board.
const FORFEIT_WORDS: [&str; 4] = ["forfeit", "time", "abandon", "infraction"];

/// Marks a new move in an opening. It is also the letter of a knight.
const NOVELTY: &str = "N";

// These bound the memory that a file can take. No 16 MiB of real games comes near them.
const MOST_GAMES: usize = 100_000;
const MOST_TAGS: usize = 2_000_000;

pub fn read(text: &str) -> Vec<Transcript<Chess>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut games: Vec<Transcript<Chess>> = Vec::new();
    let mut reading = Reading::new();
    let mut tokens = Tokens::new(&text);
    let mut tags = 0;
    while let Some((line, token)) = tokens.next() {
        match token {
            Token::Tag(name, value) => {
                let name = known_tag(name).unwrap_or(name);
                if reading.is_followed_by(name, line) {
                    games.push(reading.finish(None));
                }
                reading.line = line;
                reading.tag(name, value);
                tags += 1;
            }
            Token::Word(word) => match (result::read(word), games.last_mut()) {
                // A result with nothing before it is no game.
                (Some(again), Some(last)) if reading.line == 0 => {
                    let is_checked = again.points.is_some() && last.problem.is_none();
                    if is_checked && again.points != last.result(&Chess) {
                        let problem = format!("it is followed by another result, {word}");
                        last.report(format!("line {line}: {problem}"));
                    }
                }
                _ => {
                    reading.line = line;
                    if let Some(result) = reading.word(word, &tokens) {
                        games.push(reading.finish(Some(result)));
                    }
                }
            },
            Token::Unclosed(what) => {
                let problem = format!("a {what} is left open, and hides the rest of the game");
                reading.stop(format!("line {line}: {problem}"));
                games.push(reading.finish(None));
            }
            Token::CommentInComment(text) => reading.check_comment(line, text),
        }
        if games.len() + usize::from(reading.line > 0) > MOST_GAMES || tags > MOST_TAGS {
            let limits = format!("{MOST_GAMES} games or {MOST_TAGS} tags");
            let problem = format!("line {line}: the file is over the limit of {limits}");
            return vec![Transcript::unreadable(problem)];
        }
    }
    games.extend((reading.line > 0).then(|| reading.finish(None)));
    games
}

/// A game that is being read.
struct Reading<'a> {
    game: Transcript<Chess>,
    position: Position,
    tag_names: HashSet<&'a str>,
    result_tag: Option<i8>,
    /// What [`UNREAD_TAG`] says.
    unread: Option<String>,
    is_double_forfeit: bool,
    has_moves: bool,
    has_unclaimed_draw: bool,
    /// Of its latest tag or word, or 0 before any.
    line: usize,
}

impl<'a> Reading<'a> {
    fn new() -> Self {
        Self {
            game: Transcript::new(Default::default(), Vec::new()),
            position: Chess.start().with_draws_needing_claims(),
            tag_names: HashSet::new(),
            result_tag: None,
            unread: None,
            is_double_forfeit: false,
            has_moves: false,
            has_unclaimed_draw: false,
            line: 0,
        }
    }

    /// Whether this tag belongs to the next game.
    fn is_followed_by(&self, tag: &str, line: usize) -> bool {
        let follows_gap = line > self.line + 1;
        self.has_moves
            || self.tag_names.contains(tag) && (follows_gap || ["Event", "White"].contains(&tag))
    }

    /// No more of its moves are read.
    fn stop(&mut self, problem: String) {
        self.game.problem.get_or_insert(problem);
    }

    fn tag(&mut self, name: &'a str, mut value: String) {
        self.tag_names.insert(name);
        if value == "?" || value == UNKNOWN_DATE {
            value.clear();
        }
        if name == "Variant" && !STANDARD_VARIANTS.contains(&value.to_lowercase().as_str()) {
            let problem = format!("it is a game of {value}, a variant that tdlab does not play");
            self.game.problem = Some(problem);
        }
        let details = &mut self.game.details;
        match name {
            "White" => details.players[0] = value,
            "Black" => details.players[1] = value,
            "Event" => details.event = value,
            "Site" => details.place = value,
            "Date" => details.date = value,
            "Result" => {
                self.result_tag = result::read(&value).and_then(|stated| stated.points);
                self.is_double_forfeit = result::may_be_double_forfeit(&value);
            }
            UNREAD_TAG => self.unread = Some(value),
            "FEN" | "Round" if value.is_empty() => {}
            "FEN" => match fen::read(&value) {
                Ok(start) => {
                    self.position = start.clone().with_draws_needing_claims();
                    self.game.start = Some(start);
                }
                Err(cause) => self.stop(format!("line {}: {cause}", self.line)),
            },
            "SetUp" => {}
            _ => self.game.tags.push((name.into(), value)),
        }
    }

    fn is_legal(&self, word: &str) -> bool {
        Chess.read_move(&self.position, word).is_ok()
    }

    /// Plays any move in a word, and gives any result that ends the game there. `ahead` is the rest
    /// of the file.
    fn word(&mut self, word: &str, ahead: &Tokens) -> Option<Stated> {
        let is_last = || ahead.next_word().is_none();
        let is_knights_square = |next| self.is_legal(&format!("N{next}"));
        if word == NOVELTY && !ahead.next_word().is_some_and(is_knights_square) {
            return None;
        }
        if result::may_be_double_forfeit(word)
            && is_last()
            && (self.is_double_forfeit || self.result_tag.is_none() && !self.is_legal(word))
        {
            self.is_double_forfeit = true;
            return Some(Stated { points: None });
        }
        let (written_move, result) = result::split(word);
        if !written_move.is_empty() {
            self.play(written_move);
        }
        // Within a game, a star on a move only points to a footnote or a diagram.
        result.filter(|result| result.points.is_some() || written_move.is_empty() || is_last())
    }

    /// A comment with a second `{` has been left open over some moves if the next move stands
    /// before that.
    fn check_comment(&mut self, line: usize, text: &str) {
        let is_move = |(_, token)| matches!(token, Token::Word(word) if self.is_legal(word));
        if Tokens::new(text).any(is_move) {
            let problem = "a comment holds moves and then another `{`, so it was left open";
            self.stop(format!("line {line}: {problem}"));
        }
    }

    fn play(&mut self, word: &str) {
        self.has_moves = true;
        if self.game.problem.is_some() {
            return;
        }
        match Chess.read_move(&self.position, word) {
            Ok(mv) => {
                self.has_unclaimed_draw |= self.position.may_claim_draw();
                Chess.apply(&mut self.position, mv);
                self.game.moves.push(mv);
            }
            Err(cause) => {
                let (line, number) = (self.line, self.position.board.fullmove_number());
                let is_black = self.position.board.side_to_move() == Color::Black;
                let dots = if is_black { "…" } else { "" };
                let rule = self.position.draw();
                let draw = rule.map_or(String::new(), |rule| format!(", a draw by {rule}"));
                self.stop(format!("line {line}, move {number}{dots}: {cause}{draw}"));
            }
        }
    }

    /// The game so far, given any result that ends it in the file. The next begins.
    fn finish(&mut self, marker: Option<Stated>) -> Transcript<Chess> {
        std::mem::replace(self, Self::new()).into_game(marker)
    }

    fn into_game(self, marker: Option<Stated>) -> Transcript<Chess> {
        let (mut game, result_tag, line) = (self.game, self.result_tag, self.line);
        let stated = marker.and_then(|marker| marker.points).or(result_tag);
        game.problem = game.problem.or(self.unread);
        let is_whole = game.problem.is_none();
        let ends_by_claim = is_whole && stated == Some(0);
        let may_claim = self.position.may_claim_draw() && self.position.result.is_none();
        if self.has_unclaimed_draw || may_claim && !ends_by_claim {
            game.start = Some(game.start(&Chess).with_draws_needing_claims());
        }

        match (game.result(&Chess), stated) {
            (Some(played), Some(stated)) if played != stated => game.report(format!(
                "the file's result is {}, but its moves end in {}",
                result::write(Some(stated)),
                result::write(Some(played))
            )),
            (None, Some(points)) => game.end_early(early_outcome(&game, points), points.into()),
            (None, None) if self.is_double_forfeit => {
                game.tags.push(("Forfeit".into(), "both sides".into()));
            }
            (None, None) if marker.is_none() && is_whole => {
                game.report(format!("it is cut off after line {line}"))
            }
            _ => {}
        }
        if let Some(marker) =
            marker.filter(|&marker| result_tag.is_some() && marker.points != result_tag)
        {
            let [tag, marker] = [result_tag, marker.points].map(result::write);
            let problem = format!("it ends with {marker}, but its Result tag is {tag}");
            game.report(format!("line {line}: {problem}"));
        }
        game
    }
}

fn early_outcome(game: &Transcript<Chess>, points: i8) -> Outcome {
    let says_forfeit = game.tags.iter().any(|(name, value)| {
        let value = value.to_lowercase();
        name == "Termination" && FORFEIT_WORDS.iter().any(|word| value.contains(word))
    });
    match points {
        _ if game.problem.is_some() => Outcome::Unknown,
        0 => Outcome::Agreed,
        _ if says_forfeit || game.moves.is_empty() && game.start.is_none() => Outcome::Forfeited,
        _ => Outcome::Resigned,
    }
}
