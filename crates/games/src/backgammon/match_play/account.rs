//! Each player's errors and luck, summed over games.

use std::collections::HashMap;

use tdlab_core::game::{Playable, Side};

use super::analysis::{Analysis, Grade, Kind};
use crate::backgammon::rules::Backgammon;

/// Some decisions, summed.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub decisions: usize,
    pub loss: f32,
    pub blunders: usize,
}

impl Losses {
    fn add(&mut self, grade: &Grade, is_counted: bool) {
        self.decisions += usize::from(is_counted);
        self.loss += grade.loss;
        self.blunders += usize::from(grade.is_blunder());
    }

    /// In thousandths a decision.
    pub fn error(&self) -> Option<f32> {
        (self.decisions > 0).then(|| 1000.0 * self.loss / self.decisions as f32)
    }
}

#[derive(Default)]
pub struct Account {
    pub name: String,
    /// These two count only the decisions that the performance rating does.
    pub checker: Losses,
    pub cube: Losses,
    /// This one counts every play that was not forced.
    pub cubeless: Losses,
    pub luck: Option<f32>,
}

impl Account {
    /// eXtreme Gammon's scale: half the error over both kinds of decision.
    pub fn performance_rating(&self) -> Option<f32> {
        let decisions = self.checker.decisions + self.cube.decisions;
        (decisions > 0).then(|| 500.0 * (self.checker.loss + self.cube.loss) / decisions as f32)
    }

    fn add(&mut self, analysis: &Analysis, side: Side) {
        let is_own = |grade: &&Grade| grade.side == side;
        for grade in analysis.grades.iter().filter(is_own) {
            match grade.kind {
                Kind::Checker => self.checker.add(grade, grade.is_counted),
                Kind::Cube => self.cube.add(grade, grade.is_counted),
            }
        }
        for grade in analysis.cubeless_grades.iter().filter(is_own) {
            self.cubeless.add(grade, true);
        }
        let earlier = self.luck.unwrap_or(0.0);
        self.luck = analysis.luck.map(|luck| earlier + luck[side.index()]);
    }
}

/// In order of appearance, from each game's players and analysis. Two players of one name are told
/// apart by their sides.
pub fn accounts<'a>(games: impl Iterator<Item = (&'a [String; 2], &'a Analysis)>) -> Vec<Account> {
    let mut accounts: Vec<Account> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for (players, analysis) in games.filter(|(_, analysis)| analysis.withheld.is_none()) {
        for side in Side::BOTH {
            let mut name = players[side.index()].clone();
            if players[0] == players[1] {
                name += &format!(" ({})", Backgammon::SIDES[side.index()]);
            }
            let place = *places.entry(name.clone()).or_insert(accounts.len());
            if place == accounts.len() {
                accounts.push(Account::default());
                accounts[place].name = name;
            }
            accounts[place].add(analysis, side);
        }
    }
    accounts
}
