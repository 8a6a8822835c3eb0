//! Turns a score sheet's cells into moves.

use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, Side, Transcript, UNREAD_TAG};
use tdlab_core::{Error, Result};

use super::cells::{Action, Cell};
use super::sheet::Sheet;
use super::tag;
use crate::backgammon::{Backgammon, Dice, Move, Position, Terms};

/// The game as far as it is legal, with no ending but any that the moves make.
pub fn replay(sheet: &Sheet, terms: Terms) -> Transcript<Backgammon> {
    let start = Position::start().under(terms);
    let mut replay = Replay {
        position: start,
        moves: Vec::new(),
        has_beaver: false,
    };
    let problem = obstacle(sheet).or_else(|| replay.play_all(sheet).err());
    let mut game = Transcript::new(
        sheet
            .names
            .clone()
            .unwrap_or(Backgammon::SIDES.map(String::from)),
        replay.moves,
    );
    game.start = Some(start);
    game.problem = problem.or(tag(&sheet.tags, UNREAD_TAG).map(String::from));
    game
}

fn obstacle(sheet: &Sheet) -> Option<String> {
    let is_standard =
        |name: &&str| ["", "backgammon", "standard"].contains(&name.to_lowercase().as_str());
    match tag(&sheet.tags, "Variation").filter(|name| !is_standard(name)) {
        Some(variant) => Some(format!(
            "it is a game of {variant}, a variant that tdlab does not play"
        )),
        None => sheet.obstacle.clone(),
    }
}

struct Replay {
    position: Position,
    moves: Vec<Move>,
    /// After a beaver, writers no longer keep each player to a column.
    has_beaver: bool,
}

impl Replay {
    fn play_all(&mut self, sheet: &Sheet) -> Result<(), String> {
        let up_to_result = sheet
            .cells
            .iter()
            .take_while(|cell| cell.action != Action::Win);
        let cells: Vec<&Cell> = up_to_result.filter(|cell| cell.is_move()).collect();
        let mut turn = 0;
        for (at, cell) in cells.iter().enumerate() {
            let is_last = at + 1 == cells.len();
            let played = match &cell.action {
                Action::Roll(dice) => {
                    turn += 1;
                    // The right player began if the first roll is alone: the left player's would
                    // have been answered.
                    let starter = if cell.is_alone && !is_last {
                        Side::Second
                    } else {
                        cell.column
                    };
                    // A player who resigns after rolling leaves no play, or a hidden one.
                    let may_be_unplayed = is_last
                        && sheet.result_cell().is_some()
                        && cell.rest.chars().all(|c| c == '?');
                    self.play_turn(cell, dice, starter)
                        .or_else(|cause| match may_be_unplayed {
                            true => Ok(()),
                            false => Err(cause),
                        })
                }
                Action::Unreadable => Err(Error::Input(format!(
                    "`{}` is not a roll or a cube action",
                    cell.rest
                ))),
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
        let event = match self.moves.is_empty() {
            true => format!("{} {dice}", Backgammon::SIDES[starter.index()]),
            false => dice.to_string(),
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
        let follows_beaver = !is_doubled && self.moves.last() == Some(&Move::Double);
        let word = match cell.action {
            // Some writers have the doubler accept a beaver.
            Action::Take if follows_beaver => return Ok(()),
            Action::Take if is_doubled => "take",
            Action::Drop if is_doubled => "drop",
            Action::Double | Action::Redouble if is_doubled => "beaver",
            Action::Redouble if follows_beaver => "raccoon",
            Action::Double if self.position.may_double() => {
                self.check_column(cell, self.position.on_roll)?;
                "double"
            }
            Action::Double => refuse!("the side on roll may not double here"),
            _ => refuse!("there is no double to answer"),
        };
        let mv = Backgammon.read_move(&self.position, word)?;
        self.has_beaver |= word == "beaver";
        let raised = self.position.raised_cube();
        if let Some(stated) = cell
            .number()
            .filter(|&stated| mv == Move::Double && stated != raised)
        {
            refuse!("the file turns the cube to {stated}, but it would go to {raised}");
        }
        self.push(mv);
        Ok(())
    }

    fn check_column(&self, cell: &Cell, side: Side) -> Result<()> {
        if cell.column != side && !cell.is_alone && !self.has_beaver {
            refuse!(
                "it is {}'s turn, but this is the other player's column",
                Backgammon::SIDES[side.index()]
            );
        }
        Ok(())
    }
}
