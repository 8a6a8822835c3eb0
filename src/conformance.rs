//! What every game and encoder must do, checked on random games. The built-in games pass these same
//! checks.
//!
//! ```
//! tdlab::conformance::check_game(&tdlab::game::pong::Pong::default())?;
//! # Ok::<(), tdlab::Error>(())
//! ```

use std::iter::zip;
use std::sync::Arc;

pub use tdlab_core::game::perft;
use tdlab_core::game::{
    Candidate, Candidates, Chance, Encoder, Game, Input, Playable, Side, Transcript, Turn, draw,
    encode_each, guarded, listed,
};
use tdlab_core::{Error, Result, Stream, fault};
use tdlab_experiment::Config;
use tdlab_games::GameKind;
use tdlab_learn::Trainer;
use tdlab_net::Device;
use tdlab_play::names::built_in_names;
use tdlab_play::{Table, load_player};

const GAMES: u64 = 8;

/// Returns early with an error that says what is wrong, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($problem:tt)*) => {
        if !$condition {
            return Err(Error::Failed(format!($($problem)*)));
        }
    };
}

/// Checks a game's rules, notation, encoders, baselines and default settings. The error names the
/// first fault.
pub fn check_game<G: Playable>(game: &G) -> Result<()> {
    fault::catch_in_game(G::NAME, || {
        for number in 0..GAMES {
            let moves = random_game(game, number)?;
            let again = random_game(game, number)?;
            require!(again == moves, "the same dice gave two different games");
            check_notation(game, &Transcript::new(Default::default(), moves))?;
        }
        let encoders = game.encoders();
        require!(!encoders.is_empty(), "`Playable::encoders` lists none");
        for (name, encoder) in encoders {
            check_named_encoder(game, name, encoder)?;
        }
        check_players(game)?;
        check_training(game)
    })
}

/// Checks that an encoder's inputs are in range, and that ranking a move shows the network the same
/// position as learning from it does.
pub fn check_encoder<G: Playable>(game: &G, encoder: impl Encoder<G> + 'static) -> Result<()> {
    let name = std::any::type_name_of_val(&encoder);
    fault::catch_in_game(G::NAME, || {
        check_named_encoder(game, name, Arc::new(encoder))
    })
}

/// Plays at random, and checks the rules at every step.
fn random_game<G: Playable>(game: &G, number: u64) -> Result<Vec<G::Move>> {
    let mut stream = Stream::from_seed(number);
    let (mut state, mut played) = (game.start(), Vec::new());
    loop {
        let mv = match game.turn(&state) {
            Turn::Over(points) => {
                require!(
                    points.unsigned_abs() <= G::MAX_POINTS,
                    "a game ended with {points} points, past `MAX_POINTS`"
                );
                let is_declared = points != 0 || G::HAS_DRAWS;
                require!(is_declared, "a game was drawn, but `HAS_DRAWS` is false");
                return Ok(played);
            }
            Turn::Chance(_) => checked_event(game, &state, played.is_empty(), &mut stream),
            Turn::Decide(_) => checked_move(game, &state, &mut stream),
        };
        let mv = mv.map_err(|error| {
            Error::Failed(format!("{error}, in this state:\n{}", game.diagram(&state)))
        })?;
        game.apply(&mut state, mv);
        played.push(mv);
        let most = G::LONGEST_GAME;
        require!(
            played.len() <= most,
            "a random game had not ended after {most} moves"
        );
    }
}

fn checked_event<G: Game>(
    game: &G,
    state: &G::State,
    is_first: bool,
    stream: &mut Stream,
) -> Result<G::Move> {
    let chance = G::CHANCE;
    require!(
        chance == Chance::Throughout || chance == Chance::AtTheStart && is_first,
        "chance has a turn, but `Game::CHANCE` is {chance:?}"
    );

    let mut chances = Vec::new();
    game.chances(state, &mut chances);
    let count = chances.len();
    require!(
        count > 0 && chances.iter().all(|&(_, weight)| weight > 0),
        "`chances` must list events with weights above 0"
    );
    game.chances(state, &mut chances);
    let is_cleared = chances.len() == count;
    require!(is_cleared, "`chances` must clear its list first");
    let expected = draw(&chances, &mut stream.clone());
    require!(
        game.draw_chance(state, stream, &mut chances) == expected,
        "`draw_chance` does not agree with `chances`"
    );
    Ok(expected)
}

fn checked_move<G: Game>(game: &G, state: &G::State, stream: &mut Stream) -> Result<G::Move> {
    let mut moves = listed(game, state);
    let first_listing = moves.clone();
    require!(
        !moves.is_empty(),
        "`moves` listed none, though a side is to decide; list a pass"
    );
    game.moves(state, &mut moves);
    require!(
        moves == first_listing,
        "`moves` must clear its list first, and always list the same order"
    );
    let has_repeat = (1..moves.len()).any(|at| moves[..at].contains(&moves[at]));
    require!(!has_repeat, "`moves` listed one move twice");
    let mut forcing = Vec::new();
    game.forcing_moves(state, &mut forcing);
    require!(
        forcing.is_empty() || G::HAS_FORCING_MOVES,
        "there are forcing moves, but `HAS_FORCING_MOVES` is false"
    );
    let are_legal = forcing.iter().all(|mv| moves.contains(mv));
    require!(are_legal, "`forcing_moves` listed a move that is not legal");
    Ok(moves[stream.below(moves.len())])
}

fn check_notation<G: Playable>(game: &G, transcript: &Transcript<G>) -> Result<()> {
    for (state, mv) in transcript.steps(game) {
        let (text, diagram) = (game.write_move(&state, mv), game.diagram(&state));
        require!(!diagram.is_empty(), "`diagram` gave no text");
        let is_drawable = game.picture(&state).is_on_its_board();
        require!(
            is_drawable,
            "`picture` put a shape off its board, in:\n{diagram}"
        );
        // Two ways of playing one roll may be written alike, if they lead to the same position.
        let outcome = |mv| {
            let next = game.after(&state, mv);
            (game.turn(&next), game.diagram(&next))
        };
        let read = game.read_move(&state, &text);
        require!(
            read.is_ok_and(|read| read == mv || outcome(read) == outcome(mv)),
            "`{text}` does not read back as the move that it was written for, in:\n{diagram}"
        );
        let nonsense = game.read_move(&state, "no such move");
        require!(nonsense.is_err(), "`read_move` accepted nonsense");
    }
    Ok(())
}

/// Stands in for an encoder, trusted or not, so that its inputs are checked.
struct Untrusted<G>(Arc<dyn Encoder<G>>);

impl<G: Game> Encoder<G> for Untrusted<G> {
    fn inputs(&self) -> usize {
        self.0.inputs()
    }

    fn viewpoint(&self, game: &G, state: &G::State) -> Side {
        self.0.viewpoint(game, state)
    }

    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>) {
        self.0.encode(game, state, out);
    }

    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        self.0.encode_moves(game, state, moves, out);
    }
}

fn check_named_encoder<G: Playable>(
    game: &G,
    name: &str,
    encoder: Arc<dyn Encoder<G>>,
) -> Result<()> {
    let encoder = guarded(name, Arc::new(Untrusted(encoder)))?;
    let dense = |candidates: &Candidates, at: usize| {
        let mut values = vec![0.0; encoder.inputs()];
        let (shared, changes) = (candidates.shared.row(0), candidates.changes.row(at));
        for input in shared.iter().chain(changes) {
            values[input.index as usize] += input.value;
        }
        values
    };
    for number in 0..GAMES {
        let transcript = Transcript::<G>::new(Default::default(), random_game(game, number)?);
        for (state, _) in transcript.steps(game) {
            let Turn::Decide(_) = game.turn(&state) else {
                continue;
            };
            let moves = listed(game, &state);
            let (mut ranked, mut whole) = (Candidates::default(), Candidates::default());
            encoder.encode_moves(game, &state, &moves, &mut ranked);
            encode_each(&*encoder, game, &state, &moves, &mut whole);
            for (at, &mv) in moves.iter().enumerate() {
                let has_same_inputs = || {
                    let mut pairs = zip(dense(&ranked, at), dense(&whole, at));
                    pairs.all(|(a, b)| (a - b).abs() < 1e-5)
                };
                require!(
                    ranked.kinds[at] == whole.kinds[at]
                        && (matches!(whole.kinds[at], Candidate::Over(_)) || has_same_inputs()),
                    "the encoder `{name}` shows `{}` otherwise in `encode_moves` than in \
                     `encode`, from:\n{}",
                    game.write_move(&state, mv),
                    game.diagram(&state)
                );
            }
        }
    }
    Ok(())
}

/// Each player that needs no other program plays a game that can be written and read back.
fn check_players<G: Playable>(game: &G) -> Result<()> {
    let (random, programs) = (load_player(game, "random")?, game.programs());
    for name in built_in_names(game) {
        if programs.iter().any(|(program, _)| *program == name) {
            continue;
        }
        let player = load_player(game, &name.replace("uct-1000", "uct-5"))?;
        let moves = Table::new(game, [&*player, &*random]).record(1, 0)?;
        check_notation(game, &Transcript::new(Default::default(), moves))?;
    }
    Ok(())
}

/// The game's own recipe learns something, and the same on any number of threads.
fn check_training<G: Playable>(game: &G) -> Result<()> {
    let kind = GameKind::of(game.clone());
    let config = Config::defaults_of(&kind)?;
    config.clone().checked(&kind)?;
    let mut learner = config.learner;
    learner.batch = 8;
    let mut results = Vec::new();
    for threads in [1, 2] {
        let mut trainer = Trainer::new(game, &config.network, &learner, 8, 1, Device::Cpu)?;
        let before = trainer.checkpoint()?.saved.weights;
        tdlab_core::stop::thread_pool(threads)?.install(|| trainer.play_wave())?;
        let after = trainer.checkpoint()?.saved.weights;
        require!(
            after != before,
            "eight games with the default settings moved no weight"
        );
        results.push(after);
    }
    require!(
        results[0] == results[1],
        "training depends on the threads; all chance must come from `Game::chances`"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;
    use tdlab_games::pentagame::Pentagame;
    use tdlab_games::pong::Pong;
    use tdlab_games::ultimate::Ultimate;

    use super::*;

    #[test]
    fn every_game_conforms() {
        check_game(&Backgammon).unwrap();
        check_game(&Ultimate).unwrap();
        check_game(&Pentagame).unwrap();
        check_game(&Chess).unwrap();
        check_game(&Pong::default()).unwrap();
    }
}
