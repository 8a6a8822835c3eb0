//! What `tdlab analyse` prints.

use serde_json::{Value, json};
use tdlab_core::game::{Playable, Transcript};
use tdlab_core::stats::signed;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::match_play::account::{Account, Losses, accounts};
use tdlab_games::backgammon::match_play::analysis::{Analysis, Grade, Kind};
use tdlab_report::Table;

use super::advice::dice;

/// The text leaves out smaller losses, which are within the judge's own error.
const LEAST_SHOWN: f32 = 0.02;

/// A game, and where it comes from.
pub struct Found {
    /// A file's path, or "library".
    pub source: String,
    /// Its place in the file, or its number in the library.
    pub number: i64,
    pub game: Transcript<Backgammon>,
}

pub struct Analysed {
    pub found: Found,
    pub analysis: Analysis,
}

/// The analysis of all the games.
pub struct Review {
    pub judge: String,
    /// Whether the judge reckons with the cube and the score. It must know about gammons for that.
    pub is_cubeful: bool,
    pub games: Vec<Analysed>,
    /// How many games came a second time, and were passed over.
    pub repeated: usize,
}

impl Review {
    fn accounts(&self) -> Vec<Account> {
        let games = self.games.iter();
        accounts(games.map(|game| (&game.found.game.details.players, &game.analysis)))
    }

    pub fn json(&self) -> Value {
        let losses = |losses: Losses| {
            json!({
                "decisions": losses.decisions, "loss": losses.loss, "error": losses.error(),
                "blunders": losses.blunders,
            })
        };
        let player = |account: &Account| {
            json!({
                "name": account.name, "error": account.cubeless.error().unwrap_or(0.0),
                "decisions": account.cubeless.decisions, "blunders": account.cubeless.blunders,
                "checker": losses(account.checker), "cube": losses(account.cube),
                "performance_rating": account.performance_rating(), "luck": account.luck,
            })
        };
        json!({
            "judge": self.judge,
            "judge_knows_cube": self.is_cubeful,
            "equities": "cubeless",
            "repeated": self.repeated,
            "games": self.games.iter().map(Analysed::json).collect::<Value>(),
            "players": self.accounts().iter().map(player).collect::<Value>(),
        })
    }

    pub fn text(&self) -> String {
        let (games, repeated) = (&self.games, self.repeated);
        let is_from_elsewhere = |game: &Analysed| game.found.source != games[0].found.source;
        let names_sources = games.iter().any(is_from_elsewhere);
        let mut sections: Vec<String> = games.iter().map(|game| game.text(names_sources)).collect();
        if games.iter().any(|game| game.analysis.withheld.is_none()) {
            sections.push(self.summary().to_string());
        }
        if repeated > 0 {
            let note = format!("Games that came more than once, and count once: {repeated}");
            sections.push(note);
        }
        sections.join("\n\n")
    }

    fn summary(&self) -> Table {
        let figure = |figure: Option<f32>| figure.map_or("–".into(), |own| format!("{own:.1}"));
        let row = |name: &str, kind: &str, losses: Losses, rating: String, luck: String| {
            vec![
                name.to_owned(),
                kind.to_owned(),
                losses.decisions.to_string(),
                format!("{:.3}", losses.loss),
                figure(losses.error()),
                losses.blunders.to_string(),
                rating,
                luck,
            ]
        };
        let mut rows = Vec::new();
        for account in self.accounts() {
            let rating = figure(account.performance_rating());
            let luck = account.luck.map_or("–".into(), |sum| signed(sum, 3));
            rows.push(row(&account.name, "checker", account.checker, rating, luck));
            rows.push(row("", "cube", account.cube, String::new(), String::new()));
        }
        let mut header = vec!["Player", ""];
        header.extend(["Decisions", "Loss", "Error", "Blunders", "PR", "Luck"]);
        let mut title = format!("As {} judges it", self.judge);
        if !self.is_cubeful {
            title += ", without the cube or the score: it does not know about gammons";
        }
        Table::new(title, &header, rows).note(format!(
            "Loss and luck are totals, in normalised equity. Error is the loss in thousandths a \
             decision, and a blunder loses {} or more. PR, the performance rating, is half \
             the error over both kinds of decision: lower is better.",
            Backgammon::BLUNDER
        ))
    }
}

impl Analysed {
    fn player(&self, grade: &Grade) -> &str {
        &self.found.game.details.players[grade.side.index()]
    }

    fn json(&self) -> Value {
        let (game, analysis) = (&self.found.game, &self.analysis);
        let play = |(cubeless, cubeful): (&Grade, &Grade)| {
            json!({
                "turn": cubeless.turn, "player": self.player(cubeless), "play": cubeless.played,
                "position": cubeless.position.id(), "dice": dice(&cubeless.position),
                "best": cubeless.best, "loss": cubeless.loss, "blunder": cubeless.is_blunder(),
                "cubeful": {
                    "best": cubeful.best, "loss": cubeful.loss, "blunder": cubeful.is_blunder(),
                },
                "xgid": cubeful.position.xgid(), "gnu_id": cubeful.position.gnu_id(),
                "counted": cubeful.is_counted,
            })
        };
        let cube_decision = |grade: &Grade| {
            json!({
                "turn": grade.turn, "player": self.player(grade), "action": grade.played,
                "best": grade.best, "loss": grade.loss, "blunder": grade.is_blunder(),
                "xgid": grade.position.xgid(), "gnu_id": grade.position.gnu_id(),
                "counted": grade.is_counted,
            })
        };
        let grades = &analysis.grades;
        let of_kind = |kind| grades.iter().filter(move |grade| grade.kind == kind);
        let plays = analysis.cubeless_grades.iter().zip(of_kind(Kind::Checker));
        let mut entry = json!({
            "source": self.found.source,
            "game": self.found.number,
            "terms": game.start(&Backgammon).terms.to_string(),
            "plays": plays.map(play).collect::<Value>(),
            "cube_decisions": of_kind(Kind::Cube).map(cube_decision).collect::<Value>(),
            "luck": analysis.luck,
        });
        if let Some(reason) = &analysis.withheld {
            entry["withheld"] = reason.as_str().into();
        }
        if let Some(problem) = &game.problem {
            entry["problem"] = problem.as_str().into();
        }
        entry
    }

    fn text(&self, names_source: bool) -> String {
        let (game, grades) = (&self.found.game, &self.analysis.grades);
        let mut title = format!("Game {}", self.found.number);
        if names_source {
            title += &format!(" of {}", self.found.source);
        }
        let [white, black] = &game.details.players;
        let (terms, verdict) = (game.start(&Backgammon).terms, game.verdict(&Backgammon));
        title += &format!(": {white} (White) against {black}; {terms}; {verdict}");
        let row = |grade: &Grade| {
            vec![
                grade.turn.to_string(),
                self.player(grade).into(),
                dice(&grade.position),
                grade.played.clone(),
                grade.best.clone(),
                format!("{:.3}", grade.loss),
            ]
        };
        let header = ["Turn", "Player", "Roll", "Played", "Best", "Loss"];
        let shown = grades.iter().filter(|grade| grade.loss >= LEAST_SHOWN);
        let mut table = Table::new(title, &header, shown.map(row));
        if let Some(reason) = &self.analysis.withheld {
            table = table.note(format!("It is not graded: {reason}."));
        } else if table.rows.is_empty() && !game.moves.is_empty() {
            table = table.note(format!("No decision loses {LEAST_SHOWN} or more."));
        }
        for blunder in grades.iter().filter(|grade| grade.is_blunder()) {
            let xgid = blunder.position.xgid();
            table = table.note(format!("Blunder at turn {}: {xgid}", blunder.turn));
        }
        if let Some(problem) = &game.problem {
            table = table.note(format!("Problem: {problem}"));
        }
        table.unless_empty()
    }
}
