//! Decisions and positions that GNU Backgammon has judged. They are an exam: nothing may train on them.

use std::collections::HashMap;
use std::sync::LazyLock;

use tdlab_core::game::{Game, ReferenceDecision, ReferenceValue, Side};
use tdlab_net::Head;

use super::rules::{Backgammon, Move, Position};

pub(super) static DECISIONS: LazyLock<Vec<ReferenceDecision<Backgammon>>> = LazyLock::new(|| {
    let rows = include_str!("data/plays.tsv").lines().skip(1);
    rows.map(|row| read_row(row).expect("the built-in table is sound"))
        .collect()
});

/// The sides take turns to be on roll, since some encoders tell them apart.
pub(super) static VALUES: LazyLock<Vec<ReferenceValue<Backgammon>>> = LazyLock::new(|| {
    let rows = include_str!("data/values.tsv").lines().skip(1);
    let read = |(row, side)| read_value(row, side).expect("the built-in table is sound");
    rows.zip(Side::BOTH.into_iter().cycle()).map(read).collect()
});

fn read_value(row: &str, on_roll: Side) -> Option<ReferenceValue<Backgammon>> {
    let (id, chances) = row.split_once('\t')?;
    let chances = chances.split('\t').map(|chance| chance.parse().ok());
    let outputs = chances.collect::<Option<Vec<f32>>>()?.try_into().ok()?;
    let value = Head::Points.estimate(&Head::Points.reorient(outputs, on_roll));
    Some(ReferenceValue {
        state: Position::from_id(id).ok()?.seen_by(on_roll),
        win: value.win,
        points: value.points,
    })
}

fn read_row(row: &str) -> Option<ReferenceDecision<Backgammon>> {
    let [id, dice, _, _, _, graded] = row.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let position = Position::from_id(id).ok()?;
    let state = Backgammon.after(&position, Move::Roll(position.on_roll, dice.parse().ok()?));
    let entries = graded.split(' ').filter_map(|entry| entry.split_once(':'));
    let loss_of: HashMap<&str, &str> = entries.collect();
    let mut plays = Vec::new();
    Backgammon.moves(&state, &mut plays);
    let loss = |&play| {
        let id = Backgammon.after(&state, play).id();
        loss_of.get(id.as_str())?.parse().ok()
    };
    let losses = plays.iter().map(loss).collect::<Option<_>>()?;
    Some(ReferenceDecision { state, losses })
}
