//! Training against an opponent, and from a file of positions.

use serde_json::json;

use crate::json::Json;
use crate::process::assert_has;
use crate::sandbox::{RUN, Sandbox, TINY};

const TRAIN: &str = "run trial.toml --only 0";
/// Each side has one checker left, which any roll bears off.
const LAST_ROLL: &str = "AQAABAAAAAAAAA";
const RACE: &str = "4HMAAOBzAAAAAA";

fn plies(sandbox: &Sandbox, options: &str) -> f64 {
    sandbox.succeed(&format!("{TRAIN} {options}"));
    crate::json::parse(&sandbox.status(RUN))["plies"].number()
}

#[test]
fn each_opponent_gives_its_own_run_which_resumes_exactly() {
    let mut seen = Vec::new();
    for learner in [
        "opponent = 'self'",
        "opponent = 'pubeval'",
        "opponent = 'random', starts = 'starts.txt', start_share = 0.3",
        "opponent = 'champion', targets = 'averaged'",
        "opponent = 'past'",
        "opponent = 'past', method = 'lambda-return', batch = 10, alpha = 0.01",
    ] {
        let sandbox = Sandbox::new(&format!("{TINY}learner = {{ {learner} }}"));
        sandbox.write("starts.txt", RACE);
        sandbox.succeed(&format!("{TRAIN} --set games=240 --out unbroken --jobs 2"));
        for games in [60, 150, 240] {
            sandbox.succeed(&format!("{TRAIN} --set games={games} --jobs 1"));
        }
        assert!(!sandbox.has("checkpoints/trial/set-aside"), "{learner}");
        sandbox.assert_same_run(RUN, &format!("unbroken/{RUN}"));
        assert!(!seen.contains(&sandbox.final_weights(RUN)), "{learner}");
        seen.push(sandbox.final_weights(RUN));
    }
}

#[test]
fn every_game_trains_against_a_player_and_its_past_from_a_start() {
    for (game, opponent, start) in [
        ("backgammon", "minimax", "White 31, 8/5 6/5"),
        ("ultimate", "uct-5", "40, 36"),
        ("pentagame", "racer", ""),
        (
            "chess",
            "material",
            "7k/8/8/8/8/8/8/KQ6 w - - 0 1\ne4, e5, Nf3",
        ),
        ("pong", "tracker-1", ""),
    ] {
        let sandbox = Sandbox::new(&format!(
            "game = '{game}'\ngames = 2\nnetwork.hidden = 4\nlearner.warmup = 0
            evaluation = {{ games = 0, final_games = 0, diagnostic_games = 1 }}
            sweep.learner.opponent = ['{opponent}', 'past']"
        ));
        sandbox.succeed("run trial.toml --only 0-1");
        // Any game's moves make a position, as its records write them.
        let run = "checkpoints/trial/opponent=past/seed-1";
        let record = sandbox.read(&format!("{run}/games/0000000002-1.json"));
        let record = crate::json::parse(&record);
        let moves = Vec::from_iter(record["moves"].list()[..3].iter().map(Json::text));
        sandbox.write("starts.txt", format!("{start}\n{}", moves.join(", ")));
        sandbox.succeed("run trial.toml --only 0-1 --set learner.starts=starts.txt");
    }
}

#[test]
fn the_share_of_games_that_begin_at_a_start_is_as_asked() {
    let sandbox = Sandbox::tiny("learner.starts = 'starts.txt'");
    sandbox.write("starts.txt", LAST_ROLL);
    assert_eq!(plies(&sandbox, ""), 60.0);
    // The opponent has half of these plies, and they count too.
    assert_eq!(plies(&sandbox, "--set learner.opponent=pubeval"), 60.0);

    let none = "--set learner.start_share=0 --set games=400";
    let whole_games = plies(&sandbox, none);
    let plain = Sandbox::tiny("");
    plain.succeed(&format!("{TRAIN} --set games=400"));
    assert!(sandbox.final_weights(RUN) == plain.final_weights(RUN));
    let share = plies(&sandbox, "--set learner.start_share=0.75 --set games=400") / whole_games;
    assert!((0.15..0.45).contains(&share), "{share}");
}

#[test]
fn a_bad_start_or_opponent_is_refused_before_anything_trains() {
    let sandbox = Sandbox::tiny("learner.starts = 'starts.txt'");
    sandbox.refuse(TRAIN, "line 5: `learner.starts` cannot be used: starts.txt");
    for (lines, cause) in [
        (format!("{RACE}\n\n# A note\n4HPwATDgc"), "line 4: "),
        (format!("{RACE}\r\n{RACE} 71"), "line 2: "),
        ("White 31, 8/4 6/5".into(), "line 1: "),
        (format!("White 31, 8/5 6/5, {RACE}"), "line 1: "),
        ("AAAAAgAAAAAAAA".into(), "line 1: the game is over"),
        ("# Nothing yet".into(), "no positions"),
        (format!("{RACE}\n").repeat(100_001), "over 100000 positions"),
    ] {
        sandbox.write("starts.txt", lines);
        sandbox.refuse(TRAIN, cause);
    }
    let plain = Sandbox::tiny("");
    for (options, cause) in [
        ("learner.start_share=0.5", "needs `learner.starts`"),
        ("learner.opponent=nobody", "unknown player `nobody`"),
        ("sweep.learner.opponent=[self,SELF]", "sweep"),
        ("learner.opponent=learning --set game=ultimate", "fixed"),
    ] {
        plain.refuse(&format!("{TRAIN} --set {options}"), cause);
    }
    assert!(!sandbox.has("checkpoints") && !plain.has("checkpoints"));
}

#[test]
fn starts_and_opponents_are_known_by_their_content() {
    let sandbox = Sandbox::trained("seeds = 2");
    let put_rival = |name: &str, seed: u32| {
        let run = format!("checkpoints/trial/default/seed-{seed}");
        sandbox.write(name, sandbox.final_checkpoint(&run));
    };
    let line = |starts: &str, rival: &str| {
        let keys = format!("--set learner.starts={starts} --set learner.opponent={rival}");
        format!("run trial.toml --set name=child {keys}")
    };
    let times = |line: &str| json!(sandbox.json(line)["runs"].each("train_seconds"));
    put_rival("a.safetensors", 1);
    put_rival("b.safetensors", 1);
    sandbox.write("a.txt", RACE);
    sandbox.write(
        "b.txt",
        format!("\u{feff}# Races\r\n\r\n {RACE}  # even\r\n"),
    );
    let (first, moved) = (
        line("a.txt", "a.safetensors"),
        line("b.txt", "b.safetensors"),
    );
    let trained = times(&first);
    assert_eq!(times(&moved), trained);

    sandbox.write("b.txt", LAST_ROLL);
    sandbox.fail(&moved, 0, "since `learner.starts`");
    put_rival("b.safetensors", 2);
    sandbox.fail(&moved, 0, "since `learner.opponent`");
    let all = sandbox.json("report checkpoints/child --all");
    assert_eq!(all["configurations"].list().len(), 3, "{all}");
    assert_eq!(times(&first), trained);

    // A report needs neither file.
    for file in ["a.txt", "a.safetensors"] {
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    assert_eq!(
        sandbox.json("report checkpoints/child")["warnings"],
        json!([])
    );
}

fn lab() -> Sandbox {
    let experiment = "game = 'race'\ngames = 40\nnetwork.hidden = 4\nlearner.opponent = 'Modest'
        evaluation = { every = 20, games = 20, opponents = ['modest'] }";
    Sandbox::new(experiment).of_lab("odd_lab")
}

#[test]
fn a_labs_player_is_an_opponent_whose_edits_are_noticed() {
    let lab = lab();
    lab.succeed("run trial.toml");
    let first = lab.final_weights(RUN);
    let greedy = lab.json("match modest greedy --game race --games 400")["win_rate"].number();
    assert!(greedy != 0.5);
    lab.faulty("player-edit", TRAIN, 0, "");
    assert!(lab.final_weights(RUN) != first);
    lab.fail("run trial.toml", 0, "the player `Modest`");
    assert!(lab.final_weights(RUN) == first);

    let text = lab.succeed("match hitter pubeval --games 100");
    assert_has(&text, "hitter");
    lab.refuse("match hitter random --game race", "modest");
}

#[test]
fn a_program_without_a_labs_player_does_not_take_it_for_changed() {
    let settings = "learner.opponent = 'hitter'\nevaluation.opponents = 'hitter'";
    let lab = Sandbox::tiny(settings).of_lab("odd_lab");
    let own = lab.json("run trial.toml")["report"].take();
    let plain = lab.of_tdlab().json("report checkpoints/trial");
    assert_eq!(plain["answer"], own["answer"]);
    assert_eq!(plain["warnings"], json!([]));
}

#[test]
fn a_labs_faulty_player_is_named() {
    for (fault, cause) in [
        ("player-panic", "the player `modest` panicked: no idea"),
        ("player-count", "the player `modest` gave 1 scores for 2"),
        ("player-nan", "the player `modest` gave a score that is NaN"),
    ] {
        let lab = lab();
        lab.faulty(fault, "match modest random --game race", 1, cause);
        let line = "run trial.toml --set evaluation.opponents=random";
        lab.faulty(fault, line, 1, cause);
    }
    lab().faulty("player-name", TRAIN, 2, "player `past` needs another name");
}

#[test]
fn a_run_that_the_experiment_itself_uses_is_not_pushed_out() {
    let sandbox = Sandbox::trained("");
    for key in ["start_from", "learner.opponent", "evaluation.opponents"] {
        let line = format!("run trial.toml --set network.hidden=9 --set {key}={RUN}");
        sandbox.refuse(&line, "another `name`");
    }
    assert!(!sandbox.has("checkpoints/trial/set-aside"));
    sandbox.succeed(&format!("run trial.toml --set evaluation.opponents={RUN}"));
}

#[test]
fn configurations_with_unequal_parents_are_not_drawn_against_time() {
    let sandbox = Sandbox::trained("");
    let variants = format!("variants=[{{start_from={RUN}}},{{learner.alpha=0.2}}]");
    let json = sandbox.json(&format!("run trial.toml --set name=on --set {variants}"));
    assert_has(json["report"]["warnings"].to_string(), "`start_from`");
    assert!(sandbox.has("plots/on/strength-by-games.png"));
    assert!(!sandbox.has("plots/on/strength-by-time.png"));
}

#[test]
fn a_run_that_uses_none_of_the_starts_outlives_an_edit_to_them() {
    let sandbox =
        Sandbox::tiny("learner.starts = 'starts.txt'\nsweep.learner.start_share = [0, 0.5]");
    for position in [RACE, LAST_ROLL] {
        sandbox.write("starts.txt", position);
        sandbox.succeed("run trial.toml");
    }
    assert!(sandbox.has("checkpoints/trial/set-aside/1/start_share=0.5"));
    assert!(!sandbox.has("checkpoints/trial/set-aside/1/start_share=0"));
}
