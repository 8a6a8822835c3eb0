//! Damages sound input at random and feeds it to every parser of ours, which may refuse it but must
//! not panic.
//!
//! It is brief by default. `FUZZ_SECONDS=180 cargo test --release fuzz` gives each parser that
//! long.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use tdlab_core::game::{Game, Playable, Transcript};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream};
use tdlab_experiment::Experiment;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::chess::{Chess, Position};
use tdlab_games::pentagame::Pentagame;
use tdlab_games::{GameKind, backgammon};
use tdlab_net::Checkpoint;
use tdlab_play::{Table, judged_moves, load_net, load_player, record};

const BRIEF: u64 = 1500;
/// What trips parsers, and what means something to ours, with `|` between them.
const SNIPPETS: &str = "é|½|\u{feff}|\0|\r|\n| |-|0|1|9|255|4294967296|1e308|-1|nan|\
                        \"|\\|(|)|{|}|[|]|:|/|*|=|.|(4)|bar|Doubles Takes";

fn damaged(samples: &[Vec<u8>], stream: &mut Stream) -> Vec<u8> {
    let snippets: Vec<&str> = SNIPPETS.split('|').collect();
    let mut bytes = samples[stream.below(samples.len())].clone();
    for _ in 0..1 + stream.below(4) {
        let span = |bytes: &[u8], stream: &mut Stream| {
            let start = stream.below(bytes.len() + 1);
            let longest = [2, 2, 12, 200][stream.below(4)];
            start..bytes.len().min(start + stream.below(longest))
        };
        let donor = &samples[stream.below(samples.len())];
        let filling = match stream.below(4) {
            0 => Vec::new(),
            1 => vec![b' ' + stream.below(95) as u8],
            2 => snippets[stream.below(snippets.len())].into(),
            _ => donor[span(donor, stream)].into(),
        };
        bytes.splice(span(&bytes, stream), filling);
    }
    bytes
}

/// `read` says whether it accepted its input, which it must for every undamaged sample.
fn fuzz(samples: &[impl AsRef<[u8]>], read: impl Fn(&[u8]) -> bool) {
    let samples: Vec<Vec<u8>> = samples.iter().map(|own| own.as_ref().into()).collect();
    for sample in &samples {
        assert!(read(sample), "refused: {}", String::from_utf8_lossy(sample));
    }
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let started = Instant::now();
    let mut number = 0;
    while number < BRIEF || started.elapsed().as_secs() < seconds {
        let input = damaged(&samples, &mut Stream::new(1, Purpose::Search, number));
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&input)));
        assert!(outcome.is_ok(), "{:?}", String::from_utf8_lossy(&input));
        number += 1;
    }
}

fn fuzz_text(samples: &[impl AsRef<[u8]>], read: impl Fn(&str) -> bool) {
    fuzz(samples, |bytes| read(&String::from_utf8_lossy(bytes)));
}

fn fuzz_file(samples: &[impl AsRef<[u8]>], read: impl Fn(&Path) -> bool) {
    let file = tempfile::Builder::new().prefix("file").tempfile().unwrap();
    fuzz(samples, |bytes| {
        std::fs::write(&file, bytes).unwrap();
        read(file.path())
    });
}

fn games<G: Playable>(game: &G, player: &str) -> Vec<Transcript<G>> {
    let player = load_player(game, player).unwrap();
    let mut table = Table::new(game, [&*player; 2]);
    table.start = game.read_start("money").unwrap_or_else(|_| game.start());
    let play = |number| {
        let moves = table.record(1, number).unwrap();
        Transcript::new(["Ann".into(), "Bo".into()], moves)
    };
    (0..4).map(play).collect()
}

fn first_is_sound<G: Playable>(games: &[Transcript<G>]) -> bool {
    let is_sound = |game: &Transcript<G>| game.problem.is_none() && !game.moves.is_empty();
    games.first().is_some_and(is_sound)
}

/// Whatever is read must also be fit to write.
fn fuzz_import<G: Playable>(game: &G, extra: &str) {
    let mut samples = Vec::new();
    for one in games(game, "champion") {
        samples.push(game.export(&[one]).unwrap());
    }
    samples.push(extra.into());
    fuzz_text(&samples, |text| {
        let games = game.import(text);
        game.export(&games);
        first_is_sound(&games)
    });
}

#[test]
fn match_files() {
    fuzz_import(
        &Backgammon,
        "Game 1\n a : 0  b : 0\n 1) 00:  63: 24/18 13/10\n 2) 21: 24/21 55: 8/3(2) 6/1*(2)\n 3) 66: Cannot Move Doubles => 2\n 4) Beavers => 4 Raccoons => 8\n Wins 8 points\n\
         ; [Jacoby \"On\"]\n7 point match\nGame 1\n a : 6  b : 2\n 1) 31: ???? Wins 4016 point\nGame 2\n b : 3  a : 6",
    );
}

#[test]
fn pgn() {
    fuzz_import(
        &Chess,
        "[FEN \"8/8/8/8/8/k7/8/K6R w - - 0 1\"]\n1. Rh3 *\n{a} 1.e4 e6 (1... f5 $2) 2. Ng1f3!? ; b\n2... e8e7 ½-½",
    );
}

#[test]
fn position_strings() {
    let samples = [
        "4HPwATDgc/ABMA",
        "AwAAEAEAAAAAAA:cIkFAAAAAAAE",
        "XGID=-b----E-C---eE---c-e----B-:0:0:1:52:0:0:0:0:10",
        "XGID=-b----E-C---eE---c-e----B-:1:1:1:00:2:5:0:9:10",
        "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    ];
    let pubeval = load_player(&Backgammon, "pubeval").unwrap();
    let champion = load_net(&Backgammon, "champion").unwrap();
    fuzz_text(&samples, |text| {
        if let Ok(position) = text.parse::<Position>() {
            Chess.diagram(&position);
            return true;
        }
        let Ok(position) = backgammon::Position::from_any_id(text) else {
            return false;
        };
        let mut rolls = Vec::new();
        Backgammon.chances(&position, &mut rolls);
        Backgammon.diagram(&position);
        if Backgammon.turn(&position).side().is_some() {
            let decision = CubeDecision::of(&mut champion.clone(), &position, 0);
            assert!(decision.no_double.is_finite());
        }
        for (roll, _) in rolls.into_iter().step_by(7) {
            let rolled = Backgammon.after(&position, roll);
            judged_moves(&Backgammon, &mut *pubeval.fork(), &rolled, None).unwrap();
        }
        true
    });
}

#[test]
fn experiment_files_and_overrides() {
    let samples = [
        include_str!("../../experiments/width-study.toml"),
        concat!(
            "game = 'chess'\n",
            include_str!("../../crates/games/src/chess/defaults.toml")
        ),
        "[[variants]]\ngames = 1e3\nsweep.\"learner.alpha\" = [1, 2]\n[search]\nsamples = 2\n\"learner.lambda\" = { min = 0.1, max = 1, scale = \"log\" }",
        "learner.method=tdc\nlearner.options.beta=0.1\nnetwork.model=residual\nnetwork.options.blocks=1\nnetwork.hidden=2",
        "evaluation.opponents=[random,champion@1]\nseeds=[1,2]\nnetwork.hidden=[4,5]\nname=x\ngame=pong",
    ];
    let plans = |experiment: Result<Experiment>| {
        let experiment = experiment?;
        experiment.plan(&GameKind::named(&experiment.game)?, Path::new(""))
    };
    fuzz_file(&samples, |path| {
        let bytes = std::fs::read(path).unwrap();
        let lines = Vec::from_iter(String::from_utf8_lossy(&bytes).lines().map(String::from));
        let as_file = plans(Experiment::load(Some(path), &[]));
        let as_overrides = plans(Experiment::load(None, &lines));
        as_file.is_ok() || as_overrides.is_ok()
    });
}

fn saved_record<G: Playable>(game: &G, player: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    record::save(game, &games(game, player)[0], file.path()).unwrap();
    std::fs::read(file.path()).unwrap()
}

#[test]
fn records_and_checkpoints() {
    let samples = [
        saved_record(&Backgammon, "champion"),
        saved_record(&Pentagame, "random"),
        include_bytes!("../data/format-1/net.safetensors").into(),
    ];
    fuzz_file(&samples, |path| {
        let readings = [
            record::load(&Backgammon, path).is_ok_and(|games| first_is_sound(&games)),
            record::load(&Pentagame, path).is_ok_and(|games| first_is_sound(&games)),
            Checkpoint::load(&Backgammon, path).is_ok(),
        ];
        readings.contains(&true)
    });
}
