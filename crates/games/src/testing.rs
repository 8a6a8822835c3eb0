//! What the tests of several games share.

use tdlab_core::game::{Playable, Transcript};
use tdlab_play::{Table, load_player};

/// A table's rows, a line each, with `|` between the cells. Only the last cell may hold more `|`.
pub fn rows<const N: usize>(table: &str) -> Vec<[&str; N]> {
    let mut rows = Vec::new();
    for line in table.trim().lines() {
        let cells: Vec<&str> = line.splitn(N, '|').map(str::trim).collect();
        rows.push(cells.try_into().expect(line));
    }
    rows
}

pub fn play_written<'a, G: Playable>(
    game: &G,
    mut state: G::State,
    moves: impl Iterator<Item = &'a str>,
) -> G::State {
    for text in moves {
        state = game.after(&state, game.read_move(&state, text).unwrap());
    }
    state
}

pub fn table_of<G: Playable>(game: &G, names: [&str; 2]) -> Table<G> {
    let [first, second] = names.map(|name| load_player(game, name).unwrap());
    Table::new(game, [&*first, &*second])
}

/// Plays game `number`, and records it under these names.
pub fn recorded<G: Playable>(table: &mut Table<G>, names: [&str; 2], number: u64) -> Transcript<G> {
    Transcript::new(names.map(String::from), table.record(1, number).unwrap())
}
