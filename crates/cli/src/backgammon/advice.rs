//! What `tdlab hint` prints.

use serde_json::{Value, json};
use tdlab_core::game::{Game, Playable, Side};
use tdlab_core::stats::{Interval, Sample, signed};
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::backgammon::{Backgammon, Chances, Move, Position};
use tdlab_report::Table;

/// One play of a roll.
pub struct RatedPlay {
    pub play: Move,
    pub text: String,
    /// The Position ID after it.
    pub result: String,
    pub depth: u32,
    /// The player's, without the cube.
    pub score: f32,
    /// With the cube and the score, if they were reckoned with.
    pub equity: Option<f32>,
    pub chances: Option<Chances>,
    pub rollout: Option<Sample>,
}

impl RatedPlay {
    pub fn new(rolled: &Position, play: Move, depth: u32, score: f32) -> Self {
        Self {
            play,
            text: Backgammon.write_move(rolled, play),
            result: Backgammon.after(rolled, play).id(),
            depth,
            score,
            equity: None,
            chances: None,
            rollout: None,
        }
    }

    fn json(&self) -> Value {
        let json = json!({
            "play": self.text, "result": self.result, "score": self.score, "depth": self.depth,
            "equity": self.equity, "chances": self.chances,
        });
        with_rollout(json, self.rollout)
    }

    fn row(&self, best: &Self) -> Vec<String> {
        let figure = self.equity.unwrap_or(self.score);
        let loss = best.equity.unwrap_or(best.score) - figure;
        let loss = (self.depth == best.depth).then(|| format!("{loss:.3}"));
        let chances = self.chances.map(|chances| chances.to_array().map(percent));
        let mut row = vec![self.text.clone(), self.depth.to_string()];
        row.extend([signed(figure, 3), loss.unwrap_or_default()]);
        row.extend(chances.unwrap_or_default());
        row.push(self.rollout.as_ref().map(rolled_out).unwrap_or_default());
        row
    }
}

/// The plays of a roll, best first.
pub struct PlayAdvice<'a> {
    pub adviser: &'a str,
    /// Cubeless, unless the adviser has reckoned with the cube and the score.
    pub rolled: Position,
    /// Whether it is another program, which names its play and says nothing of the rest.
    pub names_one_play: bool,
    pub plays: Vec<RatedPlay>,
}

pub struct CubeAdvice<'a> {
    pub adviser: &'a str,
    pub position: Position,
    pub decision: CubeDecision,
    pub depth: u32,
    pub rollout: Option<Sample>,
}

/// The points for the side on roll, and their interval.
fn rolled_out(sample: &Sample) -> String {
    let half_width = sample.interval().map_or(0.0, Interval::half_width);
    format!("{} ± {half_width:.3}", signed(sample.mean(), 3))
}

fn rollout_note(sample: &Sample) -> String {
    format!(
        "The rollout is the points of {} games without the cube or a score, less the luck of the \
         dice, with their 95% interval.",
        sample.count()
    )
}

fn with_rollout(mut json: Value, rollout: Option<Sample>) -> Value {
    if let Some(sample) = rollout {
        json["rollout"] = json!({
            "games": sample.count(), "points": sample.mean(), "points_ci95": sample.interval(),
        });
    }
    json
}

fn percent(chance: f32) -> String {
    format!("{:.1}", 100.0 * chance)
}

/// The score and the cube, with the side on roll as X.
fn stakes(position: &Position) -> String {
    let (terms, cube) = (position.terms, position.cube());
    let [own, other] = terms.score;
    let mut text = match terms.length {
        0 => "for money".to_owned(),
        length => format!("at {own}–{other} in a match to {length}"),
    };
    if terms.is_crawford_game {
        text += ", in the Crawford game";
    }
    if terms.has_jacoby_rule {
        text += ", with the Jacoby rule";
    }
    if let Some(owner) = cube.owner {
        let owner = if owner == Side::First { 'X' } else { 'O' };
        text += &format!(", {owner} owning the cube at {}", cube.value());
    }
    text
}

/// The roll, or nothing before it.
pub fn dice(position: &Position) -> String {
    let dice = position.dice();
    dice.map(|dice| dice.to_string()).unwrap_or_default()
}

impl PlayAdvice<'_> {
    pub fn json(&self) -> Value {
        let plays: Value = self.plays.iter().map(RatedPlay::json).collect();
        json!({
            "position": self.rolled.id(), "dice": dice(&self.rolled),
            "terms": self.rolled.terms.to_string(), "plays": plays,
        })
    }

    pub fn text(&self) -> String {
        let (adviser, rolled) = (self.adviser, &self.rolled);
        let dice = dice(rolled);
        let Some(best) = self.plays.first() else {
            return format!("{rolled}\n\nX cannot play {dice}");
        };
        let terms = if rolled.is_cubeful() {
            stakes(rolled)
        } else {
            "without the cube".into()
        };
        if self.names_one_play && best.rollout.is_none() {
            let advice = format!("{adviser} plays {}, and rates no other play.", best.text);
            return format!("{rolled}\n\nX to play {dice} {terms}.\n{advice}");
        }
        let title = if rolled.is_cubeful() {
            format!("X to play {dice} {terms}, as {adviser} judges it")
        } else {
            format!("X to play {dice}, as {adviser} scores it {terms}")
        };
        let figure = best.equity.map_or("Score", |_| "Equity");
        let mut header = vec!["Play", "Plies", figure, "Loss"];
        header.extend(["Win", "G", "BG", "O's G", "O's BG", "Rollout"]);
        let rows = self.plays.iter().map(|play| play.row(best));
        let mut table = Table::new(title, &header, rows).without_empty_columns();
        if best.chances.is_some() {
            table = table.note(
                "The chances are in per cent: G of a gammon or better, and BG of a backgammon.",
            );
        }
        if self.plays.iter().any(|play| play.depth < best.depth) {
            table = table.note(
                "Figures at different depths cannot be compared, so plays that were not searched \
                 have no loss.",
            );
        }
        table.notes.extend(best.rollout.as_ref().map(rollout_note));
        format!("{rolled}\n\n{table}")
    }
}

impl CubeAdvice<'_> {
    pub fn json(&self) -> Value {
        let json = json!({
            "position": self.position.id(), "terms": self.position.with_cube().terms.to_string(),
            "cube": self.decision, "action": self.decision.action(),
            "chances": self.decision.chances, "depth": self.depth,
            "value": self.decision.chances.points(), "win": self.decision.chances.win,
        });
        with_rollout(json, self.rollout)
    }

    pub fn text(&self) -> String {
        let decision = &self.decision;
        let row = |choice: &str, equity: f32| {
            let depth = self.depth.to_string();
            vec![choice.into(), depth, signed(equity, 3)]
        };
        let mut rows = vec![row("no double", decision.no_double)];
        if decision.is_open() {
            rows.push(row("double, take", decision.double_take));
            rows.push(row("double, pass", decision.double_pass));
            if let Some(equity) = decision.double_beaver {
                rows.push(row("double, beaver", equity));
            }
        }
        if let Some(sample) = &self.rollout {
            rows.push(vec!["rollout".into(), String::new(), rolled_out(sample)]);
        }
        let (stakes, action) = (stakes(&self.position), decision.action());
        let title = format!("X on roll {stakes}. {} says: {action}", self.adviser);
        let mut table = Table::new(title, &["Choice", "Plies", "X's equity"], rows);
        for (name, side) in [('X', Side::First), ('O', Side::Second)] {
            let [win, gammon, backgammon, ..] = decision.chances.of(side).to_array().map(percent);
            table.notes.push(format!(
                "{name} wins {win}%, with {gammon}% gammons and {backgammon}% backgammons."
            ));
        }
        let value = signed(decision.chances.points(), 3);
        let value = format!("Without the cube or a score, that is {value} points for X.");
        table.notes.push(value);
        table.notes.extend(self.rollout.as_ref().map(rollout_note));
        format!("{}\n\n{table}", self.position)
    }
}
