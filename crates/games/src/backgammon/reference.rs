//! 3,000 decisions graded by GNU Backgammon. They are an exam: nothing may train on them.

use std::collections::HashMap;
use std::sync::LazyLock;

use tdlab_core::game::{Game, ReferenceDecision};

use super::rules::{Backgammon, Move, Position};

pub(super) static DECISIONS: LazyLock<Vec<ReferenceDecision<Backgammon>>> = LazyLock::new(|| {
    let rows = include_str!("data/plays.tsv").lines().skip(1);
    rows.map(|row| read_row(row).expect("the built-in table is sound"))
        .collect()
});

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
