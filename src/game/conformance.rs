//! What every game must do, checked on all of them with random games.

use std::fmt::Debug;

use super::*;
use crate::learn::Trainer;
use crate::net::Device;
use crate::play::names::built_in_names;
use crate::play::{Table, load_player};
use crate::random::Purpose;

/// The number of move sequences of exactly this length.
pub fn perft<G: Game>(game: &G, state: &G::State, depth: u32) -> u64 {
    let mut moves = Vec::new();
    if game.turn(state).result().is_none() {
        game.moves(state, &mut moves);
    }
    if depth == 1 {
        moves.len() as u64
    } else {
        moves.iter().map(|&mv| perft(game, &game.after(state, mv), depth - 1)).sum()
    }
}

fn dense(size: usize, lists: &[&[Input]]) -> Vec<f32> {
    let mut values = vec![0.0; size];
    lists.iter().copied().flatten().for_each(|input| values[input.index as usize] += input.value);
    values
}

/// Ranking a move must show the network what learning from its position does.
fn check_encoder<G: Game>(game: &G, encoder: &dyn Encoder<G>, state: &G::State, moves: &[G::Move]) {
    let (mut quick, mut plain) = (Candidates::default(), Candidates::default());
    encoder.encode_moves(game, state, moves, &mut quick);
    encode_each(encoder, game, state, moves, &mut plain);
    assert_eq!(quick.kinds, plain.kinds);
    for at in (0..moves.len()).filter(|&at| matches!(plain.kinds[at], Candidate::Open(_))) {
        let [ours, expected] =
            [&quick, &plain].map(|all| dense(encoder.inputs(), &[all.shared.row(0), all.changes.row(at)]));
        assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}

fn check_rules<G: Playable<Move: Debug, State: PartialEq + Debug>>(game: &G) {
    let (random, encoders) = (load_player(game, "random").unwrap(), game.encoders());
    let (mut table, mut moves, mut forcing) = (Table::new(game, [&*random; 2]), Vec::new(), Vec::new());
    for number in 0..8 {
        let transcript = Transcript::new(Default::default(), table.record(1, number).unwrap());
        assert!(transcript.result(game).unwrap().unsigned_abs() <= G::MAX_POINTS);
        assert_eq!(table.record(1, number).unwrap(), transcript.moves);
        let read = Transcript::new(
            Default::default(),
            Transcript::read_moves(game, &transcript.written_moves(game)).unwrap(),
        );
        assert_eq!(read.end(game), transcript.end(game));
        for (at, (state, _)) in transcript.steps(game).enumerate() {
            assert!(!game.diagram(&state).is_empty() && game.read_move(&state, "no such move").is_err());
            if let Turn::Chance(_) = game.turn(&state) {
                assert!(G::CHANCE == Chance::Throughout || G::CHANCE == Chance::AtTheStart && at == 0);
                let (stream, mut chances) = (Stream::new(number, Purpose::MatchDice, at as u64), Vec::new());
                let drawn = game.draw_chance(&state, &mut stream.clone(), &mut chances);
                game.chances(&state, &mut chances);
                assert_eq!(drawn, draw(&chances, &mut stream.clone()));
                continue;
            }
            game.moves(&state, &mut moves);
            game.forcing_moves(&state, &mut forcing);
            assert!(!moves.is_empty() && (1..moves.len()).all(|at| !moves[..at].contains(&moves[at])));
            assert!(forcing.iter().all(|mv| G::HAS_FORCING_MOVES && moves.contains(mv)));
            encoders.iter().for_each(|(_, encoder)| check_encoder(game, &**encoder, &state, &moves));
        }
    }
}

fn check_players<G: Playable>(game: &G) {
    let (random, programs) = (load_player(game, "random").unwrap(), game.programs());
    let own =
        built_in_names(game).into_iter().filter(|name| programs.iter().all(|(program, _)| program != name));
    for name in own.map(|name| name.replace("uct-1000", "uct-5")) {
        let moves = Table::new(game, [&*load_player(game, &name).unwrap(), &*random]).record(1, 0).unwrap();
        let texts = Transcript::<G>::new(Default::default(), moves.clone()).written_moves(game);
        assert_eq!(Transcript::read_moves(game, &texts).unwrap().len(), moves.len(), "{name}");
    }
}

/// The game's own recipe learns the same on any number of threads.
fn check_training<G: Playable>(game: &G) {
    let config = crate::experiment::Config::for_game(G::NAME);
    let weights = |threads| {
        let learner = crate::learn::LearnerConfig { batch: 8, ..config.learner.clone() };
        let mut trainer = Trainer::new(game, &config.network, &learner, 8, 1, Device::Cpu).unwrap();
        let before = trainer.checkpoint().unwrap().weights;
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| trainer.play_wave());
        Some(trainer.checkpoint().unwrap().weights).filter(|after| *after != before).unwrap()
    };
    assert!(weights(1) == weights(2));
}

#[test]
fn every_game_conforms() {
    for name in GAMES {
        with_game!(name, game => {
            check_rules(&game);
            check_players(&game);
            check_training(&game);
            Ok(())
        })
        .unwrap();
    }
}
