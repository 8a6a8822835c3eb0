//! Splits PGN into its tags and the words of its main lines. Comments, variations and annotations are read past.

use crate::game::chess::notation::NULL_MOVES;

pub enum Token<'a> {
    Tag(&'a str, String),
    /// A move or a result.
    Word(&'a str),
    /// A comment or a variation that is still open when its game ends.
    Unclosed(&'static str),
    /// This is allowed, but more often the first comment was meant to have been closed.
    CommentInComment,
}

/// Each token comes with its line number.
pub struct Tokens<'a> {
    rest: &'a str,
    line: usize,
    /// How many variations are open, and the line of the outermost.
    depth: usize,
    variation_line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, depth: 0, variation_line: 0 }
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

    /// `[Name "value"]`, which must end within its line. Not every writer escapes a quote or a backslash.
    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        let name = self.take_until(|c| "\"]\n".contains(c)).trim();
        let mut value = String::new();
        if self.rest.starts_with('"') {
            self.take(1);
            loop {
                value += self.take_until(|c| "\"\\\n".contains(c));
                match self.rest.as_bytes() {
                    [b'\\', b'"' | b'\\', ..] => value += &self.take(2)[1..],
                    [b'"', ..] if self.rest[1..].trim_start_matches(' ').starts_with([']', '\n']) => {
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

    /// Reads past a comment, and says if anything is wrong with it. A line of tags is the next game's.
    fn comment(&mut self) -> Option<Token<'a>> {
        let mut holds_another = false;
        self.take(1);
        loop {
            holds_another |= self.take_until(|c| c == '}' || c == '\n').contains('{');
            if self.rest.starts_with('}') {
                return holds_another.then_some(Token::CommentInComment);
            }
            if !self.rest.is_empty() {
                self.take(1);
            }
            let line = self.rest.lines().next().unwrap_or_default().trim();
            let starts_like_tag =
                line.strip_prefix('[').is_some_and(|name| name.starts_with(char::is_uppercase));
            if self.rest.is_empty() || starts_like_tag && line.ends_with("\"]") {
                self.depth = 0;
                return Some(Token::Unclosed("comment"));
            }
        }
    }

    fn word(&mut self) -> Option<&'a str> {
        let mut word = self.take_until(|c| is_gap(c) || "[{;%()".contains(c));
        // "e.p." comes apart at its dots.
        if self.rest.starts_with(".p") {
            word = word.trim_end_matches('e');
        }
        let is_move_or_result = word.contains(|c: char| c.is_ascii_alphabetic() || "-–*".contains(c));
        let is_remark =
            !word.contains(|c: char| c.is_alphanumeric() || c == '*') || ["p", "ep", "N"].contains(&word);
        (is_move_or_result && !is_remark || NULL_MOVES.contains(&word)).then_some(word)
    }
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || ".…]}\u{feff}".contains(c)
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
                Some(';' | '%') => drop(self.take_until(|c| c == '\n')),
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
