//! UltiMATE's `learning` player, which never repeats a move that has once lost a game.

use std::collections::HashSet;

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Launch, Program, Side, Turn};

use super::rules::{Position, Ultimate};

#[derive(Default)]
struct Blacklist(HashSet<(Position, u8)>);

pub fn launch(launch: &Launch) -> Result<Box<dyn Program<Ultimate>>> {
    if launch.argument.is_some() || launch.plies > Some(0) {
        refuse!("`learning` has no options, and cannot look ahead");
    }
    Ok(Box::<Blacklist>::default())
}

/// With the mover as X, so that one entry serves both colours.
fn normalised(mut position: Position) -> Position {
    if position.mover == Side::Second {
        position.marks.swap(0, 1);
        position.owned.swap(0, 1);
        position.mover = Side::First;
    }
    position
}

impl Program<Ultimate> for Blacklist {
    fn choose(&mut self, position: &Position, moves: &[u8]) -> Result<u8> {
        let has_lost = |mv: u8| self.0.contains(&(normalised(*position), mv));
        Ok(*moves.iter().find(|&&mv| !has_lost(mv)).unwrap_or(&moves[0]))
    }

    fn remembers(&self) -> bool {
        true
    }

    fn review(&mut self, moves: &[u8]) {
        let [earlier @ .., losing, winning] = moves else {
            return;
        };
        let mut position = Ultimate.start();
        for &mv in earlier {
            Ultimate.apply(&mut position, mv);
        }
        let end = Ultimate.after(&Ultimate.after(&position, *losing), *winning);
        if let Turn::Over(1 | -1) = Ultimate.turn(&end) {
            self.0.insert((normalised(position), *losing));
        }
    }
}
