//! The legal plays of a roll, one for each distinct result.
//!
//! Sets of points are bit masks, with bit `p` for the mover's point `p`.

use fearless_simd::{Level, dispatch};

use super::position::{Checkers, HOME_POINTS, points_in};
use super::{BAR, Dice, Move, OFF, Play, Position, Step};

/// The points from 1 to 24.
pub(crate) const BOARD: u32 = (1 << BAR) - 2;

/// What decides where the mover can go.
#[derive(Clone, Copy)]
struct Terrain {
    /// The mover's points and bar.
    occupied: u32,
    /// Points that the opponent has not made.
    open: u32,
    /// Points with one opposing checker.
    blots: u32,
}

impl Terrain {
    #[inline(always)]
    fn of(position: &Position) -> Self {
        let opposing =
            |count| position.opposing().with_at_least(count).reverse_bits() >> (31 - BAR);
        let open = BOARD & !opposing(2);
        Self {
            occupied: position.own().with_at_least(1),
            open,
            blots: open & opposing(1),
        }
    }

    /// Where a checker can play `die` from.
    #[inline(always)]
    fn sources(self, die: u8) -> u32 {
        let movable = if self.occupied >> BAR == 0 {
            self.occupied
        } else {
            1 << BAR
        };
        let mut sources = movable & self.open << die;
        if self.occupied >> (HOME_POINTS + 1) == 0 && self.occupied != 0 {
            // A die bears off from its own point or, when no checker stands that far back, from the
            // rearmost.
            let rearmost = self.occupied.ilog2();
            sources |= self.occupied & 1 << rearmost.min(die.into());
        }
        sources
    }

    #[inline(always)]
    fn step(self, from: u8, die: u8) -> Step {
        let to = from.saturating_sub(die);
        Step {
            from,
            to,
            die,
            hits: self.blots >> to & 1 == 1,
        }
    }

    /// Lists the plays that follow a first step with a second, from each of `sources`.
    #[inline(always)]
    fn add_second_steps(self, first: Step, die: u8, mut sources: u32, plays: &mut Vec<Move>) {
        let begun = Play::PASS.then(0, first);
        // Counting them first spares a check of the list's room for each.
        plays.extend((0..sources.count_ones()).map(move |_| {
            let from = sources.trailing_zeros() as u8;
            sources &= sources - 1;
            Move::Play(begun.then(1, self.step(from, die)))
        }));
    }

    #[inline(always)]
    fn after(self, step: Step, empties_source: bool) -> Self {
        let occupied = self.occupied & !(u32::from(empties_source) << step.from) | 1 << step.to;
        Self {
            occupied: occupied & !(1 << OFF),
            open: self.open,
            blots: self.blots & !(1 << step.to),
        }
    }
}

pub(super) fn generate(position: &Position, dice: Dice, plays: &mut Vec<Move>) {
    // Newer processors have single instructions for much of this work on bits.
    dispatch!(Level::new(), _simd => list_plays(position, dice, plays));
}

#[inline(always)]
fn list_plays(position: &Position, dice: Dice, plays: &mut Vec<Move>) {
    let terrain = Terrain::of(position);
    if dice.is_double() {
        let mut search = DoubleSearch {
            own: position.own(),
            die: dice.high(),
            most_steps: 0,
            plays,
        };
        return search.run(terrain);
    }
    play_both_dice(position.own(), terrain, dice, plays);
    // Failing both dice, the larger must be played if it can be, and then the smaller.
    for die in [dice.high(), dice.low()] {
        if plays.is_empty() {
            let steps = points_in(terrain.sources(die)).map(|from| terrain.step(from, die));
            plays.extend(steps.map(|step| Move::Play(Play::PASS.then(0, step))));
        }
    }
    if plays.is_empty() {
        plays.push(Move::Play(Play::PASS));
    }
}

#[inline(always)]
fn play_both_dice(own: &Checkers, terrain: Terrain, dice: Dice, plays: &mut Vec<Move>) {
    let (high, low) = (dice.high(), dice.low());
    let mut repeats = Repeats::default();
    // With the smaller die first, a second step that could have come first gives nothing new.
    for (first_die, second_die, done) in [(high, low, 0), (low, high, terrain.sources(high))] {
        for from in points_in(terrain.sources(first_die)) {
            let first = terrain.step(from, first_die);
            let next = terrain.after(first, own[from] == 1);
            let sources = repeats.new_sources(first, second_die, next.sources(second_die) & !done);
            next.add_second_steps(first, second_die, sources, plays);
        }
    }
}

/// Spots the two ways in which different pairs of steps reach one position.
#[derive(Default)]
struct Repeats {
    /// Points from which one checker has played both dice, without a hit on the way.
    journeys: u32,
    /// Whether two checkers have been borne off. The dice decide which two, whatever their order.
    two_off: bool,
}

impl Repeats {
    /// Those of the second step's sources that lead to a new position.
    #[inline(always)]
    fn new_sources(&mut self, first: Step, second_die: u8, sources: u32) -> u32 {
        let only_if = |condition: bool, points: u32| points * u32::from(condition);
        // The second step may carry the same checker on, refill its point, or bear off another.
        let onward = sources & only_if(!first.hits, 1 << first.to);
        let refill = sources & (1 << first.from) << second_die;
        let also_off = sources & only_if(first.to == OFF, (2 << second_die) - 1);
        let repeated = only_if(self.journeys >> first.from & 1 == 1, onward)
            | self.journeys & refill
            | only_if(self.two_off, also_off);
        self.journeys |= only_if(onward != 0, 1 << first.from) | refill;
        self.two_off |= also_off != 0;
        sources & !repeated
    }
}

/// Plays a double from the back forwards, which reaches every result exactly once.
struct DoubleSearch<'a> {
    own: &'a Checkers,
    die: u8,
    most_steps: usize,
    plays: &'a mut Vec<Move>,
}

/// The first steps of a double.
#[derive(Clone, Copy)]
struct Beginning {
    play: Play,
    taken: usize,
    terrain: Terrain,
    latest_source: u8,
    /// How many checkers have come to each point, and how many have left it, in two bits a point.
    arrivals: u64,
    departures: u64,
}

impl DoubleSearch<'_> {
    #[inline(always)]
    fn run(&mut self, terrain: Terrain) {
        let none = Beginning {
            play: Play::PASS,
            taken: 0,
            terrain,
            latest_source: BAR,
            arrivals: 0,
            departures: 0,
        };
        for from in self.sources(none) {
            let one = self.extended(none, from);
            for from in self.sources(one) {
                let two = self.extended(one, from);
                for from in self.sources(two) {
                    let three = self.extended(two, from);
                    for from in self.sources(three) {
                        let last = three.terrain.step(from, self.die);
                        self.plays.push(Move::Play(three.play.then(3, last)));
                    }
                }
            }
        }
    }

    /// Where the next step can start. If nowhere, the beginning is a whole play, unless another has
    /// more steps.
    #[inline(always)]
    fn sources(&mut self, so_far: Beginning) -> impl Iterator<Item = u8> + use<> {
        let sources = so_far.terrain.sources(self.die) & ((2 << so_far.latest_source) - 1);
        let steps_in_all = so_far.taken + usize::from(sources != 0);
        if steps_in_all > self.most_steps {
            self.most_steps = steps_in_all;
            self.plays.clear();
        }
        if so_far.taken == self.most_steps && sources == 0 {
            self.plays.push(Move::Play(so_far.play));
        }
        points_in(sources)
    }

    #[inline(always)]
    fn extended(&self, so_far: Beginning, from: u8) -> Beginning {
        let step = so_far.terrain.step(from, self.die);
        let at_source = |counts: u64| (counts >> (2 * from) & 3) as u8;
        let is_last_there =
            self.own[from] + at_source(so_far.arrivals) == at_source(so_far.departures) + 1;
        Beginning {
            play: so_far.play.then(so_far.taken, step),
            taken: so_far.taken + 1,
            terrain: so_far.terrain.after(step, is_last_there),
            latest_source: from,
            arrivals: so_far.arrivals + (1 << (2 * step.to)),
            departures: so_far.departures + (1 << (2 * from)),
        }
    }
}

impl Position {
    /// The steps that one die allows, whatever they leave for the other dice.
    #[doc(hidden)]
    pub fn steps(&self, die: u8) -> impl Iterator<Item = Step> + use<> {
        let terrain = Terrain::of(self);
        points_in(terrain.sources(die)).map(move |from| terrain.step(from, die))
    }
}
