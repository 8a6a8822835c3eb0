//! What `tdlab analyse` prints.

use serde_json::{Value, json};
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::match_play::account::{Account, Losses, accounts};
use tdlab_games::backgammon::match_play::analysis::{Analysis, Grade, Kind};
use tdlab_play::grading::BLUNDER;
use tdlab_report::Table;

use super::analyse::Found;

/// The text leaves out smaller losses, which are within the judge's own error.
const LEAST_SHOWN: f32 = 0.02;

pub struct Analysed {
    pub found: Found,
    pub analysis: Analysis,
}

pub struct Report {
    pub judge: String,
    /// Whether the judge reckons with the cube and the score. It must know about gammons for that.
    pub is_cubeful: bool,
    pub games: Vec<Analysed>,
    /// How many games came a second time, and were passed over.
    pub repeated: usize,
}

fn dice(grade: &Grade) -> String {
    grade
        .position
        .dice()
        .map(|dice| dice.to_string())
        .unwrap_or_default()
}

impl Report {
    fn accounts(&self) -> Vec<Account> {
        accounts(
            self.games
                .iter()
                .map(|game| (&game.found.game.details.players, &game.analysis)),
        )
    }

    pub fn json(&self) -> Value {
        let losses = |losses: Losses| {
            let Losses {
                decisions,
                loss,
                blunders,
            } = losses;
            json!({ "decisions": decisions, "loss": loss, "error": losses.error(), "blunders": blunders })
        };
        let player = |account: &Account| {
            json!({
                "name": account.name,
                "error": account.cubeless.error().unwrap_or(0.0),
                "decisions": account.cubeless.decisions,
                "blunders": account.cubeless.blunders,
                "checker": losses(account.checker),
                "cube": losses(account.cube),
                "performance_rating": account.performance_rating(),
                "luck": account.luck,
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
        let has_several_sources = self
            .games
            .iter()
            .any(|game| game.found.source != self.games[0].found.source);
        let mut parts: Vec<String> = self
            .games
            .iter()
            .map(|game| game.text(has_several_sources))
            .collect();
        if self
            .games
            .iter()
            .any(|game| game.analysis.withheld.is_none())
        {
            parts.push(self.summary().to_string());
        }
        if self.repeated > 0 {
            parts.push(format!(
                "Games that came more than once, and count once: {}",
                self.repeated
            ));
        }
        parts.join("\n\n")
    }

    fn summary(&self) -> Table {
        let figure =
            |figure: Option<f32>| figure.map_or("–".into(), |figure| format!("{figure:.1}"));
        let row = |name: &str, kind: &str, losses: Losses| {
            let Losses {
                decisions,
                loss,
                blunders,
            } = losses;
            let cells = [
                decisions.to_string(),
                format!("{loss:.3}"),
                figure(losses.error()),
                blunders.to_string(),
            ];
            [vec![name.to_owned(), kind.to_owned()], cells.into()].concat()
        };
        let rows = |account: Account| {
            let overall = [
                figure(account.performance_rating()),
                account
                    .luck
                    .map_or("–".into(), |luck| format!("{luck:+.3}")),
            ];
            [
                [
                    row(&account.name, "checker", account.checker),
                    overall.into(),
                ]
                .concat(),
                [row("", "cube", account.cube), vec![String::new(); 2]].concat(),
            ]
        };
        let header = [
            "Player",
            "",
            "Decisions",
            "Loss",
            "Error",
            "Blunders",
            "PR",
            "Luck",
        ];
        let limits = if self.is_cubeful {
            ""
        } else {
            ", without the cube or the score: it does not know about gammons"
        };
        Table::new(format!("As {} judges it{limits}", self.judge), &header, self.accounts().into_iter().flat_map(rows)).note(
            format!(
                "Loss and luck are totals, in normalised equity. Error is the loss in thousandths a decision, and a \
                 blunder loses {BLUNDER} or more. PR, the performance rating, is half the error over both kinds of \
                 decision: lower is better."
            ),
        )
    }
}

impl Analysed {
    fn player(&self, grade: &Grade) -> &str {
        &self.found.game.details.players[grade.side.index()]
    }

    fn json(&self) -> Value {
        let Found {
            source,
            number,
            game,
        } = &self.found;
        let Analysis {
            withheld,
            grades,
            cubeless_grades,
            luck,
        } = &self.analysis;
        let of_kind = |kind| grades.iter().filter(move |grade| grade.kind == kind);
        let play = |(cubeless, cubeful): (&Grade, &Grade)| {
            json!({
                "turn": cubeless.turn, "player": self.player(cubeless), "position": cubeless.position.id(),
                "dice": dice(cubeless), "play": cubeless.played,
                "best": cubeless.best, "loss": cubeless.loss, "blunder": cubeless.is_blunder(),
                "cubeful": { "best": cubeful.best, "loss": cubeful.loss, "blunder": cubeful.is_blunder() },
                "counted": cubeful.is_counted, "xgid": cubeful.position.xgid(), "gnu_id": cubeful.position.gnu_id(),
            })
        };
        let cube_decision = |grade: &Grade| {
            json!({
                "turn": grade.turn, "player": self.player(grade), "action": grade.played,
                "best": grade.best, "loss": grade.loss, "blunder": grade.is_blunder(),
                "counted": grade.is_counted, "xgid": grade.position.xgid(), "gnu_id": grade.position.gnu_id(),
            })
        };
        let mut entry = json!({
            "source": source,
            "game": number,
            "terms": game.start(&Backgammon).terms.to_string(),
            "plays": cubeless_grades.iter().zip(of_kind(Kind::Checker)).map(play).collect::<Value>(),
            "cube_decisions": of_kind(Kind::Cube).map(cube_decision).collect::<Value>(),
            "luck": luck,
        });
        if let Some(reason) = withheld {
            entry["withheld"] = reason.as_str().into();
        }
        if let Some(problem) = &game.problem {
            entry["problem"] = problem.as_str().into();
        }
        entry
    }

    fn text(&self, names_source: bool) -> String {
        let Found {
            source,
            number,
            game,
        } = &self.found;
        let terms = game.start(&Backgammon).terms;
        let [white, black] = &game.details.players;
        let title = format!(
            "Game {number}{}: {white} (White) against {black}; {terms}; {}",
            if names_source {
                format!(" of {source}")
            } else {
                String::new()
            },
            game.verdict(&Backgammon)
        );
        let row = |grade: &Grade| {
            vec![
                grade.turn.to_string(),
                self.player(grade).into(),
                dice(grade),
                grade.played.clone(),
                grade.best.clone(),
                format!("{:.3}", grade.loss),
            ]
        };
        let grades = &self.analysis.grades;
        let header = ["Turn", "Player", "Roll", "Played", "Best", "Loss"];
        let mut table = Table::new(
            title,
            &header,
            grades
                .iter()
                .filter(|grade| grade.loss >= LEAST_SHOWN)
                .map(row),
        );
        if let Some(reason) = &self.analysis.withheld {
            table.notes.push(format!("It is not graded: {reason}."));
        } else if table.rows.is_empty() && !game.moves.is_empty() {
            table
                .notes
                .push(format!("No decision loses {LEAST_SHOWN} or more."));
        }
        let blunders = grades.iter().filter(|grade| grade.is_blunder());
        table.notes.extend(
            blunders
                .map(|grade| format!("Blunder at turn {}: {}", grade.turn, grade.position.xgid())),
        );
        table.notes.extend(
            game.problem
                .iter()
                .map(|problem| format!("Problem: {problem}")),
        );
        table.unless_empty()
    }
}
