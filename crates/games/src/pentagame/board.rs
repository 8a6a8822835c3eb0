//! The 100 stops, and the ways between them.
//!
//! Stops 0 to 4 are the corners and 5 to 9 the goals, by colour. Twenty chains of further stops
//! join these ten junctions.

use tdlab_core::game::members;

/// A set of stops.
pub type Stops = u128;

pub const STOPS: u8 = 100;
pub const ALL: Stops = (1 << STOPS) - 1;
const JUNCTIONS: usize = 10;

pub const fn goal(colour: usize) -> u8 {
    5 + colour as u8
}

/// Consecutively numbered stops that lead from one junction to another.
#[derive(Clone, Copy)]
pub struct Chain {
    pub ends: [usize; 2],
    pub stops: Stops,
}

const fn chain(from: usize, to: usize, stops: Stops) -> Chain {
    let ends = [from, to];
    Chain { ends, stops }
}

pub static CHAINS: [Chain; 20] = {
    let mut chains = [chain(0, 0, 0); 20];
    let mut c = 0;
    while c < 5 {
        chains[c] = chain(c, (c + 1) % 5, 0b111 << (10 + 3 * c));
        chains[5 + c] = chain(5 + c, 5 + (c + 1) % 5, 0b111 << (25 + 3 * c));
        chains[10 + 2 * c] = chain(c, 5 + (c + 2) % 5, 0b11_1111 << (40 + 12 * c));
        chains[11 + 2 * c] = chain(c, 5 + (c + 3) % 5, 0b11_1111 << (46 + 12 * c));
        c += 1;
    }
    chains
};

/// The chain that a stop is in, unless it is a junction.
#[inline]
pub fn chain_of(stop: u8) -> Option<&'static Chain> {
    (usize::from(stop) >= JUNCTIONS).then(|| &CHAINS[chain_number(stop.into())])
}

#[inline]
fn chain_number(stop: usize) -> usize {
    if stop < 40 {
        (stop - JUNCTIONS) / 3
    } else {
        10 + (stop - 40) / 6
    }
}

/// Where a stop is drawn, in a ring of radius 1 with `y` downwards and white's corner at the top.
pub fn place(stop: u8) -> [f32; 2] {
    /// The inner crossings of a regular pentagram lie at 1 / φ².
    const INNER: f32 = 0.381_966;
    let polar = |fifths: f32, radius: f32| {
        let (sin, cos) = (fifths * std::f32::consts::TAU / 5.0).sin_cos();
        [radius * sin, -radius * cos]
    };
    let junction = |at: usize| polar(at as f32, if at < 5 { 1.0 } else { -INNER });
    let Some(Chain { ends, stops }) = chain_of(stop) else {
        return junction(stop.into());
    };
    // The junctions are drawn larger, so each takes a little more than a stop's room.
    let share = ((u32::from(stop) - stops.trailing_zeros()) as f32 + 1.4)
        / (stops.count_ones() as f32 + 1.8);
    let [from, to] = ends.map(junction);
    if ends[1] < 5 {
        polar(ends[0] as f32 + share, 1.0)
    } else {
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    }
}

static NEIGHBOURS: [Stops; STOPS as usize] = {
    let mut neighbours = [0; STOPS as usize];
    let mut at = 0;
    while at < CHAINS.len() {
        let Chain { ends, stops } = CHAINS[at];
        let (mut previous, mut stop) = (ends[0], stops.trailing_zeros() as usize);
        while previous != ends[1] {
            let is_in_chain = stops >> stop & 1 == 1;
            let next = if is_in_chain { stop } else { ends[1] };
            neighbours[previous] |= 1 << next;
            neighbours[next] |= 1 << previous;
            previous = next;
            stop += 1;
        }
        at += 1;
    }
    neighbours
};

/// The other stops that can be reached from `from` with nothing in between.
pub fn reach(from: u8, occupied: Stops) -> Stops {
    let (mut reached, mut frontier): (Stops, Stops) = (1 << from, 1 << from);
    while frontier != 0 {
        let next = members(frontier).fold(0, |next, stop| next | NEIGHBOURS[stop]) & !reached;
        reached |= next;
        frontier = next & !occupied;
    }
    reached & !(1 << from)
}

/// How many occupied stops lie between anywhere and each goal.
pub struct Routes {
    occupied: Stops,
    /// For each junction and then each colour, the fewest on a route to that colour's goal, both
    /// ends included. Sixteen colours fill a vector.
    from_junction: [[u8; 16]; JUNCTIONS],
}

/// Lets the routes from junction `near` go by way of `far`, past `added` more obstacles.
#[inline]
fn relax(routes: &mut [[u8; 16]; JUNCTIONS], near: usize, far: usize, added: u8) {
    let onward = routes[far];
    for (known, onward) in routes[near].iter_mut().zip(&onward) {
        *known = (*known).min(onward + added);
    }
}

impl Routes {
    #[inline]
    pub fn new(occupied: Stops) -> Self {
        const FAR: u8 = 100;
        let toll = |junction: usize| (occupied as u16 >> junction & 1) as u8;
        let mut tolls = [0; CHAINS.len()];
        for stop in members(occupied >> JUNCTIONS) {
            tolls[chain_number(JUNCTIONS + stop)] += 1;
        }
        let mut from_junction = [[FAR; 16]; JUNCTIONS];
        for colour in 0..5 {
            from_junction[5 + colour][colour] = toll(5 + colour);
        }
        loop {
            let before = from_junction;
            for (&Chain { ends: [a, b], .. }, &between) in CHAINS.iter().zip(&tolls) {
                relax(&mut from_junction, a, b, between + toll(a));
                relax(&mut from_junction, b, a, between + toll(b));
            }
            if before == from_junction {
                return Self {
                    occupied,
                    from_junction,
                };
            }
        }
    }

    /// The fewest occupied stops that a piece on `stop` meets on its way to the goal of `colour`,
    /// the goal included.
    #[inline]
    pub fn obstacles(&self, stop: u8, colour: usize) -> u8 {
        let Some(Chain { ends, stops }) = chain_of(stop) else {
            return self.from_junction[usize::from(stop)][colour] - 1;
        };
        let others = self.occupied & stops & !(1 << stop);
        let behind = (others & ((1 << stop) - 1)).count_ones() as u8;
        let ahead = others.count_ones() as u8 - behind;
        (behind + self.from_junction[ends[0]][colour])
            .min(ahead + self.from_junction[ends[1]][colour])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_board_has_its_110_edges() {
        let ends: u32 = NEIGHBOURS.iter().map(|set| set.count_ones()).sum();
        assert_eq!(ends, 220);
        assert_eq!(members(NEIGHBOURS[0]).collect::<Vec<_>>(), [10, 24, 40, 46]);
    }

    #[test]
    fn obstacles_are_counted_as_by_flooding_past_one_at_a_time() {
        let mut stream = tdlab_core::Stream::new(1, tdlab_core::random::Purpose::Choices, 0);
        for _ in 0..500 {
            let (stop, colour) = (stream.below(100) as u8, stream.below(5));
            let occupied = (0..25).fold(1 << stop, |set: Stops, _| set | 1 << stream.below(100));
            let (mut left, mut passed) = (occupied & !(1 << stop), 0);
            while stop != goal(colour) && reach(stop, left) & !left & 1 << goal(colour) == 0 {
                (left, passed) = (left & !reach(stop, left), passed + 1);
            }
            assert_eq!(Routes::new(occupied).obstacles(stop, colour), passed);
        }
    }
}
