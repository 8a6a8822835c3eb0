//! Reading experiment files. What runs do is tested through the command line, in `tests/cli`.

use std::path::Path;

use tdlab_core::{Error, Result};

use super::*;

pub fn plan(text: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Vec<PlannedRun>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trial.toml");
    std::fs::write(&path, text).unwrap();
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Experiment::load(Some(&path), &overrides)?.plan(&GameKind::usual(), Path::new(""))
}

/// With no file. Spaces part the overrides.
pub fn load(overrides: &str) -> Experiment {
    let overrides: Vec<String> = overrides.split_whitespace().map(String::from).collect();
    Experiment::load(None, &overrides).unwrap()
}

pub fn config_of(overrides: &str) -> Config {
    let experiment = load(overrides);
    let runs = experiment.plan(&GameKind::named(&experiment.game).unwrap(), Path::new(""));
    runs.unwrap().remove(0).config
}

pub fn labels(text: &str, overrides: &[&str]) -> Vec<String> {
    let runs = plan(text, overrides).unwrap();
    runs.into_iter().map(|run| run.label).collect()
}

#[track_caller]
pub fn assert_refused(text: &str, expected: &str) {
    assert_refused_with(text, &[], expected);
}

#[track_caller]
pub fn assert_refused_with(text: &str, overrides: &[&str], expected: &str) {
    match plan(text, overrides).map(|runs| runs.len()) {
        Err(Error::Input(message)) => assert!(message.contains(expected), "{message}"),
        other => panic!("{text} {overrides:?} gave {other:?}"),
    }
}

#[test]
fn an_empty_file_is_the_classic_recipe_on_seed_1() {
    let runs = plan("", &[]).unwrap();
    assert_eq!((runs.len(), runs[0].seed), (1, 1));
    assert_eq!(runs[0].config, Config::default());
    let folder = Path::new("checkpoints/trial/default/seed-1");
    assert_eq!(runs[0].folder.path, folder);
    assert_eq!(load("").name, "backgammon");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "games = 100000\n[network]\noutputs = \"points\"\n[learner]\nlambda = 1.0\n\
                 loss = \"cross-entropy\"\n";
    let typed = "games = 1e5 \nnetwork.outputs = ' Points'\n\"learner.lambda\" = 1\n\
                 learner.loss = 'Cross_Entropy'";
    let marked = format!("\u{feff}{clean}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = plan(clean, &[]).unwrap().remove(0).config;
    for variant in [
        marked.replace('\n', "\r\n").into_bytes(),
        typed.into(),
        utf16,
    ] {
        assert_eq!(plan(variant, &[]).unwrap()[0].config, expected);
    }
}

#[test]
fn an_unknown_key_is_refused_wherever_it_is_with_the_nearest_right_one() {
    let nearest = "did you mean `learner.lambda`?";
    let expected = "trial.toml, line 3: `learner.lamda` is not a known key";
    assert_refused("games = 5\n[learner]\nlamda = 0.5", expected);
    for text in [
        "[learner]\nlamda = 0.5",
        "lambda = 0.5",
        "[network]\nlambda = 0.5",
        "[sweep]\n\"learner.lamda\" = [0.5]",
        "[[variants]]\nlearner.lamda = 0.5",
        "[search]\nsamples = 2\nlearner.lamda = { min = 0, max = 1 }",
        "[confirm.set]\nlearner.lamda = 0.5",
    ] {
        assert_refused(text, nearest);
    }
    assert_refused_with("", &["learner.lamda=0.5"], "--set: `learner.lamda`");
    assert_refused("seed = 3", "did you mean `seeds`?");
    let file = "network = { model = 'residual', hidden = 4096, options.blocks = 16 }";
    assert_refused(file, "its blocks would have");
    let meant = "did you mean `learner.optimiser_options.beta2`?";
    assert_refused("learner.optimizer_options.beta2 = 0.9", meant);
    assert_refused("learner.options = 3", "`learner.options` is a table");
    assert_refused("network.layer_norm = true", "did you mean `network.");
    assert_refused("[lerner]", "`lerner` is not a known key");
}

#[test]
fn values_out_of_range_are_refused_by_key() {
    for (assignment, expected) in [
        ("learner.lambda=nan", "`learner.lambda`"),
        ("learner.alpha=0", "`learner.alpha`"),
        ("learner.alpha=inf", "`learner.alpha`"),
        ("learner.final_alpha=-1", "`learner.final_alpha`"),
        ("learner.alpha=fast", "expected a number"),
        ("learner.batch=0", "`learner.batch`"),
        ("learner.weight_decay=0.1", "adam"),
        ("learner.revive=true", "adam"),
        ("learner.optimiser=muon", "two widths or more"),
        ("learner.replay=7", "lambda-return"),
        ("learner.replay_window=0", "`learner.replay_window`"),
        ("learner.shortlist=3", "averaged"),
        ("network.hidden=0", "`network.hidden`"),
        ("network.hidden=1e9", "`network.hidden`"),
        ("network.hidden=[1,1,1,1,1,1,1,1,1]", "`network.hidden`"),
        ("network.layer_norm=true", "not a known key"),
        ("network.inputs=raw", "tesauro, mover"),
        ("games=-5", "`games`"),
        ("games=2.5", "whole number"),
        ("evaluation.every=0", "`evaluation.every`"),
        ("evaluation.opponents=[nobody]", "unknown player `nobody`"),
        ("seeds=[]", "`seeds`"),
        ("seeds=0", "`seeds`"),
        ("seeds=1e9", "`seeds`"),
        ("learner.average=2", "`learner.average`"),
        ("learner.final_lambda=-1", "`learner.final_lambda`"),
        ("learner.schedule=step", "`linear`, `cosine`, `constant`"),
        ("until.round=0", "`until.round`"),
        ("until.margin=0", "`until.margin`"),
        ("until.round=3", "two or more configurations"),
        ("until.rounds=3", "did you mean `until.round`?"),
        ("seeds=[1,1]", "twice"),
        ("name=../up", "`name`"),
        ("start_from=nowhere", "`start_from`"),
        ("sweep.games=5", "list of values"),
        ("games", "KEY=VALUE"),
    ] {
        assert_refused_with("", &[assignment], expected);
    }
    let expected = "`learner.lambda` must be from 0.0 to 1.0";
    assert_refused_with("", &["learner.lambda=1.5"], expected);
    let expected = "`learner.replay` must be from 0 to 64";
    assert_refused_with("", &["learner.replay=1000"], expected);
    let expected = "traces, lambda-return, true-online, tdc";
    assert_refused_with("", &["learner.method=sarsa"], expected);
    let expected = "`conv`, an unknown model; this program has: mlp, residual";
    assert_refused_with("", &["network.model=conv"], expected);
    let expected = "not an option of the model `mlp`, which has: none";
    assert_refused_with("", &["network.options.blocks=2"], expected);
    let expected = "not an option of the rule `traces`";
    assert_refused_with("", &["learner.options.beta=0.1"], expected);
    let file = "learner.batch = 60000\nnetwork.hidden = 4000";
    assert_refused(file, "GiB of traces");
    let file = "[sweep]\n\n\"learner.lambda\" = [0.5, 2]";
    assert_refused(file, "line 3: `learner.lambda`");
}

#[test]
fn options_are_swept_searched_and_filled_in() {
    let text = "network.model = 'Residual'\nlearner.method = 'tdc'\n";
    let swept = format!("{text}[sweep.learner.options]\nbeta = [0, 0.1]");
    let runs = plan(swept, &[]).unwrap();
    let settings = runs[1].config.settings();
    assert_eq!(runs[1].label, "options.beta=0.1");
    assert_eq!(settings["learner.options.beta"], 0.1.into());
    assert_eq!(settings["network.options.blocks"], 2.into());
    let search =
        format!("{text}search.samples = 9\nsearch.network.options.blocks = {{ min = 1, max = 2 }}");
    assert_eq!(labels(&search, &[]).len(), 2);
    let expected = "line 4: `learner.options.max` is not an option";
    assert_refused(&format!("{text}[learner.options]\nmax = 1"), expected);
    let expected = "the rule `tdc` refuses its settings";
    assert_refused_with(text, &["learner.options.beta=-1"], expected);
    let expected = "the model `residual` refuses its settings";
    assert_refused_with(text, &["network.hidden=[4,4]"], expected);
}

#[test]
fn a_huge_sweep_is_refused_before_it_is_expanded() {
    let values = format!("{:?}", Vec::from_iter(1..=1000));
    let text = ["games", "network.hidden", "learner.batch", "learner.warmup"]
        .map(|key| format!("sweep.{key} = {values}\n"));
    assert_refused(&text.concat(), "limit of 10000 runs");
}

#[test]
fn grids_variants_and_seeds_multiply() {
    let text = "seeds = [7, 8]\nsweep.learner.lambda = [0, 0.5]\n\
                [[variants]]\nnetwork.hidden = 80\nlearner.alpha = 0.1\n\
                [[variants]]\nnetwork.hidden = [16, 8]\nsweep.learner.alpha = [0.2, 0.4]";
    let runs = plan(text, &[]).unwrap();
    let seeds: Vec<u64> = runs.iter().map(|run| run.seed).collect();
    assert_eq!(seeds, [[7; 6], [8; 6]].concat());
    assert_eq!(runs[5].label, "hidden=16-8, alpha=0.4, lambda=0.5");
    assert_eq!(runs[5].config.network.hidden, [16, 8]);
    assert_eq!(runs[5].config.learner.alpha, 0.4);
    let folder = &runs[11].folder.path;
    assert!(folder.ends_with("hidden=16-8,alpha=0.4,lambda=0.5/seed-8"));
}

#[test]
fn an_override_holds_in_every_run() {
    let text =
        "sweep.network.hidden = [80, 160]\n[[variants]]\nlearner.alpha = 0.3\nlearner.lambda = 0.1";
    let runs = plan(text, &["network.hidden=40", "learner.alpha = 0.5"]).unwrap();
    assert_eq!(runs.len(), 1);
    assert_eq!(runs[0].config.network.hidden, [40]);
    assert_eq!(runs[0].config.learner.alpha, 0.5);
    let text = "search.samples = 3\nsearch.games = { min = 1, max = 99 }";
    assert_eq!(labels(text, &["games=5"]), [""]);
    let swept = labels("", &["sweep.network.outputs=[win,points]"]);
    assert_eq!(swept, ["outputs=win", "outputs=points"]);
}

#[test]
fn random_search_is_reproducible_and_follows_its_scale() {
    let text = "[search]\nsamples = 400\n\
                learner.alpha = { min = 0.001, max = 10, scale = \"log\" }\n\
                network.hidden = { min = 10, max = 110 }";
    let runs = plan(text, &[]).unwrap();
    let below = |is: fn(&Config) -> bool| runs.iter().filter(|run| is(&run.config)).count();
    assert!((170..230).contains(&below(|config| config.learner.alpha < 0.1)));
    assert!((170..230).contains(&below(|config| config.network.hidden[0] < 60)));
    let inside = below(|config| (0.001..=10.0).contains(&config.learner.alpha));
    assert_eq!(inside, 400);
    assert_eq!(labels(text, &["search.samples=5"]), labels(text, &[])[..5]);
    assert_ne!(labels(text, &["search.seed=2"]), labels(text, &[]));
    let file = "[search]\nsamples = 2\nlearner.alpha = { min = 0, max = 1, scale = \"log\" }";
    assert_refused(file, "above 0");
}

#[test]
fn confirming_seeds_must_be_fresh() {
    let text = "seeds = [1, 2]\nsweep.learner.alpha = [0.1, 0.2]\n[confirm]\n\
                tune = \"learner.alpha\"\nseeds = [2, 3]";
    assert_refused(text, "2 is also a tuning seed");
    let overrides = ["confirm.seeds=[3]", "confirm.tune=learner.lambda"];
    assert_refused_with(text, &overrides, "nothing varies");
    let overrides = ["confirm.seeds=[3]", "confirm.set.games=0"];
    assert_refused_with(text, &overrides, "`games`");
}

#[test]
fn no_setting_silently_undoes_another() {
    let text = "sweep.learner = { alpha = [0.1, 0.2], lambda = [0, 1] }\n[confirm]\n\
                tune = 'learner.alpha'\nseeds = [8]\n";
    for (more, expected) in [
        (
            "set.learner.lambda = 0.5",
            "line 5: `confirm.set.learner.lambda` is also varied by the tuning",
        ),
        (
            "set.learner.alpha = 0.5",
            "`confirm.set.learner.alpha` is also varied",
        ),
        (
            "sweep.learner.alpha = [1, 2]",
            "`confirm.sweep.learner.alpha` is also varied",
        ),
        (
            "set.games = 5\nsweep.games = [6, 7]",
            "both `confirm.set` and `confirm.sweep`",
        ),
        ("set.game = 'pong'", "belongs to the whole experiment"),
    ] {
        assert_refused(&format!("{text}{more}"), expected);
    }
    let file = "[[variants]]\nlearner.alpha = 1\n'learner.alpha' = 2";
    assert_refused(file, "is set twice");
    let file = "[[variants]]\ngames = 1\nsweep.games = [2, 3]";
    assert_refused(file, "both set and swept");
    let search = "[search]\nsamples = 3\nlearner.alpha = { min = 1, max = 2 }\n\
                  learner.lambda = { min = 0, max = 1 }";
    let overrides = ["confirm.tune=learner.alpha", "confirm.seeds=[8]"];
    assert_refused_with(search, &overrides, "tune `learner.lambda` too");
}

#[test]
fn a_key_that_was_typed_below_a_table_is_sent_to_the_top() {
    for (text, meant) in [
        ("[network]\ngames = 9", "games"),
        ("[network]\ngmaes = 9", "games"),
        ("[evaluation]\nseeds = 9", "seeds"),
        ("[evaluation]\ngame = 'pong'", "game"),
        ("[until]\nseeds = 9", "seeds"),
        ("[output]\nname = 'x'", "name"),
        ("[learner]\nevaluation.games = 9", "evaluation.games"),
        (
            "[learner]\nsweep.network.hidden = [1, 2]",
            "sweep.network.hidden",
        ),
        ("[sweep]\ngames = 9", "games"),
        ("[sweep]\nseeds = 9", "seeds"),
        ("[search]\nsamples = 2\ngames = 9", "games"),
    ] {
        assert_refused(text, &format!("`{meant}`"));
        assert_refused(text, "above the first [table]");
    }
    let expected = "did you mean `evaluation.games`?";
    assert_refused("[evaluation]\ngmaes = 9", expected);
}

#[test]
fn a_warmup_must_end_before_the_run_is_judged() {
    assert_eq!(labels("games = 50\nlearner.warmup = 50", &[]).len(), 1);
    let expected = "line 2: `learner.warmup` is 51, but `games` is only 50";
    assert_refused("games = 50\nlearner.warmup = 51", expected);
    let file = "games = 50\nlearner = { warmup = 40, batch = 50 }";
    assert_refused(file, "in one `learner.batch`");
    let tuned = "learner.warmup = 40\nsweep.learner.alpha = [1, 2]\n\
                 confirm = { tune = 'learner.alpha', seeds = [8] }";
    assert_refused_with(tuned, &["confirm.set.games=30"], "`games` is only 30");
    let expected = "before its `learner.warmup` of 40 is over";
    assert_refused_with(tuned, &["confirm.rungs=30"], expected);
}

#[test]
fn halving_and_rounds_are_checked_before_anything_trains() {
    let text = "sweep.learner.alpha = [0.1, 0.2]\nsweep.learner.lambda = [0, 1]\n[confirm]\n\
                tune = 'learner.alpha'\nseeds = [8, 9]";
    for (assignment, expected) in [
        ("confirm.rungs=[20,10]", "rising"),
        ("confirm.rungs=1e5", "before a run's last batch"),
        ("confirm.keep=0.5", "needs `confirm.rungs`"),
        ("until.margin=2", "one percent as 0.01"),
        ("until.metric=elo", "`until.metric`"),
    ] {
        assert_refused_with(text, &[assignment], expected);
    }
    let overrides = ["confirm.rungs=10", "confirm.keep=1"];
    assert_refused_with(text, &overrides, "`confirm.keep`");
    let overrides = [
        "confirm.rungs=10",
        "sweep.games=[20,30]",
        "confirm.tune=games",
    ];
    assert_refused_with(text, &overrides, "up to a rung");
    assert_eq!(labels(text, &["until.metric=WIN_Rate"]).len(), 4);
    let overrides = ["confirm.seeds=[8]", "until.round=2"];
    assert_refused_with(text, &overrides, "draws on `confirm.seeds`");
}

#[test]
fn every_step_has_its_numbers_from_the_start() {
    let experiment = load(
        "seeds=2 sweep.learner.alpha=[1,2,3,4,5,6,7,8,9] sweep.network.hidden=[4,8] \
         confirm.tune=learner.alpha confirm.rungs=[10,30] confirm.keep=0.33 \
         confirm.seeds=[11,12,13,14,15] until.round=2",
    );
    let steps = experiment.steps();
    let indices: Vec<_> = steps.into_iter().map(|step| step.indices).collect();
    assert_eq!(indices, [0..36, 36..48, 48..52, 52..56, 56..60, 60..62]);
}
