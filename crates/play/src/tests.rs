mod endless;
mod repeats;

use tdlab_core::Stream;
use tdlab_core::game::{Game, Playable, Transcript};
use tdlab_core::random::Purpose;
use tdlab_games::backgammon::samples::{briefly_trained, rolled};
use tdlab_games::backgammon::{Backgammon, Position};
use tdlab_net::Checkpoint;

use super::*;

fn player(name: &str) -> Box<dyn Player<Backgammon>> {
    load_player(&Backgammon, name).unwrap()
}

#[test]
fn a_deterministic_player_scores_exactly_zero_against_itself() {
    let result = Match::new(&Backgammon, [&*player("pubeval"), &*player("PubEval@0")])
        .games(200)
        .play()
        .unwrap();
    assert_eq!(
        (
            result.games,
            result.raw.wins.mean(),
            result.raw.points.mean()
        ),
        (200, 0.5, 0.0)
    );
    assert_eq!(result.raw.points.variance(), Some(0.0));
}

#[test]
fn random_play_has_its_known_strength() {
    let result = Match::new(&Backgammon, [&*player("random"), &*player("pubeval")])
        .games(2000)
        .play()
        .unwrap();
    assert!(
        result.raw.wins.mean() < 0.01 && (result.raw.points.mean() + 2.51).abs() < 0.06,
        "{result:?}"
    );
    let error = grading::reference_error(&Backgammon, &mut *player("random")).unwrap();
    assert!((error - 268.0).abs() < 15.0, "{error}");
}

#[test]
fn minimax_beats_its_own_evaluation_without_the_search() {
    let result = Match::new(&Backgammon, [&*player("minimax"), &*player("minimax@0")])
        .games(400)
        .in_parallel()
        .play()
        .unwrap();
    assert!(result.raw.points.interval().unwrap().0 > 0.0, "{result:?}");
}

#[test]
fn a_match_does_not_depend_on_the_threads() {
    let players = [player("random"), player("random")];
    let contest = || {
        Match::new(&Backgammon, [&*players[0], &*players[1]])
            .games(901)
            .seed(5)
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    assert_eq!(
        pool.install(|| contest().in_parallel().play().unwrap()),
        contest().play().unwrap()
    );
}

#[test]
fn luck_has_mean_zero_over_the_rolls() {
    let mut meter = NetPlayer::new(&Backgammon, briefly_trained());
    let mut chances = Vec::new();
    for state in [
        Backgammon.start(),
        Position::from_id("4HPwAVDQ5+ADIA").unwrap(),
        Position::from_id("AwAAEAEAAAAAAA").unwrap(),
    ] {
        Backgammon.chances(&state, &mut chances);
        let lucks: Vec<_> = chances
            .iter()
            .map(|&(roll, ways)| {
                let luck = meter.luck(&state, roll);
                [luck.wins, luck.points].map(|luck| luck * f64::from(ways))
            })
            .collect();
        assert!(lucks.iter().any(|luck| luck[1].abs() > 0.01));
        assert!((0..2).all(|kind| lucks.iter().map(|luck| luck[kind]).sum::<f64>().abs() < 1e-4));
    }
}

#[test]
fn luck_adjustment_keeps_the_mean_and_narrows_the_interval() {
    let (net, pubeval) = (
        NetPlayer::new(&Backgammon, briefly_trained()),
        player("pubeval"),
    );
    let contest = || Match::new(&Backgammon, [&net, &*pubeval]).in_parallel();
    let short = contest().games(600).luck_judge(Some(&net)).play().unwrap();
    let (raw, adjusted) = (short.raw.points, short.luck_adjusted.unwrap().points);
    assert!(
        adjusted.variance().unwrap() < 0.6 * raw.variance().unwrap(),
        "{short:?}"
    );
    let long = contest().games(20_000).seed(2).play().unwrap().raw.points;
    assert!(
        tdlab_core::stats::Difference::between(&adjusted, &long)
            .unwrap()
            .p_value()
            > 0.001,
        "{adjusted:?} {long:?}"
    );
}

#[test]
fn a_net_takes_an_outright_win() {
    // 6/off 5/off wins, and 6/1 5/off does not.
    let mut position = rolled("AwAAgAIAAAAAAA", "65");
    let mut net = NetPlayer::new(&Backgammon, briefly_trained());
    let ranked = ranked_moves(&Backgammon, &mut net, &position).unwrap();
    let moves: Vec<_> = ranked.iter().rev().map(|(mv, _)| *mv).collect();
    let chosen = moves[net
        .choose(&position, &moves, &mut Stream::new(1, Purpose::Choices, 0))
        .unwrap()];
    assert_eq!((ranked.len(), ranked[0]), (2, (chosen, 1.0)));
    Backgammon.apply(&mut position, chosen);
    assert_eq!(Backgammon.turn(&position), tdlab_core::game::Turn::Over(1));
}

#[test]
fn searching_and_the_cube_keep_a_players_handicap_and_memory() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use tdlab_core::game::Side;
    use tdlab_games::backgammon::Move;

    static REVIEWS: AtomicUsize = AtomicUsize::new(0);
    struct Mindful;

    impl Player<Backgammon> for Mindful {
        fn scores(&mut self, _: &Position, moves: &[Move]) -> tdlab_core::Result<Vec<f32>> {
            Ok(vec![0.0; moves.len()])
        }
        fn handicap(&self, _: Side) -> Option<Move> {
            Some(Move::Double)
        }
        fn remembers(&self) -> bool {
            true
        }
        fn review(&mut self, _: &[Move]) {
            REVIEWS.fetch_add(1, Ordering::Relaxed);
        }
        fn fork(&self) -> Box<dyn Player<Backgammon>> {
            Box::new(Self)
        }
    }

    let wrappers: [Box<dyn Player<Backgammon>>; 3] = [
        Box::new(expectimax::Expectimax::new(
            &Backgammon,
            Box::new(Mindful),
            1,
            expectimax::Filter::POINTS,
        )),
        Box::new(alpha_beta::SearchPlayer {
            game: Backgammon,
            judge: Box::new(Mindful),
            plies: 1,
            varies: false,
        }),
        Backgammon.complete_player(Box::new(Mindful), None, 0),
    ];
    for mut wrapper in wrappers {
        assert!(wrapper.remembers() && wrapper.handicap(Side::First) == Some(Move::Double));
        wrapper.review(&[]);
    }
    assert_eq!(REVIEWS.load(Ordering::Relaxed), 3);
}

#[test]
fn a_record_reads_back_and_damage_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.json");
    let moves = Table::new(&Backgammon, [&*player("pubeval"), &*player("random")])
        .record(1, 1)
        .unwrap();
    record::save(
        &Backgammon,
        &Transcript::new(["Zoë".into(), "random".into()], moves.clone()),
        &path,
    )
    .unwrap();
    let read = record::load(&Backgammon, &path).unwrap().remove(0);
    assert_eq!(
        (read.moves, read.details.players[0].as_str()),
        (moves, "Zoë")
    );

    let sound: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for (field, value, cause) in [
        ("/moves/1", "24/1".into(), "entry 2"),
        ("/result", serde_json::Value::Null, "`result`"),
        ("/game", "chess".into(), "game of chess"),
        ("/format", 99.into(), "later tdlab"),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(field).unwrap() = value;
        std::fs::write(&path, damaged.to_string()).unwrap();
        let message = record::load(&Backgammon, &path).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_checkpoint_reads_back_and_damage_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.safetensors");
    let saved = briefly_trained();
    saved.save(&path).unwrap();
    let read = Checkpoint::load(&Backgammon, &path).unwrap();
    assert_eq!(
        (&read.saved.weights, read.config(), read.games()),
        (&saved.saved.weights, saved.config(), saved.games())
    );

    let sound = std::fs::read(&path).unwrap();
    let with = |old: &str, new: &str| {
        let at = sound
            .windows(old.len())
            .position(|window| window == old.as_bytes())
            .unwrap();
        [&sound[..at], new.as_bytes(), &sound[at + new.len()..]].concat()
    };
    for (bytes, cause) in [
        (sound[..sound.len() - 9].to_vec(), "damaged"),
        (b"hello".to_vec(), "not a tdlab checkpoint"),
        (
            [&sound[..sound.len() - 4], &f32::NAN.to_le_bytes()].concat(),
            "NaN",
        ),
        (
            with(r#"hidden\":40"#, r#"hidden\":41"#),
            "needs F32 [196, 41]",
        ),
        (with("backgammon", "background"), "plays background"),
        (with(r#"format\":1"#, r#"format\":7"#), "later tdlab"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let error = Checkpoint::load(&Backgammon, &path).err().unwrap();
        assert!(
            matches!(&error, tdlab_core::Error::Input(message) if message.contains(cause)),
            "{error}"
        );
    }
}
