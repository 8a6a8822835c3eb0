//! Portable Game Notation. Comments, variations and annotations are read past.

use super::{Chess, Position};
use crate::game::{Details, Game, Playable, Transcript};

const RESULTS: [(&str, Option<i8>); 4] =
    [("1-0", Some(1)), ("0-1", Some(-1)), ("1/2-1/2", Some(0)), ("*", None)];
const UNKNOWN_DATE: &str = "????.??.??";
const LINE_WIDTH: usize = 79;

enum Token<'a> {
    Tag(&'a str, String),
    Word(&'a str),
}

/// The tags and words of the main lines, each with its line number.
struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_until(&mut self, is_end: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(is_end).unwrap_or(self.rest.len()))
    }

    /// `[Name "value"]`, which must end within its line. A backslash makes the next character plain.
    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        let name = self.take_until(|c| "\"]\n".contains(c)).trim();
        let (mut value, mut is_quoted, mut is_escaped) = (String::new(), false, false);
        self.take_until(|c| {
            match (std::mem::take(&mut is_escaped), c) {
                (false, '\\') => is_escaped = true,
                (false, '"') => is_quoted = !is_quoted,
                _ if is_quoted && !c.is_control() => value.push(c),
                _ => {}
            }
            c == '\n' || c == ']' && !is_quoted
        });
        Token::Tag(name, value.trim().into())
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let is_gap = |c: char| c.is_whitespace() || ".…]}\u{feff}".contains(c);
        let mut depth = 0usize;
        loop {
            self.take_until(|c| !is_gap(c));
            match self.rest.chars().next()? {
                '[' => return Some((self.line, self.tag())),
                '{' => drop(self.take_until(|c| c == '}')),
                ';' | '%' => drop(self.take_until(|c| c == '\n')),
                '(' | ')' => depth = if self.take(1) == "(" { depth + 1 } else { depth.saturating_sub(1) },
                _ => {
                    let word = self.take_until(|c| is_gap(c) || "[{;%()".contains(c));
                    let is_move_or_result = word.contains(|c: char| c.is_alphabetic() || "-*".contains(c));
                    // "e.p." comes apart at its dots.
                    let is_remark =
                        word.chars().all(|c| "+-=/".contains(c)) || ["e", "p", "N"].contains(&word);
                    if depth == 0 && is_move_or_result && !is_remark {
                        return Some((self.line, Token::Word(word)));
                    }
                }
            }
        }
    }
}

/// A game that is being read.
struct Reading {
    game: Transcript<Chess>,
    position: Position,
    has_moves: bool,
    line: usize,
}

impl Reading {
    fn new() -> Self {
        Self {
            game: Transcript::new(Default::default(), Vec::new()),
            position: Chess.start(),
            has_moves: false,
            line: 0,
        }
    }

    fn tag(&mut self, name: &str, value: String) {
        let Details { players: [white, black], event, place, date } = &mut self.game.details;
        let field = match name {
            "White" => white,
            "Black" => black,
            "Event" => event,
            "Site" => place,
            "Date" => date,
            "FEN" if value.parse::<Position>().ok() != Some(Chess.start()) => {
                self.game.problem =
                    Some(format!("line {}: only games from the usual start can be read", self.line));
                return;
            }
            _ => return,
        };
        *field = if value == "?" || value == UNKNOWN_DATE { String::new() } else { value };
    }

    fn play(&mut self, word: &str) {
        self.has_moves = true;
        if self.game.problem.is_some() {
            return;
        }
        match Chess.read_move(&self.position, word.split('$').next().unwrap_or_default()) {
            Ok(mv) => {
                Chess.apply(&mut self.position, mv);
                self.game.moves.push(mv);
            }
            Err(cause) => {
                let draw = self.position.draw().map(|rule| format!(", a draw by {rule}")).unwrap_or_default();
                self.game.problem = Some(format!(
                    "line {}, move {}: {cause}{draw}",
                    self.line,
                    self.game.moves.len() / 2 + 1
                ));
            }
        }
    }

    /// The game so far, given the result that ends it in the file. The next begins.
    fn finish(&mut self, stated: Option<Option<i8>>) -> Transcript<Chess> {
        let Self { mut game, position, line, .. } = std::mem::replace(self, Self::new());
        match stated {
            _ if position.result.is_some() || game.problem.is_some() => {}
            Some(result) => game.agreed_result = result,
            None => game.problem = Some(format!("it is cut off after line {line}")),
        }
        game
    }
}

pub fn read(text: &str) -> Vec<Transcript<Chess>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('½', "1/2");
    let (mut games, mut reading) = (Vec::new(), Reading::new());
    for (line, token) in (Tokens { rest: &text, line: 1 }) {
        if matches!(token, Token::Tag(..)) && reading.has_moves {
            games.push(reading.finish(None));
        }
        reading.line = line;
        match token {
            Token::Tag(name, value) => reading.tag(name, value),
            Token::Word(word) => match RESULTS.iter().find(|(text, _)| *text == word) {
                Some(&(_, result)) => games.push(reading.finish(Some(result))),
                None => reading.play(word),
            },
        }
    }
    games.extend((reading.line > 0).then(|| reading.finish(None)));
    games
}

pub fn write(game: &Transcript<Chess>) -> String {
    let Details { players: [white, black], event, place, date } = &game.details;
    let points = game.result(&Chess);
    let result = RESULTS.iter().find(|(_, result)| *result == points).map_or("*", |(text, _)| text);
    let date = if date.is_empty() { UNKNOWN_DATE.into() } else { date.replace('-', ".") };
    let tags = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
    let tag = |(name, value): (&str, &str)| {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        format!("[{name} \"{}\"]\n", if value.is_empty() { "?" } else { &value })
    };
    let head: String =
        tags.into_iter().zip([event, place, &date, "", white, black, result]).map(tag).collect();

    let numbered =
        |(ply, text): (usize, String)| if ply % 2 == 0 { format!("{}. {text}", ply / 2 + 1) } else { text };
    let mut lines: Vec<String> = Vec::new();
    for word in game.written_moves(&Chess).into_iter().enumerate().map(numbered).chain([result.into()]) {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    format!("{head}\n{}\n\n", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::{Table, load_player};

    const ANNOTATED: &str = "% made by hand\r\n[Event \"The \\\"Big\\\" [one]\"] [Site \"?\"]\r\n[White \"Zoë\"]\r\n\r\n\
        {A comment (with 1-0 and [%clk 0:01]) } 1.e4 e6 2. e5!? $1 d5 (2... f5 {)} 3. exf6 (3. d4) 0-1) 3. exd6 e.p. +- ; 4. Qh5\r\n\
        3... Nf6 4. dxc7 Be7 5. cxb8=Q$2 0-0 6. Ng1f3 ½-½\r\n";

    #[test]
    fn comments_variations_and_annotations_are_read_past() {
        let games = read(ANNOTATED);
        assert_eq!((games.len(), &games[0].problem, games[0].agreed_result), (1, &None, Some(0)));
        assert_eq!(games[0].written_moves(&Chess).join(" "), "e4 e6 e5 d5 exd6 Nf6 dxc7 Be7 cxb8=Q O-O Nf3");
        let Details { players, event, place, .. } = &games[0].details;
        assert_eq!([&players[0], event, place], ["Zoë", "The \"Big\" [one]", ""]);
    }

    #[test]
    fn a_bad_game_is_reported_with_its_place_and_spoils_no_other() {
        let games = read(
            "1. e4 e5\n2. Ke3 Nf6 1-0\n[FEN \"8/8/8/8/8/k7/8/K6R w - - 0 1\"]\n1. Rh3 *\n1. d4\n[White \"a\"]\n1. c4 *",
        );
        let problems: Vec<_> = games.iter().map(|game| game.problem.as_deref().unwrap_or_default()).collect();
        let starts =
            ["line 2, move 2: `Ke3` is not", "line 3: only games from", "it is cut off after line 5"];
        assert!(
            problems.iter().zip(starts).all(|(problem, start)| problem.starts_with(start)),
            "{problems:?}"
        );
        assert_eq!(
            (games.iter().map(|game| game.moves.len()).collect::<Vec<_>>(), problems[3]),
            (vec![2, 0, 1, 1], "")
        );
    }

    #[test]
    fn written_games_read_back() {
        let random = load_player(&Chess, "random").unwrap();
        let mut table = Table::new(&Chess, [&*random; 2]);
        let game =
            |number| Transcript::new(["a \\ \"b\"]".into(), String::new()], table.record(1, number).unwrap());
        let games: Vec<_> = (0..30).map(game).chain(read(ANNOTATED)).collect();
        let again = read(&Chess.export(&games).unwrap());
        assert_eq!(again.len(), games.len());
        for (ours, read) in games.iter().zip(again) {
            assert_eq!(
                (&read.details, &read.moves, read.result(&Chess)),
                (&ours.details, &ours.moves, ours.result(&Chess))
            );
        }
    }
}
