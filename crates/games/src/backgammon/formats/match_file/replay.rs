//! Turns a score sheet's cells into moves.

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, Side, UNREAD_TAG};

use super::cells::{Action, Cell};
use super::sheet::Sheet;
use super::tags::{Record, tag};
use crate::backgammon::rules::{Backgammon, Dice, Move, Position, Terms};

/// The game as far as it is legal, with no ending but any that the moves make.
pub fn replay(sheet: &Sheet, terms: Terms) -> Record {
    let start = Position::start().under(terms);
    let mut replay = Replay {
        position: start,
        moves: Vec::new(),
        has_beaver: false,
    };
    let problem = obstacle(sheet).or_else(|| replay.play_all(sheet).err());
    let sides = Backgammon::SIDES.map(String::from);
    let mut game = Record::new(sheet.names.clone().unwrap_or(sides), replay.moves);
    game.start = Some(start);
    game.problem = problem.or(tag(&sheet.tags, UNREAD_TAG).map(String::from));
    game
}

fn obstacle(sheet: &Sheet) -> Option<String> {
    let variant = tag(&sheet.tags, "Variation").unwrap_or_default();
    if ["", "backgammon", "standard"].contains(&variant.to_lowercase().as_str()) {
        return sheet.obstacle.clone();
    }
    Some(format!(
        "it is a game of {variant}, a variant that tdlab does not play"
    ))
}

struct Replay {
    position: Position,
    moves: Vec<Move>,
    /// After a beaver, writers no longer keep each player to a column.
    has_beaver: bool,
}

impl Replay {
    fn play_all(&mut self, sheet: &Sheet) -> Result<(), String> {
        let cells = sheet.cells.iter();
        let up_to_result = cells.take_while(|cell| cell.action != Action::Win);
        let cells: Vec<&Cell> = up_to_result.filter(|cell| cell.is_move()).collect();
        let mut turn = 0;
        for (at, cell) in cells.iter().enumerate() {
            let is_last = at + 1 == cells.len();
            let played = match &cell.action {
                Action::Roll(dice) => {
                    turn += 1;
                    // The right player began if the first roll is alone: the left player's would
                    // have been answered.
                    let is_right = cell.is_alone && !is_last;
                    let starter = if is_right { Side::Second } else { cell.column };
                    // A player who resigns after rolling leaves no play, or a hidden one.
                    let is_hidden = cell.rest.chars().all(|c| c == '?');
                    let may_be_unplayed = is_last && sheet.result_cell().is_some() && is_hidden;
                    let played = self.play_turn(cell, dice, starter);
                    if may_be_unplayed { Ok(()) } else { played }
                }
                _ => self.turn_cube(cell),
            };
            played.map_err(|cause| format!("line {}, turn {turn}: {cause}", cell.line))?;
        }
        Ok(())
    }

    fn push(&mut self, mv: Move) {
        Backgammon.apply(&mut self.position, mv);
        self.moves.push(mv);
    }

    fn play_turn(&mut self, cell: &Cell, dice: &str, starter: Side) -> Result<()> {
        if self.position.is_doubled() {
            self.push(Move::Take);
        }
        let dice: Dice = dice.parse()?;
        let event = if self.moves.is_empty() {
            format!("{} {dice}", Backgammon::SIDES[starter.index()])
        } else {
            dice.to_string()
        };
        let roll = Backgammon.read_move(&self.position, &event)?;
        let rolled = Backgammon.after(&self.position, roll);
        self.check_column(cell, rolled.on_roll)?;
        let is_blocked =
            ["", "cannot move", "can't move"].contains(&cell.rest.to_lowercase().as_str());
        let play = Backgammon.read_move(&rolled, if is_blocked { "pass" } else { &cell.rest })?;
        self.push(roll);
        self.push(play);
        Ok(())
    }

    fn turn_cube(&mut self, cell: &Cell) -> Result<()> {
        let is_doubled = self.position.is_doubled();
        let follows_beaver = matches!(self.moves.last(), Some(Move::Beaver | Move::Raccoon));
        let word = match cell.action {
            // Some writers have the doubler accept a beaver.
            Action::Take if follows_beaver => return Ok(()),
            Action::Take if is_doubled => "take",
            Action::Drop if is_doubled => "drop",
            Action::Double | Action::Redouble if is_doubled => "beaver",
            Action::Redouble if follows_beaver => "raccoon",
            Action::Double if self.position.could_double() => {
                self.check_column(cell, self.position.on_roll)?;
                "double"
            }
            Action::Double => refuse!("the side on roll may not double here"),
            Action::Unreadable => refuse!("`{}` is not a roll or a cube action", cell.rest),
            _ => refuse!("there is no double to answer"),
        };
        let mv = Backgammon.read_move(&self.position, word)?;
        self.has_beaver |= mv == Move::Beaver;
        let raised = self.position.raised_cube();
        let stated = cell.number().unwrap_or(raised);
        if matches!(mv, Move::Double | Move::Beaver | Move::Raccoon) && stated != raised {
            refuse!("the file turns the cube to {stated}, but it would go to {raised}");
        }
        self.push(mv);
        Ok(())
    }

    fn check_column(&self, cell: &Cell, side: Side) -> Result<()> {
        if cell.column != side && !cell.is_alone && !self.has_beaver {
            let name = Backgammon::SIDES[side.index()];
            refuse!("it is {name}'s turn, but this is the other player's column");
        }
        Ok(())
    }
}
