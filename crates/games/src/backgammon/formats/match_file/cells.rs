//! Splits a line of a score sheet into its cells.
//!
//! There is no specification, and the columns' offsets differ between writers, so a cell starts at
//! a word that can only start one.

use tdlab_core::game::Side;

use crate::sides::first_if;

/// How far in a cell must stand to be the right player's, if it is alone in its row.
const RIGHT_COLUMN: usize = 13;
const ROW_NUMBER_WIDTH: usize = 4;
const TAB_WIDTH: usize = 8;

#[derive(Clone, PartialEq, Debug)]
pub enum Action {
    /// With its dice as they are written.
    Roll(String),
    Double,
    Take,
    /// A beaver or a raccoon.
    Redouble,
    Drop,
    Win,
    /// Galaxy's `Losses`, or a resignation.
    Lose,
    /// Backgammon Studio's `00:`, for a turn that never came.
    Nothing,
    /// Words that start a numbered row or follow a play, and are none of these.
    Unreadable,
}

pub struct Cell {
    pub line: usize,
    pub action: Action,
    /// What follows the first word: a play, the cube's new value or the points.
    pub rest: String,
    pub column: Side,
    /// Whether it is alone in its row, so that only its indentation shows its column.
    pub is_alone: bool,
}

impl Cell {
    /// The cube's new value, or the points.
    pub fn number(&self) -> Option<i32> {
        let mut runs = self.rest.split(|c: char| !c.is_ascii_digit());
        runs.find(|digits| !digits.is_empty())?.parse().ok()
    }

    fn has_play(&self) -> bool {
        matches!(self.action, Action::Roll(_)) && self.rest.contains('/')
    }

    /// Whether it is part of the play, and not of the result.
    pub fn is_move(&self) -> bool {
        !matches!(self.action, Action::Win | Action::Lose | Action::Nothing)
    }
}

/// What a word starts, and any play that follows without a space.
fn action_of(word: &str) -> Option<(Action, &str)> {
    if let Some((dice, play)) = word.split_once(':')
        && dice.len() == 2
        && dice.parse::<u8>().is_ok()
    {
        return match dice {
            "00" => Some((Action::Nothing, play)),
            _ => Some((Action::Roll(dice.into()), play)),
        };
    }
    let action = match word.to_ascii_lowercase().as_str() {
        "doubles" | "doubled" | "redoubles" => Action::Double,
        "takes" | "accepts" | "accepted" => Action::Take,
        "beavers" | "raccoons" => Action::Redouble,
        "drops" | "dropped" | "passes" | "passed" | "rejects" | "rejected" => Action::Drop,
        "wins" => Action::Win,
        "losses" | "loses" | "forfeits" | "forfeited" => Action::Lose,
        "resigns" | "resigned" | "resign" => Action::Lose,
        _ => return None,
    };
    Some((action, ""))
}

/// The word without the `12)` that starts it, if one does.
pub fn after_row_number(word: &str) -> Option<&str> {
    let (number, rest) = word.split_once(')')?;
    number.parse::<u32>().is_ok().then_some(rest)
}

/// A line may hold two rows: Galaxy puts the ending, with its row number, after the last play.
pub fn of_line(line: usize, text: &str) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    let mut first_of_row = 0;
    let mut indentation = 0;
    let mut is_numbered = false;
    for piece in text.split_inclusive(char::is_whitespace) {
        let mut word = piece.trim_end();
        if let Some(rest) = after_row_number(word) {
            first_of_row = cells.len();
            indentation = ROW_NUMBER_WIDTH;
            word = rest;
            is_numbered = true;
        }
        indentation += if piece.ends_with('\t') { TAB_WIDTH } else { 1 };
        let row = &mut cells[first_of_row..];
        let is_prose = word.starts_with(char::is_alphabetic) && !word.contains('/');
        let is_stray = match row.last() {
            None => is_numbered && !word.is_empty(),
            Some(cell) => cell.has_play() && is_prose,
        };
        let start = action_of(word).or(is_stray.then_some((Action::Unreadable, word)));
        match (start, row) {
            (Some((action, play)), row) => {
                let is_alone = row.is_empty();
                let column = first_if(is_alone && indentation <= RIGHT_COLUMN);
                if let [left] = row {
                    left.column = Side::First;
                    left.is_alone = false;
                }
                cells.push(Cell {
                    line,
                    action,
                    rest: play.into(),
                    column,
                    is_alone,
                });
            }
            (None, [.., last]) if !word.is_empty() => {
                let gap = if last.rest.is_empty() { "" } else { " " };
                last.rest.extend([gap, word]);
            }
            (None, _) => {}
        }
    }
    cells
}
