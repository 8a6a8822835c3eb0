//! `tdlab analyse`.

use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::output::Output;
use super::progress::counting_bar;
use crate::Result;
use crate::error::refuse;
use crate::game::backgammon::Backgammon;
use crate::game::{Playable, Transcript};
use crate::play::grading::{BLUNDER, Grade, grade};
use crate::play::{CHAMPION, names, record};
use crate::report::Table;

/// Grade the checker plays of a backgammon match
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab analyse match.mat --player champion@2")]
pub struct Args {
    /// A match file (.mat or .txt), or a game that tdlab has saved
    #[arg(value_name = "MATCH-FILE")]
    file: PathBuf,
    /// The network that judges; add @N to look ahead
    #[arg(long, value_name = "P", default_value = CHAMPION)]
    player: String,
}

type Graded = (Transcript<Backgammon>, Vec<Grade<Backgammon>>);

/// One player's losses over all the games.
struct Account {
    name: String,
    losses: Vec<f32>,
}

impl Account {
    /// In thousandths of a point a decision.
    fn error(&self) -> f32 {
        1000.0 * self.losses.iter().fold(0.0, |sum, loss| sum + loss) / self.losses.len().max(1) as f32
    }

    fn blunders(&self) -> usize {
        self.losses.iter().filter(|&&loss| loss >= BLUNDER).count()
    }
}

/// The accounts in order of appearance. Two players of one name are told apart by their sides.
fn accounts(games: &[Graded]) -> Vec<Account> {
    let mut accounts: Vec<Account> = Vec::new();
    for (game, grades) in games {
        for (side, name) in game.details.players.iter().enumerate() {
            let name = if game.details.players[0] == game.details.players[1] {
                format!("{name} ({})", Backgammon::SIDES[side])
            } else {
                name.clone()
            };
            let losses = grades.iter().filter(|grade| grade.side.index() == side).map(|grade| grade.loss);
            match accounts.iter_mut().find(|account| account.name == name) {
                Some(account) => account.losses.extend(losses),
                None => accounts.push(Account { name, losses: losses.collect() }),
            }
        }
    }
    accounts
}

/// The roll, the play made and the best one.
fn words(grade: &Grade<Backgammon>) -> [String; 3] {
    let [played, best] = [grade.played, grade.best].map(|play| Backgammon.write_move(&grade.state, play));
    [grade.state.dice().map(|dice| dice.to_string()).unwrap_or_default(), played, best]
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let names::Loaded { player: judge, net: Some(_) } = names::load(&Backgammon, &self.player)? else {
            refuse!("`{}` is not a network, and only a network's scores are points", self.player);
        };
        let games = record::load(&Backgammon, &self.file)?;
        let bar = counting_bar(games.len() as u64, "games");
        let graded = |game: Transcript<_>| {
            let grades = grade(&Backgammon, &mut *judge.fork(), &game.moves)?;
            bar.inc(1);
            Ok((game, grades))
        };
        let games: Vec<Graded> = games.into_par_iter().map(graded).collect::<Result<_>>()?;
        bar.finish_and_clear();
        output.print(|| self.json(&games), || self.text(&games))
    }

    fn json(&self, games: &[Graded]) -> Value {
        let game = |(number, (game, grades)): (usize, &Graded)| {
            let play = |grade: &Grade<_>| {
                let [dice, play, best] = words(grade);
                let player = &game.details.players[grade.side.index()];
                json!({
                    "turn": grade.turn, "player": player, "position": grade.state.id(), "dice": dice, "play": play, "best": best,
                    "loss": grade.loss, "blunder": grade.loss >= BLUNDER,
                })
            };
            let mut entry = json!({ "game": number, "plays": grades.iter().map(play).collect::<Vec<_>>() });
            if let Some(problem) = &game.problem {
                entry["problem"] = problem.as_str().into();
            }
            entry
        };
        let player = |account: &Account| json!({ "name": account.name, "error": account.error(), "decisions": account.losses.len(), "blunders": account.blunders() });
        json!({
            "judge": self.player,
            "equities": "cubeless",
            "games": (1..).zip(games).map(game).collect::<Vec<_>>(),
            "players": accounts(games).iter().map(player).collect::<Vec<_>>(),
        })
    }

    fn text(&self, games: &[Graded]) -> String {
        let game = |(number, (game, grades)): (usize, &Graded)| {
            let row = |grade: &Grade<_>| {
                let verdict =
                    [format!("{:.3}", grade.loss), if grade.loss >= BLUNDER { "blunder" } else { "" }.into()];
                [grade.turn.to_string(), game.details.players[grade.side.index()].clone()]
                    .into_iter()
                    .chain(words(grade))
                    .chain(verdict)
                    .collect()
            };
            let lossy = grades.iter().filter(|grade| grade.loss >= 0.0005);
            let header = ["Turn", "Player", "Roll", "Played", "Best", "Loss", ""];
            let mut table =
                Table::new(format!("Game {number}: the plays that lose anything"), &header, lossy.map(row));
            table
                .notes
                .extend(game.problem.iter().map(|problem| format!("Problem in game {number}: {problem}")));
            table
        };
        let player = |account: &Account| {
            vec![
                account.name.clone(),
                account.losses.len().to_string(),
                format!("{:.1}", account.error()),
                account.blunders().to_string(),
            ]
        };
        let summary = Table::new(format!("Checker play, as {} judges it", self.player), &["Player", "Decisions", "Error", "Blunders"], accounts(games).iter().map(player))
            .note(format!("Error is the mean loss in thousandths of a point, and a blunder loses {BLUNDER} or more."))
            .note("The equities are cubeless, for money: the cube and the score are ignored, and cube actions are not graded.");
        (1..)
            .zip(games)
            .map(game)
            .chain([summary])
            .map(|table| table.to_string())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}
