//! The options of `tdlab hint`, and where its positions come from.

use std::io::{BufRead, stdin};

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::game::Playable;
use tdlab_core::{Error, Result};
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::formats::pasted_text::is_match_id_alone;
use tdlab_play::{CHAMPION, names};

use super::any_game;
use crate::backgammon::hint as backgammon;
use crate::terminal::driven::is_driven;
use crate::terminal::output::{Output, say};
use crate::terminal::which_game::{WhichGame, with_game};

/// Rank the moves of a position and give its value; in backgammon without dice, its cube action
#[derive(clap::Args)]
#[command(
    after_help = "Examples: tdlab hint 4HPwATDgc/ABMA 31 --player champion@2
          tdlab hint --game chess e4, e5"
)]
pub struct Args {
    /// In backgammon, a GNU Position ID, with or without its Match ID, or XGID=…, and then any
    /// roll, such as 31. In other games, the moves from the start with commas between them, or a
    /// FEN. With -, each line of standard input is a position
    #[arg(allow_negative_numbers = true)]
    position: Vec<String>,
    #[command(flatten)]
    game: WhichGame,
    /// Who is asked, as for `match`
    #[arg(long, value_name = "P", default_value = CHAMPION)]
    player: String,
    /// How many moves to show or, with --rollout, to roll out [default: all, or 3]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    backgammon: backgammon::Options,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        with_game(&self.game.given([&self.player]), |game| {
            if let Some(note) = names::note_if_unfinished(&self.player) {
                say(note);
            }
            if game.facts.name == Backgammon::NAME {
                return self.advise_on_backgammon(output);
            }
            if self.backgammon.are_given() {
                refuse!("--money and --rollout are for backgammon");
            }
            let mut adviser = any_game::Adviser::new(game, &self.player, self.top, output)?;
            // The shell splits a position that is not in quotes.
            match self.position.join(" ").as_str() {
                "-" => answer_lines(output, |_, line| adviser.answer(line)),
                position => adviser.answer(position),
            }
        })
    }

    fn advise_on_backgammon(&self, output: Output) -> Result<()> {
        let Some((position, rest)) = self.position.split_first() else {
            refuse!("give a position, such as 4HPwATDgc/ABMA 31, or another game with --game");
        };
        let mut adviser =
            backgammon::Adviser::new(&self.player, self.top, self.backgammon, output)?;
        let dice = rest.join(" ");
        if position == "-" {
            let (mut text, mut last_number) = (String::new(), 0);
            answer_lines(output, |number, line| {
                let follows_on = std::mem::replace(&mut last_number, number) + 1 == number;
                text = if follows_on && is_match_id_alone(line) {
                    format!("{text}\n{line}")
                } else {
                    line.into()
                };
                adviser.answer(&text, &dice)
            })
        } else if position.contains('\n') {
            // Dice after a whole diagram are not on its ID's line.
            adviser.answer(position, &dice)
        } else {
            adviser.answer(&self.position.join(" "), "")
        }
    }
}

/// Answers each line of standard input, given with its number. A bad line gets an answer too, so
/// that a program can pair the lines that it sent and received.
fn answer_lines(output: Output, mut answer: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    if is_driven() {
        refuse!("`hint -` cannot be used from Python, where a network ranks positions itself");
    }
    let unreadable = |cause| Error::Failed(format!("cannot read standard input: {cause}"));
    let mut bad_lines = 0;
    for (number, line) in (1..).zip(stdin().lock().split(b'\n')) {
        let line = line.map_err(unreadable)?;
        let line = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
        if line.trim().is_empty() {
            continue;
        }
        match answer(number, line.trim()) {
            Err(Error::Input(problem)) => {
                bad_lines += 1;
                say(format!("line {number}: {problem}"));
                output.print(|| json!({ "error": problem, "line": number }), String::new)?;
            }
            other => other?,
        }
    }
    if bad_lines > 0 {
        refuse!("{bad_lines} of the lines could not be answered");
    }
    Ok(())
}
