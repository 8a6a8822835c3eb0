use std::path::Path;
use std::time::Duration;

use tdlab_core::game::{Game, Playable, Side, Transcript, Turn};
use tdlab_core::{Result, Stream};
use tdlab_experiment::{Experiment, Runner};
use tdlab_games::backgammon::match_play::analysis::{Analyst, Kind};
use tdlab_games::backgammon::samples::briefly_trained;
use tdlab_games::backgammon::{Backgammon, Move, Position, Terms};
use tdlab_games::chess::Chess;
use tdlab_games::pentagame::Pentagame;
use tdlab_games::pong::Pong;
use tdlab_games::{GameKind, load_player};
use tdlab_play::Table;
use tempfile::{TempDir, tempdir};

use super::*;

use crate::library::{Card, HUMAN, Library, Setup};
use crate::scene::{Entry, Viewable};

type Live = LiveGame<Backgammon>;

fn pubevals_game(seed: u64) -> Vec<Move> {
    let pubeval = load_player::<Backgammon>("pubeval").unwrap();
    let mut table = Table::new(&Backgammon, [&*pubeval; 2]);
    table.record(seed, 0).unwrap()
}

fn timeline() -> Timeline<Backgammon> {
    Timeline::new(&Backgammon, Backgammon.start(), &pubevals_game(1))
}

fn live_from(start: Position, players: [&str; 2], seed: u64) -> Live {
    let setup = Setup {
        players: players.map(String::from),
        seed,
        allows_offers: true,
    };
    Live::new(&Backgammon, setup, start.with_cube()).unwrap()
}

fn live(first: &str, second: &str, seed: u64) -> Live {
    live_from(Backgammon.start(), [first, second], seed)
}

fn open(showing: Showing) -> Replay<Backgammon> {
    Replay::open(&Backgammon, showing, None).unwrap()
}

fn contender(path: &Path) -> Result<Contender> {
    Contender::locate(&GameKind::usual(), path)
}

fn load_saved(folder: &TempDir, autosave: &Autosave) -> (Card, Transcript<Backgammon>) {
    let library = Library::open(folder.path()).unwrap();
    library.load(&Backgammon, autosave.id.unwrap()).unwrap()
}

fn wait_until<T>(subject: &mut T, tick: fn(&mut T), is_so: impl Fn(&T) -> bool) {
    for _ in 0..200_000 {
        if is_so(subject) {
            return;
        }
        tick(subject);
        std::thread::sleep(Duration::from_micros(100));
    }
    panic!("it never happened");
}

fn play_until(game: &mut Live, is_so: impl Fn(&Live) -> bool) {
    wait_until(game, |game| game.tick(0.5, 1.0).unwrap(), is_so);
}

fn watch_until(replay: &mut Replay<Backgammon>, is_so: impl Fn(&Reel<Backgammon>) -> bool) {
    let tick = |replay: &mut Replay<_>| replay.tick(0.5).unwrap();
    wait_until(replay, tick, |replay| is_so(&replay.reel));
}

#[test]
fn a_replay_plays_pauses_and_ends_with_the_result() {
    let mut timeline = timeline();
    timeline.head.tick(5.0);
    assert_eq!(timeline.head.current_turn(), 0);
    assert_eq!(timeline.shown_state(), &Backgammon.start());
    timeline.head.play();
    timeline.head.tick(0.3);
    let (_, progress) = timeline.shot().action.unwrap();
    assert!(0.0 < progress && progress < 1.0);
    timeline.head.pause();
    timeline.head.tick(100.0);
    assert!(timeline.head.current_turn() == 1 && !timeline.head.is_playing());
    assert!(timeline.shown_state().dice().is_some());
    timeline.head.play();
    timeline.head.tick(1e4);
    assert!(timeline.head.is_at_end() && timeline.announcement().unwrap().contains("wins"));
}

#[test]
fn stepping_either_way_agrees_with_seeking() {
    let (mut stepped, mut sought) = (timeline(), timeline());
    let turns = stepped.head.turns();
    let mut check = |step: fn(&mut Playhead), turn| {
        step(&mut stepped.head);
        stepped.head.tick(60.0);
        sought.head.seek(turn);
        assert_eq!(stepped.head.current_turn(), turn);
        assert_eq!(stepped.shown_state(), sought.shown_state());
    };
    for turn in (1..=turns).chain([turns]) {
        check(Playhead::step_forward, turn);
    }
    for turn in (0..turns).rev().chain([0]) {
        check(Playhead::step_back, turn);
    }
}

#[test]
fn quick_steps_are_not_lost() {
    let mut head = timeline().head;
    for _ in 0..5 {
        head.step_forward();
        head.tick(0.01);
    }
    for _ in 0..2 {
        head.step_back();
        head.tick(0.01);
    }
    head.tick(60.0);
    assert_eq!(head.current_turn(), 3);
}

#[test]
fn two_programs_play_to_the_end_and_the_saved_game_replays() {
    let mut game = live("random", "pubeval", 1);
    let said = |game: &Live| game.announcement().unwrap_or_default();
    play_until(&mut game, |game| said(game).contains("cannot move"));
    play_until(&mut game, Live::is_over);
    assert!(said(&game).starts_with("Black wins"));

    let folder = tempdir().unwrap();
    let mut autosave = Autosave::new(folder.path().into(), None, &live("random", "pubeval", 1));
    autosave.follow(&mut game).unwrap();
    let (folder, id) = (folder.path().into(), autosave.id.unwrap());
    let reel = open(Showing::Saved { folder, id }).reel;
    assert_eq!(reel.timeline.moves(), game.timeline.moves());
    assert_eq!(reel.details.players, ["random", "pubeval"]);
}

#[test]
fn a_game_that_is_cut_off_resumes_with_its_clocks_and_its_dice() {
    let (folder, mut game) = (tempdir().unwrap(), live("champion", "champion", 4));
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    while game.timeline.moves().len() < 31 {
        let moves = game.timeline.moves().len();
        play_until(&mut game, |game| game.timeline.moves().len() > moves);
        autosave.follow(&mut game).unwrap();
    }
    let (card, saved) = load_saved(&folder, &autosave);
    assert!(card == game.card && card.details.date.len() == 10);
    assert!(card.seconds.iter().all(|&seconds| seconds > 0.0));
    let start = saved.start(&Backgammon);
    let mut resumed = Live::resume(&Backgammon, card, start, &saved.moves).unwrap();
    play_until(&mut game, Live::is_over);
    play_until(&mut resumed, Live::is_over);
    assert_eq!(resumed.timeline.moves(), game.timeline.moves());
    assert!(game.timeline.moves().contains(&Move::Double));
}

#[test]
fn a_person_can_double_and_the_other_must_answer() {
    let text = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 13/7 8/7\n";
    let opening = Backgammon.import(text).remove(0).moves;
    let card = live(HUMAN, HUMAN, 3).card;
    let mut game = Live::resume(&Backgammon, card, Backgammon.start(), &opening).unwrap();
    assert_eq!(game.offer(), Some(Move::Double));
    game.play(Move::Double);
    play_until(&mut game, |game| game.question().is_some());
    let answers = game.buttons().into_iter().map(|(_, mv)| mv);
    assert!(answers.eq([Move::Take, Move::Drop]));
    game.play(Move::Take);
    play_until(&mut game, Live::can_roll);
    assert!(game.offer().is_none() && game.buttons().is_empty());
    assert_eq!(game.state().cube().owner, Some(Side::Second));
}

#[test]
fn pong_is_played_to_five_and_follows_the_keys() {
    let names = [HUMAN, "tracker"].map(String::from);
    let mut arcade = Arcade::new(&Pong::default(), Pong::CONTROLS.unwrap(), &names, 1).unwrap();
    arcade.tick(5.0, [1, 0]).unwrap();
    assert!(arcade.timeline.moves().is_empty());
    arcade.is_running = true;
    // The serve takes 0.7 seconds, and then the paddle goes 3 for each tick of 0.01.
    arcade.tick(0.7 + 0.19, [-1, 0]).unwrap();
    assert_eq!(arcade.timeline.last_state().paddles[0], 150 - 3 * 20);
    for _ in 0..2000 {
        arcade.tick(0.05, [-1, 0]).unwrap();
    }
    assert!(arcade.score[1] == WINNING_SCORE && !arcade.is_running);
    assert_eq!(arcade.winner(), Some(Side::Second));
}

#[test]
fn a_match_file_replays_game_by_game_and_blunder_by_blunder() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("match.mat");
    let game = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 24/18 24/23\n 2) 61: 13/7* 8/7  42: bar/21 6/4\n";
    std::fs::write(&path, game.repeat(2)).unwrap();
    let mut replay = open(Showing::file(path));
    for turn in [2, 4, 2] {
        replay.reel.next_notable();
        assert_eq!(replay.reel.timeline.head.current_turn(), turn);
        let (state, played) = replay.reel.timeline.turn(turn);
        let [best, shown] = replay.reel.rival_moves().unwrap();
        assert!(replay.reel.timeline.shown_state() == state && shown == played && best != played);
    }
    replay.next_game();
    watch_until(&mut replay, |reel| reel.place == "game 2 of 2");
}

#[test]
fn a_person_is_waited_for_and_can_follow_hints_to_the_end() {
    let mut game = live("pubeval", HUMAN, 2);
    game.tick(100.0, 1.0).unwrap();
    assert!(game.can_roll() && game.timeline.moves().is_empty());
    let is_waiting = |game: &Live| game.can_roll() || game.entry.is_some() || game.is_over();
    while !game.is_over() {
        game.proceed();
        if let Some(entry) = &game.entry {
            assert_eq!(Backgammon.turn(game.state()), Turn::Decide(Side::Second));
            assert_eq!(entry.finished(), None, "it has no clicks yet");
            game.ask_hint("pubeval".into());
            play_until(&mut game, |game| game.hint.is_some());
            let Advice::Moves(choices) = &game.hint.as_ref().unwrap().advice else {
                panic!("it has rolled")
            };
            game.play(choices[0].mv);
        }
        play_until(&mut game, is_waiting);
    }
    assert_eq!(game.timeline.moves(), pubevals_game(2));
}

#[test]
fn an_aborted_game_goes_no_further() {
    let mut game = live("random", "random", 3);
    play_until(&mut game, |game| game.timeline.head.turns() > 2);
    game.abort();
    let moves = game.timeline.moves().len();
    for _ in 0..50 {
        game.tick(1.0, 1.0).unwrap();
    }
    game.roll();
    assert!(game.is_over() && game.timeline.moves().len() == moves);
}

#[test]
fn a_bare_checkpoint_plays_fresh_games_and_judges_its_own_moves_best() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("net.safetensors");
    briefly_trained().save(&path).unwrap();
    let mut replay = open(Showing::Checkpoint { path, number: 1 });
    let reel = &replay.reel;
    for (turn, opinion) in (1..).zip(&reel.opinions) {
        assert_eq!(opinion.choices[0].1.mv, reel.timeline.turn(turn).1);
    }
    let result = Backgammon.turn(reel.timeline.last_state()).result();
    let win = if result.unwrap() > 0 { 1.0 } else { 0.0 };
    assert_eq!(reel.opinions.last().unwrap().win(), Some(win));
    let first = reel.timeline.moves().to_vec();
    watch_until(&mut replay, |reel| reel.timeline.moves() != first);
}

fn data(folder: &TempDir) -> DataFolder {
    let folder = folder.path().into();
    DataFolder { folder }
}

/// A small network's training, with the changes that `choose` makes.
fn train(folder: &TempDir, games: u64, seed: u64, choose: fn(&mut Settings)) -> WindowRun {
    let recipe = UsualRecipe {
        game: GameKind::usual(),
        overrides: Backgammon::TRAINING,
    };
    let mut settings = Settings {
        games,
        hidden: 8,
        ..recipe.usual_settings().unwrap()
    };
    choose(&mut settings);
    WindowRun::start(&recipe, &data(folder), &settings, seed).unwrap()
}

/// A run of three games, with a checkpoint after each.
fn trained(folder: &TempDir) -> RunEntry {
    let mut training = train(folder, 3, 1, |_| {});
    training.task.wait().unwrap().flatten().unwrap()
}

#[test]
fn training_leaves_an_opponent_and_a_run_and_cancelling_keeps_the_old_ones() {
    let folder = tempdir().unwrap();
    let data = data(&folder);
    assert_eq!(data.opponent(), None);
    let mut training = train(&folder, 3, 1, |settings| {
        settings.rule = "traces".into();
        settings.lambda = 0.55;
        settings.alpha = 0.16;
    });
    let entry = training.task.wait().unwrap().flatten().unwrap();
    let progress = training.progress();
    assert_eq!((progress.games, progress.curve.len()), (3, 4));
    let learner = &entry.run.config.learner;
    assert_eq!((&*learner.method, learner.lambda), ("traces", 0.55));
    assert_eq!((learner.alpha, learner.final_alpha), (0.16, Some(0.008)));
    let game = live(HUMAN, &data.opponent().unwrap(), 1);
    assert_eq!(game.card.details.players[1], "your AI");
    let standing = data.opponent_standing("backgammon");
    assert!(standing == entry.standing() && standing.unwrap().ends_with("against pubeval"));

    let mut replay = open(Showing::run(entry));
    assert!(!replay.reel.is_fresh && replay.reel.advisor.ends_with("3 games"));
    assert!(replay.showing.cursors()[0].go_to(0));
    replay.reload();
    watch_until(&mut replay, |reel| reel.advisor.ends_with(" 0 games"));

    let opponent = std::fs::read(data.opponent_path()).unwrap();
    let mut endless = train(&folder, 1_000_000_000, 2, |_| {});
    wait_until(&mut endless, |_| {}, |run| run.progress().games > 0);
    endless.cancel();
    assert!(endless.task.wait().unwrap().unwrap().is_none());
    assert_eq!(std::fs::read(data.opponent_path()).unwrap(), opponent);
    let names = data
        .trained("backgammon")
        .into_iter()
        .map(|it| it.run.experiment);
    assert!(names.eq(["your-ai-1-hidden-8"]));
    std::fs::create_dir(folder.path().join("checkpoints/your-ai-7-hidden-4")).unwrap();
    assert_eq!(data.next_run_name(8), "your-ai-8-hidden-8");
}

#[test]
fn a_replay_goes_on_to_a_checkpoint_that_its_run_adds() {
    let folder = tempdir().unwrap();
    let mut entry = trained(&folder);
    let newest = entry.run.folder.checkpoint_path(3);
    let aside = folder.path().join("aside");
    std::fs::rename(&newest, &aside).unwrap();
    entry.checkpoints = entry.run.folder.checkpoints().unwrap();
    let mut following = open(Showing::run(entry.clone()));
    let mut staying = open(Showing::run(entry));
    staying.showing.cursors()[0].go_to(1);
    std::fs::rename(&aside, &newest).unwrap();

    let mut watcher = Watcher::default();
    watcher.watch(folder.path());
    let looks = std::iter::repeat_with(|| watcher.tick(1.0, "backgammon"));
    let runs = looks.flatten().next().unwrap();
    following.refresh(&runs);
    staying.refresh(&runs);
    assert!(following.is_behind() && !staying.is_behind());
    assert!(following.reel.advisor.ends_with("2 games"));
    watch_until(&mut following, |reel| reel.advisor.ends_with("3 games"));
}

#[test]
fn a_newer_checkpoint_takes_over_the_game_on_the_board() {
    let folder = tempdir().unwrap();
    let run = trained(&folder).run.folder;
    let mut exhibition = Exhibition::new(&Backgammon, run.clone());
    while exhibition.timeline.head.current_turn() < 5 {
        exhibition.tick(0.5, 1.0, 0);
    }
    let before = exhibition.timeline.moves().to_vec();
    while exhibition.games != Some(3) {
        exhibition.tick(0.0, 1.0, 3);
    }
    let (timeline, kept) = (&exhibition.timeline, exhibition.timeline.head.ahead_by(0.0));
    assert_eq!(timeline.moves()[..kept], before[..kept]);
    assert!(timeline.head.current_turn() == 5 && timeline.head.is_playing());
    let mut newest = Backgammon
        .load_advisor(run.checkpoint_path(3).to_str().unwrap())
        .unwrap();
    for (state, played) in (8..=timeline.head.turns()).map(|turn| timeline.turn(turn)) {
        let ranked = newest.rank(&Backgammon, state, None).unwrap();
        let own = ranked.iter().find(|choice| choice.mv == played).unwrap();
        assert!(ranked[0].score - own.score < 1e-3);
    }
}

#[test]
fn two_networks_disagree_where_their_own_choices_differ() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("weak.safetensors");
    briefly_trained().save(&path).unwrap();
    let contenders = [&*path, "champion".as_ref()].map(|path| contender(path).unwrap());
    let load = |each: &Contender| load_player::<Backgammon>(&each.player()).unwrap();
    let mut players = contenders.each_ref().map(load);
    let mut replay = open(Showing::pair(contenders, 1).unwrap());
    let reel = &mut replay.reel;
    let (mut expected, mut moves) = (Vec::new(), Vec::new());
    for turn in 1..=reel.timeline.head.turns() {
        let (state, _) = reel.timeline.turn(turn);
        Backgammon.moves(state, &mut moves);
        let own = players.each_mut().map(|player| {
            let chosen = player.choose(state, &moves, &mut Stream::from_seed(1));
            moves[chosen.unwrap()]
        });
        expected.extend((own[0] != own[1]).then_some((turn, own, *state)));
    }
    assert!(expected.len() > 5 && expected.len() == reel.notable_turns().len());
    for (turn, own, state) in expected {
        reel.next_notable();
        assert_eq!(reel.timeline.head.current_turn(), turn);
        assert_eq!(reel.rival_moves(), Some(own));
        assert_eq!(reel.timeline.shot().next(&Backgammon), state);
    }
    // The judge is the second contender.
    let comparison = reel.comparison.as_ref().unwrap();
    assert!(comparison.losses()[0] > 0.1 && comparison.losses()[1] == 0.0);
    assert_ne!(comparison.wins[0], comparison.wins[1]);
    assert_eq!(comparison.wins[0].len(), reel.timeline.head.turns());

    let opening_roll = reel.timeline.moves()[0];
    assert_eq!(reel.details.players, ["weak", "champion"]);
    replay.next_game();
    watch_until(&mut replay, |reel| {
        reel.details.players == ["champion", "weak"]
    });
    assert_eq!(replay.reel.timeline.moves()[0], opening_roll);
}

#[test]
fn a_network_never_disagrees_with_itself() {
    let champion = || Contender::Named("champion".into());
    for seed in 0..5 {
        let showing = Showing::pair([champion(), champion()], seed).unwrap();
        let reel = Reel::load(&Pentagame, &showing, None).unwrap();
        assert!(reel.timeline.head.turns() > 10 && reel.notable_turns().is_empty());
    }
}

#[test]
fn a_run_that_is_named_twice_meets_its_early_self() {
    let folder = tempdir().unwrap();
    let run = trained(&folder).run.folder.path;
    let own = || contender(run.parent().unwrap()).unwrap();
    let reel = open(Showing::pair([own(), own()], 1).unwrap()).reel;
    let titles = reel.comparison.unwrap().titles;
    assert_eq!(titles, ["after 1 games", "after 3 games"]);
}

#[test]
fn an_experiment_opens_with_its_best_two_and_a_contender_must_be_one() {
    let (folder, game) = (tempdir().unwrap(), GameKind::usual());
    let path = folder.path().join("study.toml");
    let text = "games = 300\nseeds = [1, 2]\nnetwork.hidden = [8]\n\
        evaluation = { games = 100, final_games = 100, opponents = ['random'] }\n\
        sweep.'learner.alpha' = [0.000001, 0.1]";
    std::fs::write(&path, text).unwrap();
    let experiment = Experiment::load(Some(&path), &[]).unwrap();
    let runner = Runner {
        device: tdlab_net::Device::Cpu,
        jobs: 1,
        runs_at_once: 1,
        observe: &|_, _| {},
    };
    let plan = experiment.plan(&game, folder.path()).unwrap();
    runner.train(&game, &plan).unwrap();

    let study = experiment.checkpoints_folder(folder.path());
    let runs = RunEntry::find(&study, "backgammon").unwrap();
    let alphas = runs.iter().map(|entry| entry.run.config.learner.alpha);
    assert!(alphas.eq([0.1, 0.1, 0.000001, 0.000001]));
    let best = runs[0].run.folder.path.parent().unwrap();
    let alone = RunEntry::find(best, "backgammon").unwrap();
    assert_eq!((&alone[0].group, alone[0].seeds), (&runs[0].group, 2));
    let refusal = contender(&study).err().unwrap().to_string();
    assert!(refusal.contains("several configurations"), "{refusal}");

    // Whichever seed has more to show stands for its configuration.
    for seed in 0..2 {
        let thinned = runs[seed].run.folder.checkpoint_path(0);
        let bytes = std::fs::read(&thinned).unwrap();
        std::fs::remove_file(&thinned).unwrap();
        let mut showing = Showing::locate(&study, "backgammon", 1).unwrap().0.unwrap();
        let cursors = showing.cursors();
        assert!(cursors[0].entry.is_same_run(&runs[1 - seed]));
        assert_eq!(cursors[1].entry.group, runs[2].group);
        let read = Study::read(&showing.study().unwrap(), "backgammon").unwrap();
        assert!(read.answer.starts_with("alpha=0.1 "), "{}", read.answer);
        assert_eq!(read.place_of(&runs[3]), Some(1));
        assert_eq!(read.configurations[0].look.colour, tdlab_report::COLOURS[1]);
        std::fs::write(&thinned, bytes).unwrap();
    }

    // Runs that are moved out of their experiment's folder stay together.
    let moved = folder.path().join("moved");
    std::fs::rename(best, &moved).unwrap();
    let (showing, seeds) = Showing::locate(&moved, "backgammon", 1).unwrap();
    assert_eq!(showing.unwrap().study(), moved.canonicalize().ok());
    assert_eq!(seeds[0].seeds, 2);
}

#[test]
fn a_pasted_position_is_played_on_and_its_cube_hint_has_equities() {
    let read = |text| Backgammon.read_id(text).unwrap().unwrap();
    // Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent
    // wins.
    let state = read("a diagram\nAQAAiAAAAAAAAA and more");
    let mut game = live_from(state, [HUMAN, "champion"], 1);
    game.ask_hint("champion@2".into());
    game.wait_for_hint().unwrap();
    let Advice::Offer(prospects) = game.hint.unwrap().advice else {
        panic!("it has not rolled")
    };
    let (no_double, taken) = (prospects.rows[0].points, prospects.rows[1].points);
    assert!((no_double - 2.0 / 36.0).abs() < 1e-5 && (taken - 4.0 / 36.0).abs() < 1e-5);
    let from_gnubg = "misunderstands\n GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n   Match ID   : cIkFAAAAAAAE\n";
    assert_eq!(read(from_gnubg).dice(), "31".parse().ok());
    let doubled = read("XGID=-b----E-C---eE---c-e----B-:0:0:1:D:0:0:0:0:10");
    assert!(doubled.is_doubled() && Backgammon.turn(&doubled) == Turn::Decide(Side::First));
    assert!(Backgammon.read_id("no position").is_none());
    assert!(Backgammon.read_id("XGID=-").unwrap().is_err());
}

#[test]
fn a_match_goes_on_game_by_game_and_exports_as_one() {
    let folder = tempdir().unwrap();
    let start = Backgammon.start().under(Terms::match_to(5));
    let mut next = Some(live_from(start, ["champion"; 2], 1));
    let (mut games, mut last_words) = (Vec::new(), None);
    while let Some(mut game) = next {
        let mut autosave = Autosave::new(folder.path().into(), None, &game);
        play_until(&mut game, Live::is_over);
        autosave.follow(&mut game).unwrap();
        games.push(load_saved(&folder, &autosave).1);
        last_words = game.announcement();
        next = game.next_in_series(games.len() as u64 + 1).unwrap();
    }
    assert!(games.len() > 1 && last_words.unwrap().ends_with("and the match"));
    let text = Backgammon.export(&games).unwrap();
    for words in ["5 point match", "and the match"] {
        assert_eq!(text.matches(words).count(), 1, "{text}");
    }
    for (ours, read) in games.iter().zip(Backgammon.import(&text)) {
        assert_eq!(read.end(&Backgammon), ours.end(&Backgammon));
        assert_eq!(read.problem, None);
    }
}

#[test]
fn a_wrong_double_has_a_row_and_is_the_blunder_that_analyse_finds() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("match.mat");
    let text = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  Doubles => 2\n 2) Takes  61: 13/7 8/7\n";
    std::fs::write(&path, text).unwrap();
    let reel = open(Showing::file(path)).reel;
    let [offer] = &reel.timeline.offers[..] else {
        panic!("there is one double")
    };
    assert_eq!(
        (offer.turn, offer.side, &*offer.caption),
        (2, Side::Second, "doubles to 2")
    );
    assert_eq!(
        (reel.notable_turns(), reel.blunders_in(2).in_move),
        (vec![2], false)
    );

    let champion = tdlab_games::load::<Backgammon>("champion").unwrap();
    let mut analyst = Analyst {
        player: champion.player,
        net: champion.net,
        plies: 0,
        adds_cubeless_grades: false,
    };
    let grades = analyst.analyse(&Backgammon.import(text)[0]).unwrap().grades;
    let grade = grades
        .iter()
        .find(|grade| grade.kind == Kind::Cube)
        .unwrap();
    assert_eq!(reel.opinions[1].offer.as_ref().unwrap().loss, grade.loss);
    // After 31, White has about 16% of gammons and Black about 12%, by any published rollout.
    let [white, black] = reel.opinions[0].choices[0].1.gammons.unwrap();
    assert!((0.15..0.19).contains(&white) && (0.10..0.14).contains(&black));
}

#[test]
fn a_game_from_a_set_up_position_is_saved_and_its_pips_follow_the_clicks() {
    let start = Backgammon.read_id("XGID=-b----E-C---eE---c-e----B-:1:-1:1:52:2:3:0:7:10");
    let start = start.unwrap().unwrap();
    let (folder, mut game) = (tempdir().unwrap(), live_from(start, [HUMAN; 2], 1));
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    game.tick(0.0, 1.0).unwrap();
    for (point, pips) in [(13, 167), (8, 162), (13, 162), (11, 160)] {
        game.click(Some(crate::games::backgammon::layout::Place::Point(point)));
        assert_eq!(game.standings().texts[0], format!("{pips} pips"));
    }
    game.proceed();
    autosave.follow(&mut game).unwrap();
    let (_, saved) = load_saved(&folder, &autosave);
    assert_eq!(saved.start(&Backgammon).xgid(), start.xgid());
    assert_eq!(saved.end(&Backgammon).xgid(), game.state().xgid());
    assert_eq!(
        Backgammon.export(&[saved]),
        None,
        "a match file has no set-up positions"
    );
}

#[test]
fn a_chess_move_is_taken_back_and_a_game_resigned_in_the_library_too() {
    let (folder, players) = (tempdir().unwrap(), [HUMAN, "random"].map(String::from));
    let setup = Setup {
        players,
        ..Setup::default()
    };
    let mut game = LiveGame::new(&Chess, setup, Chess.start()).unwrap();
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    let library = Library::open(folder.path()).unwrap();
    let mut stored = |game: &mut LiveGame<Chess>| {
        autosave.follow(game).unwrap();
        library
            .load_written("chess", autosave.id.unwrap())
            .unwrap()
            .1
    };
    let play = |game: &mut LiveGame<Chess>, text| {
        game.play(Chess.read_move(game.state(), text).unwrap());
        wait_until(
            game,
            |game| game.tick(0.5, 1.0).unwrap(),
            |game| game.entry.is_some(),
        );
    };
    play(&mut game, "e4");
    play(&mut game, "a3");
    assert_eq!(stored(&mut game).moves.len(), 4);
    game.take_back();
    play(&mut game, "h3");
    let moves = stored(&mut game).moves;
    assert_eq!((&*moves[0], &*moves[2], moves.len()), ("e4", "h3", 4));
    game.resign();
    assert!(game.is_over() && game.announcement().unwrap() == "White resigns");
    assert_eq!(stored(&mut game).points, Some(-1));
    game.take_back();
    assert!(!game.is_over() && stored(&mut game).points.is_none());

    // Moves from an earlier sitting stay in the library as they were.
    let mut resumed = Autosave::new(folder.path().into(), Some(1), &game);
    game.take_back();
    resumed.follow(&mut game).unwrap();
    assert!(
        library
            .list(None)
            .unwrap()
            .iter()
            .map(|it| it.length)
            .eq([2, 4])
    );
}

#[test]
fn a_takeback_leaves_a_finished_game_in_the_library_and_never_an_empty_one() {
    let folder = tempdir().unwrap();
    let setup = Setup {
        players: [HUMAN; 2].map(String::from),
        ..Setup::default()
    };
    let mut game = LiveGame::new(&Chess, setup, Chess.start()).unwrap();
    let mut autosave = Autosave::new(folder.path().into(), None, &game);
    let library = Library::open(folder.path()).unwrap();
    // The length and result of each game, newest first.
    let mut stored_after = |steps: &str| {
        for step in steps.split(' ') {
            match step {
                "back" => game.take_back(),
                text => game.play(Chess.read_move(game.state(), text).unwrap()),
            }
            autosave.follow(&mut game).unwrap();
        }
        let all = library.list(None).unwrap();
        Vec::from_iter(all.iter().map(|it| (it.length, it.card.result)))
    };
    let mate = (4, Some(-1));
    assert!(stored_after("e4 back").is_empty());
    assert_eq!(stored_after("f3 e5 g4 Qh4#"), [mate]);
    assert_eq!(stored_after("back a6 a3"), [(5, None), mate]);
    assert_eq!(stored_after("back back back back back"), [mate]);
}

#[test]
fn a_beaver_is_not_judged_as_another_move_and_a_raccoon_has_a_row() {
    let text = "Game 1\n a : 0  b : 0\n 1) 31: 8/5 6/5  61: 13/7 8/7\n";
    let mut game = Backgammon.import(text).remove(0);
    let start = Backgammon.start().with_cube();
    game.start = Some(start);
    game.moves
        .extend([Move::Double, Move::Beaver, Move::Raccoon]);
    let timeline = Timeline::new(&Backgammon, start, &game.moves);
    let rows = timeline.offers.iter().map(|it| &*it.caption);
    assert!(rows.eq(["doubles to 2", "raccoons to 8"]));
    let mut champion = Backgammon.load_advisor("champion").unwrap();
    let opinions = champion.opinions(&Backgammon, &game, usize::MAX).unwrap();
    assert!(opinions[1].played.is_some() && opinions[2].played.is_none());
}
