//! What a game, an encoder and a hand-written player do over some fixed random games: their
//! fingerprints.
//!
//! Runs and checkpoints store these, so a change to anything here would disown them all.

use std::any::TypeId;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Baseline, Candidate, Candidates, Encoder, Game, Input, Side, Turn, draw, list_moves};
use crate::files;
use crate::random::{Purpose, Stream};
use crate::sketch::Sketch;

/// The games go on until so many moves have been listed, which takes a few milliseconds.
const MOVES: usize = 150_000;
/// Enough to tell two values of one game's type apart.
const MOVES_AT_A_GLANCE: usize = 1_000;
const MOVES_FOR_A_PLAYER: usize = 20_000;
/// A game that random play has not ended by then is called drawn.
const MOST_TURNS: usize = 2_000;
/// One decision in so many has all its moves encoded or scored.
const SAMPLED_DECISIONS: usize = 8;
const RECORDED_GAMES: usize = 8;
/// The most positions of each. One is long, for a rule that acts otherwise late in a game.
const RECORDED_POSITIONS: [usize; RECORDED_GAMES] = [48, 48, 48, 192, 48, 48, 48, 48];
const TOLERANCE: f32 = 1e-6;

/// Some positions of one game, spread from its start to its end, as a network sees them.
#[derive(Clone, PartialEq)]
pub struct RecordedGame {
    pub positions: Vec<(Vec<Input>, Side)>,
    /// `First`'s points.
    pub points: i8,
}

#[derive(PartialEq)]
pub struct Survey {
    /// A hash of whose turn it was, how many moves there were, and where each led. The notation has
    /// no part in it.
    pub game: String,
    pub encoder: Sketch,
    /// For trying a model and a rule on. There is at least one.
    pub recorded: Vec<RecordedGame>,
}

/// One decision of a random game.
struct Decision<'a, G: Game> {
    state: &'a G::State,
    moves: &'a [G::Move],
    /// After the move that was made.
    next: &'a G::State,
    game_number: usize,
    is_sampled: bool,
}

/// Plays random games until `budget` moves have been listed. Gives all that the rules said, and
/// each game's points.
fn play<G: Game>(
    game: &G,
    budget: usize,
    mut visit: impl FnMut(Decision<G>),
) -> (Vec<u8>, Vec<i8>) {
    let (mut said, mut results) = (Vec::new(), Vec::new());
    let (mut moves, mut forcing, mut chances) = (Vec::new(), Vec::new(), Vec::new());
    let (mut listed, mut decisions) = (0, 0);
    let mut say = |numbers: &[i64]| {
        said.extend(
            numbers
                .iter()
                .flat_map(|&number| (number as i32).to_le_bytes()),
        )
    };
    let turn_as_number = |turn: Turn| match turn {
        Turn::Decide(side) => 1000 + side.index() as i64,
        Turn::Chance(side) => 2000 + side.index() as i64,
        Turn::Over(points) => points.into(),
    };
    while listed < budget {
        let mut stream = Stream::new(1, Purpose::Fingerprint, results.len() as u64);
        let mut state = game.start();
        for _ in 0..MOST_TURNS {
            let turn = game.turn(&state);
            say(&[turn_as_number(turn)]);
            listed += 1;
            match turn {
                Turn::Over(_) => break,
                Turn::Chance(_) => {
                    game.chances(&state, &mut chances);
                    for &(_, weight) in &chances {
                        say(&[weight.into()]);
                    }
                    listed += chances.len();
                    game.apply(&mut state, draw(&chances, &mut stream));
                }
                Turn::Decide(_) => {
                    list_moves(game, &state, &mut moves);
                    game.forcing_moves(&state, &mut forcing);
                    say(&[moves.len() as i64, forcing.len() as i64]);
                    for &mv in &moves {
                        let outcome = turn_as_number(game.turn(&game.after(&state, mv)));
                        say(&[if game.stalls(&state, mv) {
                            outcome + 10_000
                        } else {
                            outcome
                        }]);
                    }
                    listed += moves.len();
                    let next = game.after(&state, moves[stream.below(moves.len())]);
                    let is_sampled = decisions % SAMPLED_DECISIONS == 0;
                    visit(Decision {
                        state: &state,
                        moves: &moves,
                        next: &next,
                        game_number: results.len(),
                        is_sampled,
                    });
                    decisions += 1;
                    state = next;
                }
            }
        }
        results.push(game.turn(&state).result().unwrap_or(0));
    }
    (said, results)
}

impl Survey {
    /// It is made once for each game and encoder, since every checkpoint that is saved or loaded
    /// needs it.
    pub fn of<G: Game>(game: &G, encoder_name: &str, encoder: &dyn Encoder<G>) -> Arc<Self> {
        type Key = (TypeId, String, Survey);
        static MADE: Mutex<Vec<(Key, Arc<Survey>)>> = Mutex::new(Vec::new());

        let glance = Self::make(game, encoder, MOVES_AT_A_GLANCE);
        let key = (TypeId::of::<G>(), encoder_name.to_owned(), glance);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, survey)) = made.iter().find(|(known, _)| *known == key) {
            return survey.clone();
        }
        let survey = Arc::new(Self::make(game, encoder, MOVES));
        made.push((key, survey.clone()));
        survey
    }

    fn make<G: Game>(game: &G, encoder: &dyn Encoder<G>, budget: usize) -> Self {
        // Each position gets a random weight. The sum is the same however an encoder orders or
        // splits its inputs.
        let mut sums = vec![0.0; encoder.inputs()];
        let mut weights = Stream::new(2, Purpose::Fingerprint, 0);
        let mut add = |viewpoint: Side, lists: &[&[Input]]| {
            let weight = [weights.fraction(), weights.fraction()][viewpoint.index()] - 0.5;
            for input in lists.iter().copied().flatten() {
                sums[input.index as usize] += weight * f64::from(input.value);
            }
        };
        let mut positions = vec![Vec::new(); RECORDED_GAMES];
        let (mut inputs, mut candidates) = (Vec::new(), Candidates::default());
        let (said, results) = play(game, budget, |decision| {
            if decision.is_sampled {
                candidates.clear();
                encoder.encode_moves(game, decision.state, decision.moves, &mut candidates);
                for open in candidates.open_of(0) {
                    if let Candidate::Open(viewpoint) = candidates.kinds[open.number] {
                        add(viewpoint, &[open.shared, open.changes]);
                    }
                }
            }
            if game.turn(decision.next).result().is_none() {
                inputs.clear();
                encoder.encode(game, decision.next, &mut inputs);
                let viewpoint = encoder.viewpoint(game, decision.next);
                add(viewpoint, &[&inputs]);
                if let Some(recorded) = positions.get_mut(decision.game_number) {
                    recorded.push((inputs.clone(), viewpoint));
                }
            }
        });
        let record = |((all, points), most): ((Vec<_>, i8), usize)| {
            let stride = all.len().div_ceil(most).max(1);
            RecordedGame {
                positions: all.into_iter().step_by(stride).collect(),
                points,
            }
        };
        Self {
            game: files::fingerprint([said]),
            encoder: Sketch::of(
                &sums.iter().map(|&sum| sum as f32).collect::<Vec<_>>(),
                TOLERANCE,
            ),
            recorded: positions
                .into_iter()
                .zip(results)
                .zip(RECORDED_POSITIONS)
                .map(record)
                .collect(),
        }
    }
}

impl<G: Game> Baseline<G> {
    /// How it plays by its scores, and the scores that it gives.
    #[doc(hidden)]
    pub fn habits(&self, game: &G) -> Vec<f32> {
        let mut numbers = vec![
            self.pick as u8 as f32,
            self.plies.map_or(-1.0, |plies| plies as f32),
        ];
        play(
            game,
            MOVES_FOR_A_PLAYER,
            |Decision {
                 state,
                 moves,
                 is_sampled,
                 ..
             }| {
                // A huge score for a win must not drown the others.
                let squeezed =
                    |&mv: &G::Move| (self.score)(game, state, mv).clamp(-1e9, 1e9).asinh();
                if is_sampled {
                    numbers.extend(moves.iter().map(squeezed));
                }
            },
        );
        numbers
    }
}
