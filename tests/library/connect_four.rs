//! The rules of the Connect Four example.

#[path = "../../examples/connect_four/game.rs"]
mod game;
#[allow(dead_code, reason = "its model is not wanted")]
#[path = "../../examples/connect_four/tuples.rs"]
mod tuples;

use game::ConnectFour;
use tdlab::game::Game;

/// John Tromp's counts of the positions after each number of plies, which are A212693 in the
/// On-Line Encyclopedia of Integer Sequences. From ply 8 on they depend on games having ended.
#[test]
fn the_positions_are_as_many_as_published() {
    let (game, mut moves) = (ConnectFour, Vec::new());
    let mut boards = vec![game.start()];
    for expected in [
        7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275, 558_186, 1_662_623, 4_568_683,
    ] {
        let mut next = Vec::new();
        for board in boards
            .iter()
            .filter(|board| game.turn(board).result().is_none())
        {
            game.moves(board, &mut moves);
            next.extend(moves.iter().map(|&column| game.after(board, column)));
        }
        next.sort_unstable_by_key(|board| board.discs);
        next.dedup_by_key(|board| board.discs);
        assert_eq!(next.len(), expected);
        boards = next;
    }
    tdlab::conformance::check_game(&game).unwrap();
}
