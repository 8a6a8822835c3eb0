//! Ties in tuning, and rungs in a game whose own recipe has a falling step size.

use crate::process::assert_has;
use crate::sandbox::Sandbox;

/// Such step sizes move no weight, so all the settings score alike.
const TIED: &str = "
    games = 4
    network.hidden = 4
    evaluation = { every = 4, games = 4, diagnostic_games = 0 }
    confirm = { tune = 'learner.alpha', seeds = [9], rungs = [2], keep = 0.5, metric = 'reference_error' }
";

#[test]
fn a_key_that_a_variant_fixes_is_not_at_the_edge_of_its_grid() {
    let sandbox = Sandbox::tiny(
        "confirm = { tune = ['learner.alpha', 'learner.lambda'], seeds = [7] }\n\
         variants = [{ learner.alpha = 0.1, sweep.learner.lambda = [0, 1] }]",
    );
    let warnings = sandbox.json("run trial.toml")["report"]["warnings"].to_string();
    assert!(!warnings.contains("at the edge"), "{warnings}");
}

#[test]
fn a_tie_is_told_and_broken_alike_in_any_order() {
    for alphas in ["[3e-30,1e-30,2e-30]", "[2e-30,3e-30,1e-30]"] {
        let sandbox = Sandbox::new(TIED);
        let line = format!("run trial.toml --set sweep.learner.alpha={alphas}");
        let news = String::from_utf8(sandbox.command(&line).output().unwrap().stderr).unwrap();
        let report = sandbox.json("report checkpoints/trial");
        let winner = &report["configurations"][0];
        assert_eq!(winner["settings"]["learner.alpha"], 1e-30);
        for told in [news.replace('\n', " "), report["warnings"].to_string()] {
            assert_has(&told, "After 2 games, tuning found 3 settings tied");
            assert_has(&told, "(alpha=1e-30) over the others (alpha=2e-30)");
        }
    }
}

#[test]
fn a_constant_schedule_allows_rungs_over_the_step_size() {
    let sandbox = Sandbox::new(
        "game = 'ultimate'\ngames = 48\nnetwork.hidden = 4\n\
         evaluation = { games = 4, opponents = ['random'], diagnostic_games = 0 }",
    );
    let tune = "run trial.toml --set sweep.learner.alpha=[.01,.02] \
                --set confirm={tune=learner.alpha,seeds=[9],rungs=[16]}";
    sandbox.refuse(tune, "constant");
    sandbox.succeed(&format!("{tune} --set learner.schedule=constant"));

    sandbox.succeed("run trial.toml --set name=flat --set learner.final_alpha=0.002");
    sandbox.succeed(
        "run trial.toml --set name=constant --set learner.schedule=constant --set games=32",
    );
    sandbox.succeed("run trial.toml --set name=constant --set learner.schedule=constant");
    let [flat, constant] = ["flat", "constant"]
        .map(|name| sandbox.final_weights(&format!("checkpoints/{name}/default/seed-1")));
    assert!(flat == constant);
}
