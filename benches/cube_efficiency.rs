//! `cargo bench --bench cube_efficiency`: which cube efficiency with contact wins the
//! most money against the built-in one?
//!
//! The champion plays itself without the cube. Each efficiency then turns the cube along those same
//! games, from both sides, so only the games in which the two disagree add any noise.

use tdlab::game::backgammon::cube::Equities;
use tdlab::game::backgammon::cube::janowski::{Model, cube_life};
use tdlab::game::backgammon::{Backgammon, Chances, Cube, OFF, Position, as_oracle};
use tdlab::game::{Game, Side, Turn};
use tdlab::{Result, Sample, Stream};
use tdlab_core::game::Oracle;

const GAMES: usize = 200_000;
const EFFICIENCIES: [f32; 8] = [0.56, 0.60, 0.64, 0.68, 0.72, 0.76, 0.80, 0.84];

/// A position before a roll, and White's chances in it.
type Moment = (Position, Chances);

/// A game's moments, and White's points.
fn self_play(net: &mut dyn Oracle<Backgammon>, dice: &mut Stream) -> (Vec<Moment>, i8) {
    let (mut position, mut moments) = (Backgammon.start(), Vec::new());
    let (mut rolls, mut plays) = (Vec::new(), Vec::new());
    loop {
        let roll = Backgammon.draw_chance(&position, dice, &mut rolls);
        Backgammon.apply(&mut position, roll);
        Backgammon.moves(&position, &mut plays);
        let (play, outputs) = net.best(&position, &plays);
        Backgammon.apply(&mut position, play);
        if let Turn::Over(points) = Backgammon.turn(&position) {
            return (moments, points);
        }
        moments.push((position, outputs.into()));
    }
}

/// What the cube adds in one game to the points of the challenger, who judges it by `efficiency`.
/// Without a `result`, a stake counts at the network's expected points when it is laid: that has far
/// less noise, but trusts the network.
fn gain(moments: &[Moment], result: Option<i8>, challenger: Side, efficiency: f32) -> f32 {
    let terms = Backgammon.start().with_cube().terms;
    let (mut cube, mut gain) = (Cube::default(), 0.0);
    for &(position, chances) in moments {
        let (roller, model) = (position.on_roll(), Model { terms, chances });
        if !terms.is_cube_live_for(roller, cube) {
            continue;
        }
        let (taken, stake) = (cube.taken_by(roller.opponent()), cube.value() as f32);
        let as_judged_by = |judge: Side| {
            let is_tried = judge == challenger && !position.is_race();
            let life = if is_tried {
                efficiency
            } else {
                cube_life(&position)
            };
            let equity = |cube| model.worth(roller, cube, life) / stake;
            let can_score_gammon = position.checkers(roller.opponent(), OFF) == 0;
            Equities {
                no_double: equity(cube).min(if can_score_gammon { f32::INFINITY } else { 1.0 }),
                taken: equity(taken),
                passed: 1.0,
            }
        };
        if as_judged_by(roller).should_double() {
            let points = result
                .map_or(chances, Chances::of_result)
                .of(challenger)
                .points();
            if as_judged_by(roller.opponent()).taken > 1.0 {
                let cashed = if roller == challenger { 1.0 } else { -1.0 };
                return gain + stake * (cashed - points);
            }
            gain += stake * points;
            cube = taken;
        }
    }
    gain
}

#[expect(clippy::print_stdout, reason = "the table is its result")]
fn main() -> Result<()> {
    let mut net = tdlab_play::load_net(&Backgammon, "champion")?;
    let mut dice = Stream::from_seed(1);
    let mut rows = EFFICIENCIES.map(|_| [Sample::default(); 2]);
    for _ in 0..GAMES {
        let (moments, points) = self_play(as_oracle(&mut net), &mut dice);
        for (row, efficiency) in rows.iter_mut().zip(EFFICIENCIES) {
            for (gains, result) in row.iter_mut().zip([None, Some(points)]) {
                let [white, black] =
                    Side::BOTH.map(|side| gain(&moments, result, side, efficiency));
                gains.add(f64::from(white + black) / 2.0);
            }
        }
    }
    println!("Efficiency, and points a game by the network's values and by the games' results");
    for (row, efficiency) in rows.iter().zip(EFFICIENCIES) {
        let cells = row.map(|gains| {
            let margin = gains.interval().map_or(0.0, |it| it.half_width());
            format!("{:+.4} ± {margin:.4}", gains.mean())
        });
        println!("{efficiency:.2}   {}", cells.join("   "));
    }
    Ok(())
}
