//! Splits PGN into its tags and the words of its main lines. Comments, variations and annotations
//! are read past.
//!
//! Whatever is not surely a move number or an annotation is a word, so that no move is skipped in
//! silence.

use crate::chess::notation::{is_dash, is_figurine, is_null_move};

pub enum Token<'a> {
    Tag(&'a str, String),
    /// A move or a result.
    Word(&'a str),
    /// A comment or a variation that is still open when its game ends.
    Unclosed(&'static str),
    /// The text of a comment up to another `{`. That is allowed, but more often the first was meant
    /// to have been closed.
    CommentInComment(&'a str),
}

/// Each token comes with its line number.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    line: usize,
    /// How many variations are open, and the line of the outermost.
    depth: usize,
    variation_line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            rest: text,
            line: 1,
            depth: 0,
            variation_line: 0,
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_until(&mut self, is_end: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(is_end).unwrap_or(self.rest.len()))
    }

    /// `[Name "value"]`, which must end within its line. Not every writer escapes a quote or a
    /// backslash.
    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        let name = self.take_until(|c| "\"]\n".contains(c)).trim();
        let mut value = String::new();
        if self.rest.starts_with('"') {
            self.take(1);
            loop {
                value += self.take_until(|c| "\"\\\n".contains(c));
                let ends_tag = |rest: &str| rest.trim_start_matches(' ').starts_with([']', '\n']);
                match self.rest.as_bytes() {
                    [b'\\', b'"' | b'\\', ..] => value += &self.take(2)[1..],
                    [b'"', ..] if ends_tag(&self.rest[1..]) => {
                        self.take(1);
                        break;
                    }
                    [b'"' | b'\\', ..] => value += self.take(1),
                    _ => break,
                }
            }
        }
        Token::Tag(name, value.trim().replace(char::is_control, ""))
    }

    /// Reads past a comment, and says if anything is wrong with it. A line of tags is the next
    /// game's.
    fn comment(&mut self) -> Option<Token<'a>> {
        self.take(1);
        let from_start = self.rest;
        loop {
            self.take_until(|c| c == '}' || c == '\n');
            if self.rest.starts_with('}') {
                let comment = &from_start[..from_start.len() - self.rest.len()];
                let (before_another, _) = comment.split_once('{').filter(|_| self.depth == 0)?;
                return Some(Token::CommentInComment(before_another));
            }
            if !self.rest.is_empty() {
                self.take(1);
            }
            let line = self.rest.lines().next().unwrap_or_default().trim();
            let name = line.strip_prefix('[').unwrap_or_default();
            let starts_like_tag = name.starts_with(char::is_uppercase);
            if self.rest.is_empty() || starts_like_tag && line.ends_with("\"]") {
                self.depth = 0;
                return Some(Token::Unclosed("comment"));
            }
        }
    }

    fn is_at_start_of_line(&self) -> bool {
        let before = self.text[..self.text.len() - self.rest.len()]
            .trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The length of a result with spaces in it, such as `1 - 0`, if one comes next.
    fn spaced_result(&self) -> Option<usize> {
        let after_score = |text: &'a str| {
            let scores = ["1/2", "½", "1", "0"];
            scores.iter().find_map(|score| text.strip_prefix(score))
        };
        let dash = after_score(self.rest)?.strip_prefix(' ')?;
        let second = dash.strip_prefix(is_dash)?.strip_prefix(' ')?;
        Some(self.rest.len() - after_score(second)?.len())
    }

    /// `None` for a move number or an annotation.
    fn word(&mut self) -> Option<&'a str> {
        if let Some(length) = self.spaced_result() {
            return Some(self.take(length));
        }
        let mut word = self.take_until(|c| is_gap(c) || "[{;$()".contains(c));
        // "e.p." comes apart at its dots.
        if self.rest.starts_with(".p") {
            word = word.trim_end_matches('e');
        }
        // Castling may be written with zeros, and four digits with no dot are a move in numeric
        // notation.
        let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = !word.starts_with('0') && word.len() - after_number.len() < 4;
        let has_dot = self.rest.starts_with(['.', '…']);
        if after_number.is_empty() && (is_numbered || has_dot && !["00", "000"].contains(&word)) {
            return None;
        }
        if is_numbered && after_number.starts_with(|c: char| c.is_alphabetic() || is_figurine(c)) {
            word = after_number;
        }
        let is_sign = !word.contains(|c: char| c.is_alphanumeric() || is_figurine(c) || c == '*');
        let is_remark = is_sign && !is_null_move(word) || ["p", "ep"].contains(&word);
        (!is_remark).then_some(word)
    }

    /// The next word of this game, if it has another.
    pub fn next_word(&self) -> Option<&'a str> {
        let mut tokens = self.clone().map(|(_, token)| token);
        match tokens.find(|token| !matches!(token, Token::CommentInComment(_)))? {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || ".,…]}\u{feff}\u{200b}".contains(c)
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.take_until(|c| !is_gap(c));
            let line = self.line;
            match self.rest.chars().next() {
                None | Some('[') if self.depth > 0 => {
                    self.depth = 0;
                    return Some((self.variation_line, Token::Unclosed("variation")));
                }
                None => return None,
                Some('[') => return Some((line, self.tag())),
                Some('{') => {
                    if let Some(fault) = self.comment() {
                        return Some((line, fault));
                    }
                }
                Some(';') => drop(self.take_until(|c| c == '\n')),
                Some('%') if self.is_at_start_of_line() => drop(self.take_until(|c| c == '\n')),
                Some('$') => {
                    self.take(1);
                    self.take_until(|c| !c.is_ascii_digit());
                }
                Some('(') => {
                    self.take(1);
                    if self.depth == 0 {
                        self.variation_line = line;
                    }
                    self.depth += 1;
                }
                Some(')') => {
                    self.take(1);
                    self.depth = self.depth.saturating_sub(1);
                }
                Some(_) => {
                    if let Some(word) = self.word().filter(|_| self.depth == 0) {
                        return Some((line, Token::Word(word)));
                    }
                }
            }
        }
    }
}
