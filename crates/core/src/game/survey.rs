//! What a game, an encoder and a hand-written player do over some fixed random games: their
//! fingerprints.
//!
//! Runs and checkpoints store these, so a change to anything here would disown them all.

use std::any::TypeId;
use std::sync::{Arc, Mutex, PoisonError};

use super::{
    Baseline, Candidate, Candidates, Encoder, Game, Input, Player, Side, Turn, draw, list_moves,
};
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
    /// no bearing on it.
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

/// All that the rules have said in some games.
#[derive(Default)]
struct Log {
    answers: Vec<u8>,
    /// `First`'s points in each game.
    results: Vec<i8>,
}

impl Log {
    fn note(&mut self, number: i32) {
        self.answers.extend(number.to_le_bytes());
    }

    /// `stalls` is whether the move that has led to this turn does.
    fn note_turn(&mut self, turn: Turn, stalls: bool) {
        let number = match turn {
            Turn::Decide(side) => 1000 + side.index() as i32,
            Turn::Chance(side) => 2000 + side.index() as i32,
            Turn::Over(points) => points.into(),
        };
        self.note(if stalls { number + 10_000 } else { number });
    }
}

/// Plays random games until `budget` moves have been listed.
fn play<G: Game>(game: &G, budget: usize, visit: &mut dyn FnMut(Decision<G>)) -> Log {
    let mut log = Log::default();
    let (mut moves, mut forcing, mut chances) = (Vec::new(), Vec::new(), Vec::new());
    let (mut listed, mut decisions) = (0, 0);
    while listed < budget {
        let mut stream = Stream::new(1, Purpose::Fingerprint, log.results.len() as u64);
        let mut state = game.start();
        for _ in 0..MOST_TURNS {
            let turn = game.turn(&state);
            log.note_turn(turn, false);
            listed += 1;
            match turn {
                Turn::Over(_) => break,
                Turn::Chance(_) => {
                    game.chances(&state, &mut chances);
                    for &(_, weight) in &chances {
                        log.note(weight as i32);
                    }
                    listed += chances.len();
                    game.apply(&mut state, draw(&chances, &mut stream));
                }
                Turn::Decide(_) => {
                    list_moves(game, &state, &mut moves);
                    game.forcing_moves(&state, &mut forcing);
                    log.note(moves.len() as i32);
                    log.note(forcing.len() as i32);
                    for &mv in &moves {
                        log.note_turn(game.turn(&game.after(&state, mv)), game.stalls(&state, mv));
                    }
                    listed += moves.len();
                    let next = game.after(&state, moves[stream.below(moves.len())]);
                    visit(Decision {
                        state: &state,
                        moves: &moves,
                        next: &next,
                        game_number: log.results.len(),
                        is_sampled: decisions % SAMPLED_DECISIONS == 0,
                    });
                    decisions += 1;
                    state = next;
                }
            }
        }
        log.results.push(game.turn(&state).result().unwrap_or(0));
    }
    log
}

/// All that an encoder has said in some games.
struct Encodings {
    /// For each input. Each position gets a random weight, so the sums are the same however an
    /// encoder orders or splits its inputs.
    sums: Vec<f64>,
    weights: Stream,
    /// The positions of the first games.
    games: [Vec<(Vec<Input>, Side)>; RECORDED_GAMES],
}

impl Encodings {
    fn new(inputs: usize) -> Self {
        Self {
            sums: vec![0.0; inputs],
            weights: Stream::new(2, Purpose::Fingerprint, 0),
            games: Default::default(),
        }
    }

    fn add(&mut self, viewpoint: Side, lists: &[&[Input]]) {
        let weight = [self.weights.fraction(), self.weights.fraction()][viewpoint.index()] - 0.5;
        for input in lists.iter().copied().flatten() {
            self.sums[input.index as usize] += weight * f64::from(input.value);
        }
    }

    fn add_decision(&mut self, candidates: &Candidates) {
        for open in candidates.open_of(0) {
            if let Candidate::Open(viewpoint) = candidates.kinds[open.number] {
                self.add(viewpoint, &[open.shared, open.changes]);
            }
        }
    }

    fn add_position(&mut self, game_number: usize, inputs: &[Input], viewpoint: Side) {
        self.add(viewpoint, &[inputs]);
        if let Some(positions) = self.games.get_mut(game_number) {
            positions.push((inputs.to_vec(), viewpoint));
        }
    }

    fn into_survey(self, log: Log) -> Survey {
        let mut recorded = Vec::new();
        for (number, (all, points)) in self.games.into_iter().zip(log.results).enumerate() {
            let stride = all.len().div_ceil(RECORDED_POSITIONS[number]).max(1);
            let positions = all.into_iter().step_by(stride).collect();
            recorded.push(RecordedGame { positions, points });
        }
        let sums: Vec<f32> = self.sums.iter().map(|&sum| sum as f32).collect();
        Survey {
            game: files::fingerprint([log.answers]),
            encoder: Sketch::of(&sums, TOLERANCE),
            recorded,
        }
    }
}

impl Survey {
    /// It is made once for each game and encoder, since every checkpoint that is saved or loaded
    /// needs it.
    pub fn of<G: Game>(game: &G, encoder_name: &str, encoder: &dyn Encoder<G>) -> Arc<Self> {
        let make = |budget| Self::make(game, encoder, budget);
        Self::cached(TypeId::of::<G>(), encoder_name, &make)
    }

    fn cached(game: TypeId, encoder_name: &str, make: &dyn Fn(usize) -> Self) -> Arc<Self> {
        type Key = (TypeId, String, Survey);
        static MADE: Mutex<Vec<(Key, Arc<Survey>)>> = Mutex::new(Vec::new());

        let key = (game, encoder_name.to_owned(), make(MOVES_AT_A_GLANCE));
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, survey)) = made.iter().find(|(known, _)| *known == key) {
            return survey.clone();
        }
        let survey = Arc::new(make(MOVES));
        made.push((key, survey.clone()));
        survey
    }

    fn make<G: Game>(game: &G, encoder: &dyn Encoder<G>, budget: usize) -> Self {
        let mut encodings = Encodings::new(encoder.inputs());
        let (mut inputs, mut candidates) = (Vec::new(), Candidates::default());
        let log = play(game, budget, &mut |decision| {
            if decision.is_sampled {
                candidates.clear();
                encoder.encode_moves(game, decision.state, decision.moves, &mut candidates);
                encodings.add_decision(&candidates);
            }
            if game.turn(decision.next).result().is_none() {
                inputs.clear();
                encoder.encode(game, decision.next, &mut inputs);
                let viewpoint = encoder.viewpoint(game, decision.next);
                encodings.add_position(decision.game_number, &inputs, viewpoint);
            }
        });
        encodings.into_survey(log)
    }
}

impl<G: Game> Baseline<G> {
    /// How it plays by its scores, and the scores that it gives.
    #[doc(hidden)]
    pub fn habits(&self, game: &G) -> Vec<f32> {
        let plies = self.plies.map_or(-1.0, |plies| plies as f32);
        let mut numbers = vec![self.pick as u8 as f32, plies];
        play(game, MOVES_FOR_A_PLAYER, &mut |decision| {
            if decision.is_sampled {
                for &mv in decision.moves {
                    numbers.push(compressed((self.score)(game, decision.state, mv)));
                }
            }
        });
        numbers
    }
}

/// The same for a lab's player: its scores and its choices. A failure is for a match to report.
pub fn habits_of<G: Game>(game: &G, player: &mut dyn Player<G>) -> Vec<f32> {
    let mut stream = Stream::new(0, Purpose::Choices, 0);
    let mut numbers = Vec::new();
    play(game, MOVES_FOR_A_PLAYER, &mut |decision| {
        if decision.is_sampled {
            let scores = player.scores(decision.state, decision.moves);
            numbers.extend(scores.into_iter().flatten().map(compressed));
            let choice = player.choose(decision.state, decision.moves, &mut stream);
            numbers.extend(choice.map(|index| index as f32));
        }
    });
    numbers
}

/// A huge score for a win must not drown the others.
fn compressed(score: f32) -> f32 {
    score.clamp(-1e9, 1e9).asinh()
}
