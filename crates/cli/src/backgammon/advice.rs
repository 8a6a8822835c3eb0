//! What `tdlab hint` prints.

use serde_json::{Value, json};
use tdlab_core::game::{Game, Playable, Side};
use tdlab_core::stats::{Interval, Sample};
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::backgammon::{Backgammon, Chances, Move, Position};
use tdlab_report::Table;

/// One play of a roll.
pub struct RatedPlay {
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
        let (text, result) = (
            Backgammon.write_move(rolled, play),
            Backgammon.after(rolled, play).id(),
        );
        Self {
            text,
            result,
            depth,
            score,
            equity: None,
            chances: None,
            rollout: None,
        }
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
    format!(
        "{:+.3} ± {:.3}",
        sample.mean(),
        sample.interval().map_or(0.0, Interval::half_width)
    )
}

fn rollout_note(sample: &Sample) -> String {
    format!(
        "The rollout is the points of {} games without the cube or a score, less the luck of the dice, with their 95% \
         interval.",
        sample.count()
    )
}

fn with_rollout(mut json: Value, rollout: Option<Sample>) -> Value {
    if let Some(sample) = rollout {
        json["rollout"] = json!({ "games": sample.count(), "points": sample.mean(), "points_ci95": sample.interval() });
    }
    json
}

fn percent(chance: f32) -> String {
    format!("{:.1}", 100.0 * chance)
}

/// The score and the cube, with the side on roll as X.
fn stakes(position: &Position) -> String {
    let (terms, cube) = (position.terms, position.cube());
    let mut parts = vec![match terms.length {
        0 => "for money".to_owned(),
        length => format!(
            "at {}–{} in a match to {length}",
            terms.score[0], terms.score[1]
        ),
    }];
    parts.extend(
        terms
            .is_crawford_game
            .then(|| "in the Crawford game".into()),
    );
    parts.extend(terms.has_jacoby_rule.then(|| "with the Jacoby rule".into()));
    let owning = |owner| {
        format!(
            "{} owning the cube at {}",
            if owner == Side::First { 'X' } else { 'O' },
            cube.value()
        )
    };
    parts.extend(cube.owner.map(owning));
    parts.join(", ")
}

impl PlayAdvice<'_> {
    fn dice(&self) -> String {
        self.rolled
            .dice()
            .map(|dice| dice.to_string())
            .unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        let play = |play: &RatedPlay| {
            let json = json!({
                "play": play.text, "result": play.result, "score": play.score, "depth": play.depth,
                "equity": play.equity, "chances": play.chances,
            });
            with_rollout(json, play.rollout)
        };
        json!({
            "position": self.rolled.id(),
            "dice": self.dice(),
            "terms": self.rolled.terms.to_string(),
            "plays": self.plays.iter().map(play).collect::<Value>(),
        })
    }

    pub fn text(&self) -> String {
        let Self {
            adviser,
            rolled,
            names_one_play,
            plays,
        } = self;
        let Some(best) = plays.first() else {
            return format!("{rolled}\n\nX cannot play {}", self.dice());
        };
        if *names_one_play && best.rollout.is_none() {
            let terms = if rolled.is_cubeful() {
                stakes(rolled)
            } else {
                "without the cube".into()
            };
            return format!(
                "{rolled}\n\nX to play {} {terms}.\n{adviser} plays {}, and rates no other play.",
                self.dice(),
                best.text
            );
        }
        let figure = |play: &RatedPlay| play.equity.unwrap_or(play.score);
        let row = |play: &RatedPlay| {
            let loss =
                (play.depth == best.depth).then(|| format!("{:.3}", figure(best) - figure(play)));
            let figures = [
                play.text.clone(),
                play.depth.to_string(),
                format!("{:+.3}", figure(play)),
                loss.unwrap_or_default(),
            ];
            let chances = play
                .chances
                .map(|chances| chances.to_array().map(percent))
                .unwrap_or_default();
            let rollout = play.rollout.as_ref().map(rolled_out).unwrap_or_default();
            [&figures[..], &chances, &[rollout]].concat()
        };
        let title = match rolled.is_cubeful() {
            true => format!(
                "X to play {} {}, as {adviser} judges it",
                self.dice(),
                stakes(rolled)
            ),
            false => format!(
                "X to play {}, as {adviser} scores it without the cube",
                self.dice()
            ),
        };
        let figures_name = if best.equity.is_some() {
            "Equity"
        } else {
            "Score"
        };
        let header = [
            "Play",
            "Plies",
            figures_name,
            "Loss",
            "Win",
            "G",
            "BG",
            "O's G",
            "O's BG",
            "Rollout",
        ];
        let mut table = Table::new(title, &header, plays.iter().map(row)).without_empty_columns();
        if best.chances.is_some() {
            table.notes.push(
                "The chances are in per cent: G of a gammon or better, and BG of a backgammon."
                    .into(),
            );
        }
        if plays.iter().any(|play| play.depth < best.depth) {
            table.notes.push(
                "Figures at different depths cannot be compared, so plays that were not searched have no loss.".into(),
            );
        }
        table.notes.extend(best.rollout.as_ref().map(rollout_note));
        format!("{rolled}\n\n{table}")
    }
}

impl CubeAdvice<'_> {
    pub fn json(&self) -> Value {
        let Self {
            position,
            decision,
            depth,
            ..
        } = self;
        let json = json!({
            "position": position.id(), "terms": position.with_cube().terms.to_string(),
            "cube": decision, "action": decision.action(), "chances": decision.chances, "depth": depth,
        });
        with_rollout(json, self.rollout)
    }

    pub fn text(&self) -> String {
        let Self {
            adviser,
            position,
            decision,
            depth,
            rollout,
        } = self;
        let mut choices = vec![("no double", decision.no_double)];
        if decision.is_open() {
            choices.extend([
                ("double, take", decision.double_take),
                ("double, pass", decision.double_pass),
            ]);
            choices.extend(
                decision
                    .double_beaver
                    .map(|equity| ("double, beaver", equity)),
            );
        }
        let rows = choices.iter().map(|(choice, equity)| {
            vec![
                choice.to_string(),
                depth.to_string(),
                format!("{equity:+.3}"),
            ]
        });
        let title = format!(
            "X on roll {}. {adviser} says: {}",
            stakes(position),
            decision.action()
        );
        let mut table = Table::new(title, &["Choice", "Plies", "X's equity"], rows);
        table.rows.extend(
            rollout
                .iter()
                .map(|sample| vec!["rollout".into(), String::new(), rolled_out(sample)]),
        );
        for (name, side) in [('X', Side::First), ('O', Side::Second)] {
            let [win, gammon, backgammon, ..] = decision.chances.of(side).to_array().map(percent);
            table.notes.push(format!(
                "{name} wins {win}%, with {gammon}% gammons and {backgammon}% backgammons."
            ));
        }
        table.notes.extend(rollout.as_ref().map(rollout_note));
        format!("{position}\n\n{table}")
    }
}
