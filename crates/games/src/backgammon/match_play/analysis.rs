//! Grades the decisions of a recorded game, and measures its luck.

use tdlab_core::Result;
use tdlab_core::game::{Game, GradedOffer, Oracle, Playable, Side, Transcript, Turn};
use tdlab_play::{NetPlayer, Player, judged_moves};

use crate::backgammon::cube::{CubeDecision, luck};
use crate::backgammon::formats::match_file::full_terms;
use crate::backgammon::rules::{Backgammon, Move, Position, Terms};

/// A decision with less than this at stake is no test of a player.
const TRIVIAL: f32 = 0.001;
/// Nor is keeping the cube, where a double would lose more than this.
const OBVIOUS: f32 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A roll with more than one legal play.
    Checker,
    /// To double or not, or to take or to pass.
    Cube,
}

#[derive(Clone)]
pub struct Grade {
    pub kind: Kind,
    /// From 1. Every play and every answer to a double is a turn, and a cube action belongs to the
    /// turn that follows.
    pub turn: usize,
    pub side: Side,
    pub position: Position,
    pub played: String,
    pub best: String,
    /// In normalised equity, or in points if the position is cubeless.
    pub loss: f32,
    /// Whether the performance rating counts it.
    pub is_counted: bool,
}

impl Grade {
    pub fn is_blunder(&self) -> bool {
        self.loss >= Backgammon::BLUNDER
    }
}

/// One side of a cube decision, for whoever makes it.
#[derive(Clone, Copy)]
struct Choice {
    name: &'static str,
    equity: f32,
}

#[derive(Default)]
pub struct Analysis {
    /// Why the game has no grades, if it cannot be judged.
    pub withheld: Option<String>,
    pub grades: Vec<Grade>,
    /// The same checker plays, as if there were no cube and no score. Empty unless they were asked
    /// for.
    pub cubeless_grades: Vec<Grade>,
    /// What each side's own rolls were worth to it, in normalised equity. Only a network that knows
    /// about gammons can say.
    pub luck: Option<[f32; 2]>,
}

pub struct Analyst {
    pub player: Box<dyn Player<Backgammon>>,
    /// The player's network, if it knows about gammons. Without one, only checker plays are graded,
    /// and without the cube.
    pub net: Option<NetPlayer<Backgammon>>,
    pub plies: u32,
    pub adds_cubeless_grades: bool,
}

impl Analyst {
    pub fn fork(&self) -> Self {
        Self {
            player: self.player.fork(),
            net: self.net.clone(),
            ..*self
        }
    }

    pub fn analyse(&mut self, game: &Transcript<Backgammon>) -> Result<Analysis> {
        let terms = judged_terms(game);
        let mut analysis = Analysis::default();
        if self.net.is_some() {
            if let Err(reason) = terms.check_can_be_judged() {
                analysis.withheld = Some(reason.to_string());
                return Ok(analysis);
            }
            analysis.luck = Some([0.0; 2]);
        }
        let mut turn = 1;
        for (position, mv) in game.steps(&Backgammon) {
            let position = position.under(terms);
            if let Move::Play(_) = mv {
                let grade = self.grade_play(turn, position, mv)?;
                if self.adds_cubeless_grades {
                    let cubeless = if position.is_cubeful() {
                        self.grade_play(turn, position.cubeless(), mv)?
                    } else {
                        grade.clone()
                    };
                    analysis.cubeless_grades.extend(cubeless);
                }
                analysis.grades.extend(grade);
            } else if let Some(net) = &mut self.net {
                analysis
                    .grades
                    .extend(grade_cube(net, self.plies, turn, position, mv));
            }
            if let (Move::Roll(roller, _), Some(net), Some(sums)) =
                (mv, &mut self.net, &mut analysis.luck)
            {
                let worth = luck::of_roll(net, &position, mv) * f32::from(roller.sign());
                let equity = |worth| position.terms.normalise(roller, position.cube(), worth);
                sums[roller.index()] += equity(worth) - equity(0.0);
            }
            turn += usize::from(matches!(Backgammon.turn(&position), Turn::Decide(_)));
        }
        Ok(analysis)
    }

    fn grade_play(&mut self, turn: usize, position: Position, mv: Move) -> Result<Option<Grade>> {
        let mut plays = Vec::new();
        Backgammon.moves(&position, &mut plays);
        if plays.len() < 2 {
            return Ok(None);
        }
        let ranked = judged_moves(&Backgammon, &mut *self.player, &position, Some(mv))?;
        let (best, top) = ranked[0];
        let played = ranked.iter().find(|(play, _)| *play == mv);
        let own = played.map_or(top, |&(_, own)| own);
        let scores = || ranked.iter().map(|(_, judged)| judged.score);
        let spread = scores().fold(f32::MIN, f32::max) - scores().fold(f32::MAX, f32::min);
        Ok(Some(Grade {
            kind: Kind::Checker,
            turn,
            side: position.on_roll(),
            position,
            played: Backgammon.write_move(&position, mv),
            best: Backgammon.write_move(&position, best),
            loss: top.score - own.score,
            is_counted: spread >= TRIVIAL,
        }))
    }
}

fn judged_terms(game: &Transcript<Backgammon>) -> Terms {
    let mut terms = full_terms(game);
    // The oldest records do not say whether there was a cube.
    terms.has_cube |= game.moves.contains(&Move::Double);
    terms
}

/// Every double of a game, and every one that was missed.
pub fn grade_doubles(
    game: &Transcript<Backgammon>,
    net: &mut dyn Oracle<Backgammon>,
    plies: u32,
) -> Vec<GradedOffer> {
    let (terms, mut doubles) = (judged_terms(game), Vec::new());
    for (at, (position, mv)) in game.steps(&Backgammon).enumerate() {
        if matches!(mv, Move::Roll(..) | Move::Double)
            && let Some(grade) = grade_cube(net, plies, 0, position.under(terms), mv)
            && (mv == Move::Double || grade.loss > 0.0)
        {
            doubles.push(GradedOffer {
                at,
                played: grade.played,
                best: grade.best,
                loss: grade.loss,
            });
        }
    }
    doubles
}

/// A roll is graded as the decision not to double.
fn grade_cube(
    net: &mut dyn Oracle<Backgammon>,
    plies: u32,
    turn: usize,
    position: Position,
    mv: Move,
) -> Option<Grade> {
    let is_answer = position.is_doubled();
    let may_double = position.may_double();
    // Keeping a dead cube is no decision, but turning it is one.
    let is_live = position
        .terms
        .is_cube_live_for(position.on_roll, position.cube);
    let is_decision = is_answer || may_double && (is_live || mv == Move::Double);
    let decision = is_decision.then(|| CubeDecision::of(net, &position, plies))?;
    let choice = |name, equity| Choice { name, equity };
    let take = choice("take", -decision.double_take);
    let pass = choice("pass", -decision.double_pass);
    let double = choice("double", decision.doubled());
    let no_double = choice("no double", decision.no_double);
    // A beaver that the rules do not allow counts as a take.
    let beaver = decision.double_beaver;
    let beaver = beaver.map_or(take, |equity| choice("beaver", -equity));
    let better = |a: Choice, b: Choice| if b.equity > a.equity { b } else { a };
    let (played, other) = match mv {
        Move::Drop => (pass, better(take, beaver)),
        Move::Beaver => (beaver, better(take, pass)),
        Move::Take => (take, better(pass, beaver)),
        Move::Double => (double, no_double),
        _ => (no_double, double),
    };
    let lead = played.equity - other.equity;
    Some(Grade {
        kind: Kind::Cube,
        turn,
        side: Backgammon.turn(&position).side()?,
        position,
        played: played.name.into(),
        best: if lead >= 0.0 { played.name } else { other.name }.into(),
        loss: if lead >= 0.0 { 0.0 } else { -lead },
        is_counted: !matches!(mv, Move::Roll(..)) || lead.abs() >= TRIVIAL && lead <= OBVIOUS,
    })
}
