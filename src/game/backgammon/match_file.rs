//! Match files (.mat, .txt), as GNU Backgammon, eXtreme Gammon, Galaxy, Backgammon Studio and OpenGammon write them.
//!
//! There is no specification, and the columns' offsets differ between writers, so rows are split where a cell's
//! first word stands. The left player is White. A beaver is read as a take, and cube actions
//! that the rules do not allow are read past.

use super::{Backgammon, Move, Play, Position};
use crate::game::cube::staked;
use crate::game::{Game, Playable, Side, Transcript, Turn};

/// Words that start a cell which is not a roll, with their cube action and whether they end the game.
const ACTIONS: [(&str, Option<Move>, bool); 11] = [
    ("doubles", Some(Move::Double), false),
    ("takes", Some(Move::Take), false),
    ("accepts", Some(Move::Take), false),
    ("beavers", Some(Move::Take), false),
    ("raccoons", None, false),
    ("drops", Some(Move::Drop), true),
    ("passes", Some(Move::Drop), true),
    ("rejects", Some(Move::Drop), true),
    ("resigns", None, true),
    ("wins", None, true),
    ("losses", None, true),
];
const COLUMN_WIDTH: usize = 34;

struct Roll {
    line: usize,
    /// How many rolls its row has.
    in_row: usize,
    /// Whether a wide gap comes before it in its row.
    is_indented: bool,
    dice: String,
    play: String,
    /// What follows the play.
    cube_actions: Vec<Move>,
}

#[derive(Default)]
struct Sheet {
    names: Option<[String; 2]>,
    rolls: Vec<Roll>,
    has_ended: bool,
}

pub fn read(text: &str) -> Vec<Transcript<Backgammon>> {
    let mut sheets: Vec<Sheet> = Vec::new();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (line, row) in (1..).zip(text.lines()).filter(|(_, row)| !row.trim_start().starts_with([';', '#'])) {
        let words: Vec<&str> = row.split_whitespace().collect();
        match (&words[..], sheets.last_mut()) {
            ([game, number], _) if game.eq_ignore_ascii_case("game") && number.parse::<u32>().is_ok() => {
                sheets.push(Sheet::default())
            }
            ([first, ..], Some(sheet)) => match read_names(row)
                .filter(|_| sheet.names.is_none() && sheet.rolls.is_empty() && !is_row_number(first))
            {
                Some(names) => sheet.names = Some(names),
                None => sheet.add_row(line, row),
            },
            _ => {}
        }
    }
    sheets.into_iter().map(Sheet::replay).collect()
}

fn is_row_number(word: &str) -> bool {
    word.strip_suffix(')').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// `name : score   name : score`, where a name may hold spaces.
fn read_names(row: &str) -> Option<[String; 2]> {
    let (rest, _score) = row.rsplit_once(':')?;
    rest.match_indices(':').find_map(|(at, _)| {
        let (score, right) = rest[at + 1..].trim_start().split_once(char::is_whitespace)?;
        score
            .parse::<u32>()
            .ok()
            .map(|_| [&rest[..at], right].map(|name| name.trim().replace(char::is_control, "")))
    })
}

impl Sheet {
    fn add_row(&mut self, line: usize, row: &str) {
        let cells = row
            .split_once(')')
            .filter(|(number, _)| number.trim().parse::<u32>().is_ok())
            .map_or(row, |(_, cells)| cells);
        let is_indented = cells.starts_with("\t\t") || cells.len() - cells.trim_start().len() > 8;
        let (first, mut is_in_roll) = (self.rolls.len(), false);
        for word in cells.split_whitespace() {
            if let Some((dice, play)) =
                word.split_once(':').filter(|(dice, _)| dice.len() == 2 && dice.parse::<u8>().is_ok())
            {
                // Backgammon Studio writes 00 for a turn that never came.
                is_in_roll = dice != "00";
                self.rolls.extend(is_in_roll.then(|| Roll {
                    line,
                    in_row: 0,
                    is_indented,
                    dice: dice.into(),
                    play: play.into(),
                    cube_actions: Vec::new(),
                }));
            } else if let Some((_, action, ends)) =
                ACTIONS.iter().find(|(name, ..)| word.eq_ignore_ascii_case(name))
            {
                if let Some(roll) = self.rolls.last_mut() {
                    roll.cube_actions.extend(action);
                }
                (is_in_roll, self.has_ended) = (false, self.has_ended || *ends);
            } else if let Some(roll) = self.rolls.last_mut().filter(|_| is_in_roll) {
                roll.play.extend([if roll.play.is_empty() { "" } else { " " }, word]);
            }
        }
        let in_row = self.rolls.len() - first;
        for roll in self.rolls[first..].iter_mut() {
            roll.in_row = in_row;
        }
    }

    fn replay(self) -> Transcript<Backgammon> {
        // The right player began if the first row has a lone roll: the left player's would have been answered.
        let began_right = self
            .rolls
            .first()
            .is_some_and(|roll| roll.in_row == 1 && (roll.is_indented || self.rolls.len() > 1));
        let starter = Backgammon::SIDES[usize::from(began_right)];
        let (mut position, mut moves, mut problem) = (Backgammon.start(), Vec::new(), None);
        for (turn, roll) in (1..).zip(&self.rolls) {
            let dice = roll.dice.parse::<super::Dice>().map_or(roll.dice.clone(), |dice| dice.to_string());
            let event = if turn == 1 { format!("{starter} {dice}") } else { dice };
            match read_turn(&position, &event, &roll.play) {
                Ok(pair) => {
                    position = pair.iter().fold(position, |position, &mv| Backgammon.after(&position, mv));
                    moves.extend(pair);
                    if let (Some(double), [Move::Double, answer @ (Move::Take | Move::Drop), ..]) =
                        (Backgammon.double(&position), &roll.cube_actions[..])
                    {
                        position = Backgammon.after(&Backgammon.after(&position, double), *answer);
                        moves.extend([double, *answer]);
                    }
                }
                // A player who resigns after rolling leaves no play, or a hidden one.
                Err(_)
                    if turn == self.rolls.len() && self.has_ended && roll.play.chars().all(|c| c == '?') => {}
                Err(cause) => {
                    problem = Some(format!("line {}, turn {turn}: {cause}", roll.line));
                    break;
                }
            }
        }
        if problem.is_none() && !self.has_ended && !matches!(Backgammon.turn(&position), Turn::Over(_)) {
            problem =
                Some(self.rolls.last().map_or("it has no moves".into(), |last| {
                    format!("it is cut off after line {}", last.line)
                }));
        }
        Transcript {
            problem,
            ..Transcript::new(self.names.unwrap_or(Backgammon::SIDES.map(String::from)), moves)
        }
    }
}

fn read_turn(position: &Position, event: &str, play: &str) -> crate::Result<[Move; 2]> {
    let roll = Backgammon.read_move(position, event)?;
    let is_blocked = play.is_empty() || ["cannot move", "can't move"].contains(&play.to_lowercase().as_str());
    Ok([
        roll,
        Backgammon.read_move(&Backgammon.after(position, roll), if is_blocked { "pass" } else { play })?,
    ])
}

/// A money session in GNU Backgammon's dialect, with a step for each die.
pub fn write(games: &[Transcript<Backgammon>]) -> String {
    let (mut text, mut scores) = (" 0 point match\n".to_owned(), [0, 0]);
    let row = |left: &str, right: &str| format!("{left:COLUMN_WIDTH$} {right}").trim_end().to_owned() + "\n";
    for (number, game) in (1..).zip(games) {
        // A colon or a line break in a name would be taken for the format's own.
        let name = |side: usize| {
            format!(
                "{} : {}",
                game.details.players[side].replace(|c: char| c == ':' || c.is_control(), " "),
                scores[side]
            )
        };
        text += &format!("\n Game {number}\n{}", row(&format!(" {}", name(0)), &name(1)));
        let (mut position, mut cells) = (Backgammon.start(), Vec::new());
        for &mv in &game.moves {
            match (mv, position.dice()) {
                (Move::Roll(Side::Second, _), _) if cells.is_empty() => cells.push(String::new()),
                (Move::Play(play), Some(dice)) => cells.push(format!("{dice}: {}", spelt_out(play))),
                (Move::Double, _) => cells.push(format!(" Doubles => {}", 2 * position.cube.value())),
                (Move::Take, _) => cells.push(" Takes".into()),
                (Move::Drop, _) => cells.push(" Drops".into()),
                _ => {}
            }
            Backgammon.apply(&mut position, mv);
        }
        for (number, pair) in (1..).zip(cells.chunks(2)) {
            text += &row(&format!("{number:3}) {}", pair[0]), pair.get(1).map_or("", String::as_str));
        }
        if let Turn::Over(points) = Backgammon.turn(&position) {
            let points = staked(&Backgammon, &position, points);
            let wins =
                format!("      Wins {} point{}", points.abs(), if points.abs() > 1 { "s" } else { "" });
            text += &if points > 0 { row(&wins, "") } else { row("", wins.trim_start()) };
            scores[usize::from(points < 0)] += points.unsigned_abs();
        }
    }
    text
}

fn spelt_out(play: Play) -> String {
    let steps =
        play.steps().map(|step| format!("{}/{}{}", step.from, step.to, if step.hits { "*" } else { "" }));
    steps.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One short game, in which Black starts, hits twice and is resigned to, in each writer's habits.
    const DIALECTS: [&str; 5] = [
        // GNU Backgammon
        " 3 point match\n\n Game 1\n Ann Lee : 0                    Bo : 0\n  1)                             63: 24/18 13/10\n  \
         2) 21: 24/23 13/11             55: 8/3 8/3 6/1* 6/1\n  3) 66:                          Doubles => 2\n  4)  Takes                      \
         31: 18/15 15/14*\n  5) 42:\n                                  Wins 2 points\n",
        // eXtreme Gammon
        "; [Player 1 \"Bo\"]\r\n\r\n0 point match\r\n\r\n Game 1\r\n Ann Lee : 0                Bo : 0\r\n  1)                      63: 24/18 13/10\r\n  \
         2) 21: 24/23 13/11   55: 8/3(2) 6/1*(2)\r\n  3) 66: Cannot Move    Doubles => 2\r\n  4)  Takes    31: 18/14*\r\n      Wins 2 point\r\n",
        // Galaxy
        "16 point match\n\n Game 1\n Ann Lee : 0 Bo : 0\n  1)              63: 24/18 13/10\n  2) 21: 24/23 13/11 55: 8/3 8/3 6/1 6/1\n  \
         3) 66: 31: 18/17 17/14\n  4)  Losses 1 point     Wins 1 point\n",
        // Backgammon Studio
        "3 point match\n\n\n Game 1\n Ann Lee : 0        Bo : 0\n  1) 00:             63: 24/18 13/10\n  2) 21: 24/23 13/11    55: 8/3(2) 6/1*(2)\n  \
         3) 66: Cannot Move    31: 18/14*\n  4) 42: ????     Wins 4016 point\n  5)      \n",
        // OpenGammon
        "5 point match\n\n Game 1\n Ann Lee: 0        Bo: 0    \n  1)                  36: 13/10 24/18  \n  2) 12: 24/23 13/11     55: 8/3 8/3 6/1 6/1\n  \
         3) 66:       13: 18/15 15/14\n                    Wins 1 points and the match",
    ];

    fn written(game: &Transcript<Backgammon>) -> String {
        game.written_moves(&Backgammon).join("; ")
    }

    #[test]
    fn every_dialect_reads_as_the_same_game() {
        for text in DIALECTS {
            let games = read(text);
            assert_eq!(
                (games.len(), &games[0].problem, games[0].details.players.join("|")),
                (1, &None, "Ann Lee|Bo".into()),
                "{text}"
            );
            assert_eq!(games[0].end(&Backgammon).cube.value(), if text.contains("Doubles") { 2 } else { 1 });
            assert_eq!(
                written(&games[0])
                    .replace(if text.contains("Doubles") { "double; take; 31" } else { "; ;" }, "31"),
                "Black 63; 24/18 13/10; 21; 24/23 13/11; 55; 8/3(2) 6/1*(2); 66; pass; 31; 18/14*"
            );
        }
    }

    #[test]
    fn a_bad_game_is_reported_with_its_place_and_spoils_no_other() {
        let sound = DIALECTS[2];
        let games =
            read(&[&sound.replace("24/23", "24/20"), sound, &sound[..sound.find("  3)").unwrap()]].concat());
        assert!(
            games[0]
                .problem
                .as_ref()
                .unwrap()
                .starts_with("line 6, turn 2: `24/20 13/11` is not a legal play of 21")
        );
        assert_eq!(games.iter().map(|game| game.moves.len()).collect::<Vec<_>>(), [2, 10, 6]);
        assert_eq!(
            [&games[1].problem, &games[2].problem],
            [&None, &Some("it is cut off after line 22".into())]
        );
    }

    #[test]
    fn written_games_read_back() {
        let champion = crate::play::load_player(&Backgammon, "champion").unwrap();
        let mut table = crate::play::Table::new(&Backgammon, [&*champion, &*champion]);
        table.has_cube = true;
        let game = |number| Transcript::new(["Zoë B".into(), "x".into()], table.record(1, number).unwrap());
        let games: Vec<_> = (0..20).map(game).collect();
        assert!(
            [Move::Take, Move::Drop]
                .iter()
                .all(|action| games.iter().any(|game| game.moves.contains(action)))
        );
        let again = read(&write(&games));
        assert_eq!(again.len(), 20);
        for (ours, read) in games.iter().zip(again) {
            assert_eq!((&read.details, &read.moves, read.problem), (&ours.details, &ours.moves, None));
        }
    }
}
