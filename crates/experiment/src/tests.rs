//! Reading experiment files. What runs do is tested through the command line, in `tests/cli`.

use std::path::Path;

use tdlab_core::{Error, Result};

use super::*;

pub(super) fn plan(text: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Vec<PlannedRun>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trial.toml");
    std::fs::write(&path, text).unwrap();
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Experiment::load(Some(&path), &overrides)?.plan(&GameKind::usual(), Path::new(""))
}

fn plan_any_game(experiment: &Experiment) -> Result<Vec<PlannedRun>> {
    experiment.plan(&GameKind::named(&experiment.game)?, Path::new(""))
}

pub(super) fn labels(text: &str, overrides: &[&str]) -> Vec<String> {
    plan(text, overrides)
        .unwrap()
        .into_iter()
        .map(|run| run.label)
        .collect()
}

#[track_caller]
pub(super) fn assert_refused(text: &str, overrides: &[&str], expected: &str) {
    match plan(text, overrides) {
        Err(Error::Input(message)) => assert!(message.contains(expected), "{message}"),
        other => panic!(
            "{text} {overrides:?} gave {:?}",
            other.map(|runs| runs.len())
        ),
    }
}

#[test]
fn an_empty_file_is_the_classic_recipe_on_seed_1() {
    let runs = plan("", &[]).unwrap();
    assert_eq!(
        (runs.len(), runs[0].seed, &runs[0].config),
        (1, 1, &Config::default())
    );
    assert_eq!(
        runs[0].folder.path,
        Path::new("checkpoints/trial/default/seed-1")
    );
    assert_eq!(Experiment::load(None, &[]).unwrap().name, "backgammon");
}

#[test]
fn every_shipped_experiment_is_valid() {
    let files =
        tdlab_core::files::list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../experiments"))
            .unwrap();
    assert!(files.len() >= 3);
    for path in files {
        // A later stage starts from a run that only its trainer has, so it is held to that run's
        // experiment instead.
        let text = std::fs::read_to_string(&path).unwrap();
        match text.lines().find(|line| line.starts_with("start_from")) {
            None => drop(plan_any_game(&Experiment::load(Some(&path), &[]).unwrap()).unwrap()),
            Some(line) => {
                let earlier = path
                    .with_file_name(line.split('/').nth(1).unwrap())
                    .with_extension("toml");
                let [own, earlier] = [&path, &earlier].map(|path| {
                    let text = std::fs::read_to_string(path)
                        .unwrap()
                        .replace("start_from", "# start_from");
                    plan(text, &[]).unwrap().remove(0).config.network
                });
                assert_eq!(own, earlier);
            }
        }
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "games = 100000\n[network]\noutputs = \"points\"\n[learner]\nlambda = 1.0\nloss = \"cross-entropy\"\n";
    let typed = "games = 1e5 \nnetwork.outputs = ' Points'\n\"learner.lambda\" = 1\nlearner.loss = 'Cross_Entropy'";
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for variant in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        typed.into(),
        utf16,
    ] {
        assert_eq!(
            plan(variant, &[]).unwrap()[0].config,
            plan(clean, &[]).unwrap()[0].config
        );
    }
}

#[test]
fn an_unknown_key_is_refused_wherever_it_is_with_the_nearest_right_one() {
    let nearest = "did you mean `learner.lambda`?";
    assert_refused(
        "games = 5\n[learner]\nlamda = 0.5",
        &[],
        "trial.toml, line 3: `learner.lamda` is not a known key",
    );
    for text in [
        "[learner]\nlamda = 0.5",
        "lambda = 0.5",
        "[network]\nlambda = 0.5",
        "[sweep]\n\"learner.lamda\" = [0.5]",
        "[[variants]]\nlearner.lamda = 0.5",
        "[search]\nsamples = 2\nlearner.lamda = { min = 0, max = 1 }",
        "[confirm.set]\nlearner.lamda = 0.5",
    ] {
        assert_refused(text, &[], nearest);
    }
    assert_refused("", &["learner.lamda=0.5"], "--set: `learner.lamda`");
    assert_refused("seed = 3", &[], "did you mean `seeds`?");
    assert_refused(
        "network = { model = 'residual', hidden = 4096, options.blocks = 16 }",
        &[],
        "its blocks would have",
    );
    assert_refused("learner.options = 3", &[], "`learner.options` is a table");
    assert_refused("network.layer_norm = true", &[], "did you mean `network.");
    assert_refused("[lerner]", &[], "`lerner` is not a known key");
}

#[test]
fn values_out_of_range_are_refused_by_key() {
    for (assignment, expected) in [
        (
            "learner.lambda=1.5",
            "`learner.lambda` must be from 0.0 to 1.0",
        ),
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
        (
            "learner.replay=1000",
            "`learner.replay` must be from 0 to 64",
        ),
        ("learner.replay_window=0", "`learner.replay_window`"),
        ("learner.shortlist=3", "averaged"),
        (
            "learner.method=sarsa",
            "traces, lambda-return, true-online, tdc",
        ),
        ("network.hidden=0", "`network.hidden`"),
        ("network.hidden=1e9", "`network.hidden`"),
        ("network.hidden=[1,1,1,1,1,1,1,1,1]", "`network.hidden`"),
        (
            "network.model=conv",
            "`conv`, an unknown model; this program has: mlp, residual",
        ),
        (
            "network.options.blocks=2",
            "not an option of the model `mlp`, which has: none",
        ),
        (
            "learner.options.beta=0.1",
            "not an option of the rule `traces`",
        ),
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
        assert_refused("", &[assignment], expected);
    }
    assert_refused(
        "learner.batch = 60000\nnetwork.hidden = 4000",
        &[],
        "GiB of traces",
    );
    assert_refused(
        "[sweep]\n\n\"learner.lambda\" = [0.5, 2]",
        &[],
        "line 3: `learner.lambda`",
    );
}

#[test]
fn options_are_swept_searched_and_filled_in() {
    let text = "network.model = 'Residual'\nlearner.method = 'tdc'\n";
    let runs = plan(
        format!("{text}[sweep.learner.options]\nbeta = [0, 0.1]"),
        &[],
    )
    .unwrap();
    let settings = runs[1].config.settings();
    assert_eq!(runs[1].label, "options.beta=0.1");
    assert_eq!(
        (
            &settings["learner.options.beta"],
            &settings["network.options.blocks"]
        ),
        (&0.1.into(), &2.into())
    );
    let search =
        format!("{text}search.samples = 9\nsearch.network.options.blocks = {{ min = 1, max = 2 }}");
    assert_eq!(labels(&search, &[]).len(), 2);
    assert_refused(
        &format!("{text}[learner.options]\nmax = 1"),
        &[],
        "line 4: `learner.options.max` is not an option",
    );
    assert_refused(
        text,
        &["learner.options.beta=-1"],
        "the rule `tdc` refuses its settings",
    );
    assert_refused(
        text,
        &["network.hidden=[4,4]"],
        "the model `residual` refuses its settings",
    );
}

#[test]
fn a_huge_sweep_is_refused_before_it_is_expanded() {
    let values = format!("{:?}", Vec::from_iter(1..=1000));
    let text = ["games", "network.hidden", "learner.batch", "learner.warmup"]
        .map(|key| format!("sweep.{key} = {values}\n"));
    assert_refused(&text.concat(), &[], "limit of 10000 runs");
}

#[test]
fn grids_variants_and_seeds_multiply() {
    let text = "seeds = [7, 8]\nsweep.learner.lambda = [0, 0.5]\n\
                [[variants]]\nnetwork.hidden = 80\nlearner.alpha = 0.1\n\
                [[variants]]\nnetwork.hidden = [16, 8]\nsweep.learner.alpha = [0.2, 0.4]";
    let runs = plan(text, &[]).unwrap();
    assert_eq!(
        runs.iter().map(|run| run.seed).collect::<Vec<_>>(),
        [[7; 6], [8; 6]].concat()
    );
    assert_eq!(runs[5].label, "hidden=16-8, alpha=0.4, lambda=0.5");
    assert_eq!(
        (
            &runs[5].config.network.hidden[..],
            runs[5].config.learner.alpha
        ),
        (&[16, 8][..], 0.4)
    );
    assert!(
        runs[11]
            .folder
            .path
            .ends_with("hidden=16-8,alpha=0.4,lambda=0.5/seed-8")
    );
}

#[test]
fn an_override_holds_in_every_run() {
    let text =
        "sweep.network.hidden = [80, 160]\n[[variants]]\nlearner.alpha = 0.3\nlearner.lambda = 0.1";
    let runs = plan(text, &["network.hidden=40", "learner.alpha = 0.5"]).unwrap();
    assert_eq!(
        (
            runs.len(),
            &runs[0].config.network.hidden[..],
            runs[0].config.learner.alpha
        ),
        (1, &[40][..], 0.5)
    );
    assert_eq!(
        labels(
            "search.samples = 3\nsearch.games = { min = 1, max = 99 }",
            &["games=5"]
        ),
        [""]
    );
    assert_eq!(
        labels("", &["sweep.network.outputs=[win,points]"]),
        ["outputs=win", "outputs=points"]
    );
}

#[test]
fn random_search_is_reproducible_and_follows_its_scale() {
    let text = "[search]\nsamples = 400\nlearner.alpha = { min = 0.001, max = 10, scale = \"log\" }\n\
                network.hidden = { min = 10, max = 110 }";
    let runs = plan(text, &[]).unwrap();
    let below = |is: fn(&Config) -> bool| runs.iter().filter(|run| is(&run.config)).count();
    assert!((170..230).contains(&below(|config| config.learner.alpha < 0.1)));
    assert!((170..230).contains(&below(|config| config.network.hidden[0] < 60)));
    assert_eq!(
        below(|config| (0.001..=10.0).contains(&config.learner.alpha)),
        400
    );
    assert_eq!(labels(text, &["search.samples=5"]), labels(text, &[])[..5]);
    assert_ne!(labels(text, &["search.seed=2"]), labels(text, &[]));
    assert_refused(
        "[search]\nsamples = 2\nlearner.alpha = { min = 0, max = 1, scale = \"log\" }",
        &[],
        "above 0",
    );
}

#[test]
fn confirming_seeds_must_be_fresh() {
    let text = "seeds = [1, 2]\nsweep.learner.alpha = [0.1, 0.2]\n[confirm]\ntune = \"learner.alpha\"\nseeds = [2, 3]";
    assert_refused(text, &[], "2 is also a tuning seed");
    assert_refused(
        text,
        &["confirm.seeds=[3]", "confirm.tune=learner.lambda"],
        "nothing varies",
    );
    assert_refused(
        text,
        &["confirm.seeds=[3]", "confirm.set.games=0"],
        "`games`",
    );
}

#[test]
fn no_setting_silently_undoes_another() {
    let text = "sweep.learner = { alpha = [0.1, 0.2], lambda = [0, 1] }\n[confirm]\ntune = 'learner.alpha'\nseeds = [8]\n";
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
        assert_refused(&format!("{text}{more}"), &[], expected);
    }
    assert_refused(
        "[[variants]]\nlearner.alpha = 1\n'learner.alpha' = 2",
        &[],
        "is set twice",
    );
    assert_refused(
        "[[variants]]\ngames = 1\nsweep.games = [2, 3]",
        &[],
        "both set and swept",
    );
    let search = "[search]\nsamples = 3\nlearner.alpha = { min = 1, max = 2 }\nlearner.lambda = { min = 0, max = 1 }";
    assert_refused(
        search,
        &["confirm.tune=learner.alpha", "confirm.seeds=[8]"],
        "tune `learner.lambda` too",
    );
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
        assert_refused(text, &[], &format!("`{meant}`"));
        assert_refused(text, &[], "above the first [table]");
    }
    assert_refused(
        "[evaluation]\ngmaes = 9",
        &[],
        "did you mean `evaluation.games`?",
    );
}

#[test]
fn a_warmup_must_end_before_the_run_is_judged() {
    assert_eq!(labels("games = 50\nlearner.warmup = 50", &[]).len(), 1);
    assert_refused(
        "games = 50\nlearner.warmup = 51",
        &[],
        "line 2: `learner.warmup` is 51, but `games` is only 50",
    );
    assert_refused(
        "games = 50\nlearner = { warmup = 40, batch = 50 }",
        &[],
        "in one `learner.batch`",
    );
    let tuned = "learner.warmup = 40\nsweep.learner.alpha = [1, 2]\nconfirm = { tune = 'learner.alpha', seeds = [8] }";
    assert_refused(tuned, &["confirm.set.games=30"], "`games` is only 30");
    assert_refused(
        tuned,
        &["confirm.rungs=30"],
        "before its `learner.warmup` of 40 is over",
    );
}

#[test]
fn a_constant_schedule_is_the_run_with_no_last_values() {
    let text = "[learner]\nschedule = 'Constant'\nfinal_alpha = 0\nfinal_lambda = 0\nfinal_exploration = 1";
    let (constant, unset) = (plan(text, &[]).unwrap().remove(0).config, Config::default());
    assert_eq!(
        (constant.run_key(1, None), constant.training()),
        (unset.run_key(1, None), unset.training())
    );
    assert_eq!(
        constant.learner.rates(70, 100),
        unset.learner.rates(70, 100)
    );
    assert!(constant.can_be_extended());
}

#[test]
fn tied_settings_share_the_places_that_better_ones_leave_in_any_order() {
    // The first two tie with 0.3 but for the rounding of a sum.
    let scores = [
        (10.0, 0.1 + 0.2),
        (9.0, 0.1 + 0.2),
        (2.0, 0.3),
        (30.0, 0.4),
        (1.0, 0.0),
        (0.5, 0.0),
    ];
    for first in 0..scores.len() {
        let mut listed = scores;
        listed.rotate_left(first);
        let sweep = format!("sweep.learner.alpha={:?}", listed.map(|(alpha, _)| alpha));
        let overrides = [
            &sweep,
            "confirm={tune=learner.alpha,seeds=[8],rungs=[10],keep=0.5}",
        ]
        .map(String::from);
        let Experiment {
            confirm,
            variations,
            ..
        } = Experiment::load(None, &overrides).unwrap();
        let strengths = listed.iter().map(|&(_, score)| score).enumerate().collect();
        let choice = confirm.unwrap().choose(0, &variations, &strengths).unwrap();
        let alphas = |numbers: &[usize]| {
            numbers
                .iter()
                .map(|&number| listed[number].0)
                .collect::<Vec<f64>>()
        };
        let mut kept = alphas(&choice.survivors);
        kept.sort_by(f64::total_cmp);
        assert_eq!(kept, [2.0, 9.0, 30.0]);
        assert_eq!(
            choice
                .ties
                .iter()
                .map(|tie| alphas(&tie.members))
                .collect::<Vec<_>>(),
            [[2.0, 9.0, 10.0]]
        );
    }
}

#[test]
fn halving_and_rounds_are_checked_before_anything_trains() {
    let text = "sweep.learner.alpha = [0.1, 0.2]\nsweep.learner.lambda = [0, 1]\n[confirm]\ntune = 'learner.alpha'\nseeds = [8, 9]";
    for (assignment, expected) in [
        ("confirm.rungs=[20,10]", "rising"),
        ("confirm.rungs=1e5", "before a run's last batch"),
        ("confirm.keep=0.5", "needs `confirm.rungs`"),
        ("until.margin=2", "one percent as 0.01"),
        ("until.metric=elo", "`until.metric`"),
    ] {
        assert_refused(text, &[assignment], expected);
    }
    assert_refused(
        text,
        &["confirm.rungs=10", "confirm.keep=1"],
        "`confirm.keep`",
    );
    assert_refused(
        text,
        &[
            "confirm.rungs=10",
            "sweep.games=[20,30]",
            "confirm.tune=games",
        ],
        "up to a rung",
    );
    assert_eq!(labels(text, &["until.metric=WIN_Rate"]).len(), 4);
    assert_refused(
        text,
        &["confirm.seeds=[8]", "until.round=2"],
        "draws on `confirm.seeds`",
    );
}

#[test]
fn every_step_has_its_numbers_from_the_start() {
    let settings = [
        "seeds=2",
        "sweep.learner.alpha=[1,2,3,4,5,6,7,8,9]",
        "sweep.network.hidden=[4,8]",
        "confirm.tune=learner.alpha",
    ];
    let more = [
        "confirm.rungs=[10,30]",
        "confirm.keep=0.33",
        "confirm.seeds=[11,12,13,14,15]",
        "until.round=2",
    ];
    let experiment = Experiment::load(
        None,
        &[settings, more]
            .concat()
            .into_iter()
            .map(String::from)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    let indices: Vec<_> = experiment
        .steps()
        .into_iter()
        .map(|step| step.indices)
        .collect();
    assert_eq!(indices, [0..36, 36..48, 48..52, 52..56, 56..60, 60..62]);
}

#[test]
fn a_runs_key_never_changes() {
    // Folders store it. If this fails, every folder of format 2 has just become unreadable.
    assert_eq!(Config::default().run_key(1, None), "7b4eb6cde20e106d");
}

#[test]
fn thinning_keeps_the_newest_checkpoint_and_spreads_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let run = RunFolder::new(folder.path().into());
    for games in 0..=40 {
        tdlab_core::files::save(&run.checkpoint_path(games), "").unwrap();
        tdlab_core::files::save(&run.record_path(games, 1), "").unwrap();
        run.thin(5, &[]).unwrap();
    }
    let kept = run.checkpoints().unwrap();
    assert!(
        kept.len() == 5 && kept[4] == 40 && kept.windows(2).all(|pair| pair[1] - pair[0] <= 16),
        "{kept:?}"
    );
    assert_eq!(
        tdlab_core::files::list(&folder.path().join("games"))
            .unwrap()
            .len(),
        5
    );
}
