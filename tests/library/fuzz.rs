//! Damages sound input at random and feeds it to every parser of ours, which may refuse it but must
//! not panic.
//!
//! It is brief by default. `FUZZ_SECONDS=180 cargo test --release fuzz` gives each parser that
//! long.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use tdlab_core::Stream;
use tdlab_core::game::{Game, Playable, Transcript};
use tdlab_core::random::Purpose;
use tdlab_experiment::Experiment;
use tdlab_games::backgammon;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::chess::{Chess, Position};
use tdlab_games::pentagame::Pentagame;
use tdlab_net::Checkpoint;
use tdlab_play::{Table, load_net, load_player, ranked_moves, record};

const BRIEF: u64 = 1500;
/// What trips parsers, and what means something to ours.
const SNIPPETS: [&str; 32] = [
    "é",
    "½",
    "\u{feff}",
    "\0",
    "\r",
    "\n",
    " ",
    "-",
    "0",
    "1",
    "9",
    "255",
    "4294967296",
    "1e308",
    "-1",
    "nan",
    "\"",
    "\\",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ":",
    "/",
    "*",
    "=",
    ".",
    "(4)",
    "bar",
    "Doubles Takes",
];

fn damaged(samples: &[Vec<u8>], stream: &mut Stream) -> Vec<u8> {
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
            2 => SNIPPETS[stream.below(SNIPPETS.len())].into(),
            _ => donor[span(donor, stream)].into(),
        };
        bytes.splice(span(&bytes, stream), filling);
    }
    bytes
}

fn fuzz(samples: impl IntoIterator<Item = impl Into<Vec<u8>>>, read: impl Fn(&[u8])) {
    let (samples, started): (Vec<Vec<u8>>, _) = (
        samples.into_iter().map(Into::into).collect(),
        Instant::now(),
    );
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    for number in
        (0..).take_while(|&number| number < BRIEF || started.elapsed().as_secs() < seconds)
    {
        let input = damaged(&samples, &mut Stream::new(1, Purpose::Search, number));
        assert!(
            catch_unwind(AssertUnwindSafe(|| read(&input))).is_ok(),
            "{:?}",
            String::from_utf8_lossy(&input)
        );
    }
}

fn fuzz_text(samples: impl IntoIterator<Item = impl Into<Vec<u8>>>, read: impl Fn(&str)) {
    fuzz(samples, |bytes| read(&String::from_utf8_lossy(bytes)));
}

fn fuzz_file(samples: impl IntoIterator<Item = impl Into<Vec<u8>>>, read: impl Fn(&Path)) {
    let file = tempfile::Builder::new().prefix("file").tempfile().unwrap();
    fuzz(samples, |bytes| {
        std::fs::write(&file, bytes)
            .map(|()| read(file.path()))
            .unwrap()
    });
}

fn games<G: Playable>(game: &G, player: &str) -> Vec<Transcript<G>> {
    let player = load_player(game, player).unwrap();
    let mut table = Table {
        start: game.read_start("money").unwrap_or_else(|_| game.start()),
        ..Table::new(game, [&*player; 2])
    };
    (0..4)
        .map(|number| {
            Transcript::new(
                ["Ann".into(), "Bo".into()],
                table.record(1, number).unwrap(),
            )
        })
        .collect()
}

/// Whatever is read must also be fit to write.
fn fuzz_import<G: Playable>(game: &G, extra: &str) {
    let samples = games(game, "champion")
        .into_iter()
        .map(|one| game.export(&[one]).unwrap());
    fuzz_text(samples.chain([extra.into()]), |text| {
        drop(game.export(&game.import(text)))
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
    fuzz_text(samples, |text| {
        if let Ok(position) = backgammon::Position::from_any_id(text) {
            let mut rolls = Vec::new();
            Backgammon.chances(&position, &mut rolls);
            Backgammon.diagram(&position);
            if Backgammon.turn(&position).side().is_some() {
                assert!(
                    CubeDecision::of(&mut champion.clone(), &position, 0)
                        .no_double
                        .is_finite()
                );
            }
            for (roll, _) in rolls.into_iter().step_by(7) {
                ranked_moves(
                    &Backgammon,
                    &mut *pubeval.fork(),
                    &Backgammon.after(&position, roll),
                )
                .unwrap();
            }
        }
        if let Ok(position) = text.parse::<Position>() {
            Chess.diagram(&position);
        }
    });
}

#[test]
fn experiment_files_and_overrides() {
    let samples = [
        include_str!("../../experiments/width-study.toml"),
        include_str!("../../crates/games/src/chess/defaults.toml"),
        "[[variants]]\ngames = 1e3\nsweep.\"learner.alpha\" = [1, 2]\n[search]\nsamples = 2\n\"learner.lambda\" = { min = 0.1, max = 1, scale = \"log\" }",
        "learner.method=tdc\nlearner.options.beta=0.1\nnetwork.model=residual\nnetwork.options.blocks=1\nnetwork.hidden=2",
        "evaluation.opponents=[random,minimax@1]\nseeds=[1,2]\nnetwork.hidden=4,5\nname=x\ngame=pong",
    ];
    fuzz_file(samples, |path| {
        let lines: Vec<String> = String::from_utf8_lossy(&std::fs::read(path).unwrap())
            .lines()
            .map(String::from)
            .collect();
        for experiment in [
            Experiment::load(Some(path), &[]),
            Experiment::load(None, &lines),
        ]
        .into_iter()
        .flatten()
        {
            if let Ok(game) = tdlab_games::GameKind::named(&experiment.game) {
                experiment.plan(&game, Path::new("")).ok();
            }
        }
    });
}

#[test]
fn records_and_checkpoints() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let saved = |result: tdlab_core::Result<()>| {
        result
            .map(|()| std::fs::read(file.path()).unwrap())
            .unwrap()
    };
    let samples = [
        saved(record::save(
            &Backgammon,
            &games(&Backgammon, "champion")[0],
            file.path(),
        )),
        saved(record::save(
            &Pentagame,
            &games(&Pentagame, "random")[0],
            file.path(),
        )),
        include_bytes!("../../tests/data/format-1/net.safetensors").into(),
    ];
    fuzz_file(samples, |path| {
        drop((
            record::load(&Backgammon, path),
            record::load(&Pentagame, path),
            Checkpoint::load(&Backgammon, path),
        ))
    });
}
