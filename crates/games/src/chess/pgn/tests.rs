use tdlab_core::game::{Outcome, Playable, Transcript};

use super::*;
use crate::chess::Chess;
use crate::testing::{recorded, rows, table_of};

const ANNOTATED: &str = "% made by hand\r\n[Event \"The \\\"Big\\\" [one]\"] [Site \"?\"]\r\n[White \"Zoë\"]\r\n\r\n\
    {A comment (with 1-0 and [%clk 0:01]) } 1.e4 e6 2. e5!? $1 d5 (2... f5 {)} 3. exf6 (3. d4) 0-1) 3. exd6 e.p. +- ; 4. Qh5\r\n\
    3... Nf6 4. dxc7 Be7 5. cxb8=Q$2 0-0 6. Ng1f3 ½-½\r\n";

#[test]
fn comments_variations_and_annotations_are_read_past() {
    let games = read(ANNOTATED);
    assert_eq!((games.len(), &games[0].problem), (1, &None));
    assert_eq!(games[0].result(&Chess), Some(0));
    let moves = "e4 e6 e5 d5 exd6 Nf6 dxc7 Be7 cxb8=Q O-O Nf3";
    assert_eq!(moves_of(&games[0]), moves);
    let details = &games[0].details;
    assert_eq!([&details.players[0], &details.place], ["Zoë", ""]);
    assert_eq!(details.event, "The \"Big\" [one]");
}

#[test]
fn a_bad_game_is_reported_with_its_place_and_spoils_no_other() {
    let games = read(
        "1. e4 e5\n2. Ke3 Nf6 1-0\n[FEN \"8/8/8/8/8/8/8/K6R w - - 0 1\"]\n1. Rh3 *\n1. d4\n[White \"a\"]\n1. c4 *",
    );

    let starts = [
        "line 2, move 2: `Ke3` is not",
        "line 3: `8/8/8/8/8/8/8/K6R w - - 0 1` is not a FEN",
        "it is cut off after line 5",
    ];
    for (game, start) in games.iter().zip(starts) {
        let problem = game.problem.as_ref().unwrap();
        assert!(problem.starts_with(start), "{problem}");
    }
    let lengths: Vec<_> = games.iter().map(|game| game.moves.len()).collect();
    assert_eq!((lengths, &games[3].problem), (vec![2, 0, 1, 1], &None));
}

#[test]
fn written_games_read_back() {
    let mut table = table_of(&Chess, ["random"; 2]);
    let game = |number| recorded(&mut table, ["a \\ \"b\"]", ""], number);
    let games: Vec<_> = (0..30).map(game).chain(read(ANNOTATED)).collect();
    let again = read(&Chess.export(&games).unwrap());
    assert_eq!(again.len(), games.len());
    for (ours, read) in games.iter().zip(again) {
        assert_eq!((&read.details, &read.moves), (&ours.details, &ours.moves));
        assert_eq!(read.result(&Chess), ours.result(&Chess));
    }
}

/// The one game of a text, which must be the same after an export and an import.
fn only_game(text: &str) -> Transcript<Chess> {
    let [game] = read(text).try_into().unwrap_or_else(|_| panic!("{text}"));
    let facts = |game: &Transcript<Chess>| {
        let notes = game.written(&Chess).notes;
        (game.moves.clone(), notes, game.points(&Chess))
    };
    assert_eq!(facts(&read(&write(&game))[0]), facts(&game), "{text}");
    game
}

const SHUFFLE: &str = "Nc3 Nc6 Nb1 Nb8 ";

#[test]
fn every_ending_has_its_outcome_and_its_points() {
    use Outcome::*;
    let rook_ending = "[FEN \"7k/8/8/8/8/8/8/KR6 b - - 99 80\"]";
    let on_time = "[Termination \"Time forfeit\"]\n1. f3 1-0";
    let late_mate = SHUFFLE.repeat(3) + "f3 e5 g4 Qh4# 0-1";
    let past_fifty = format!("{rook_ending} 80... Kh7 81. Rb7+ 1-0");
    for (text, moves, points, outcome) in [
        ("1. f3 e5 2. g4 Qh4# 0-1".to_owned(), 4, Some(-1), PlayedOut),
        ("1. f3 e5 0–1".into(), 2, Some(-1), Resigned),
        ("[Result \"1/2-1/2\"]\n1. f3 e5".into(), 2, Some(0), Agreed),
        (on_time.into(), 1, Some(1), Forfeited),
        ("[White \"a\"]\n\n0-1".into(), 0, Some(-1), Forfeited),
        ("1. f3 *".into(), 1, None, Unfinished),
        ("1. f3 e4 2. g4 1-0".into(), 1, Some(1), Unknown),
        (SHUFFLE.repeat(2) + "1/2-1/2", 8, Some(0), PlayedOut),
        (SHUFFLE.repeat(2) + "1-0", 8, Some(1), Resigned),
        (late_mate, 16, Some(-1), PlayedOut),
        (SHUFFLE.repeat(4) + "*", 16, Some(0), PlayedOut),
        (past_fifty, 2, Some(1), Resigned),
    ] {
        let game = only_game(&text);
        let found = (game.moves.len(), game.points(&Chess), game.outcome(&Chess));
        assert_eq!(found, (moves, points, outcome), "{text}");
        assert_eq!(game.problem.is_some(), outcome == Unknown, "{text}");
    }
}

#[test]
fn seventy_five_moves_draw_without_a_claim() {
    // The rook goes round seven squares and the king round four, so that no position comes five
    // times.
    let rook = ["Rb2", "Rb3", "Rb4", "Rb5", "Rc5", "Rc1", "Rb1"];
    let king = ["Kh7", "Kg7", "Kg8", "Kh8"];
    let round = |at: usize| format!("{} {} ", rook[at % 7], king[at % 4]);
    let moves: String = (0..40).map(round).collect();
    let text = format!("[FEN \"7k/8/8/8/8/8/8/KR6 w - - 90 80\"] {moves} 1/2-1/2");
    let game = read(&text).remove(0);
    assert!(game.moves.len() == 60 && game.problem.unwrap().contains("the 75-move rule"));
}

#[test]
fn what_cannot_be_read_is_named() {
    let table = r#"
        [Variant "Chess960"]\n1. e4 1-0  | a game of Chess960
        1. e4 e5 2. -- d5 *              | move 2: `--` is a null move
        [variant "Atomic"]\n1. e4 1-0    | a game of Atomic
        1. e4 {oops e5 2. Nf3 {fine} 1-0 | line 1: a comment holds moves and then another `{`
        1. e4 1-0 1-0 0-1                | followed by another result, 0-1
        1. e4 Z0 *                       | move 1…: `Z0` is a null move
        1. e4 {never closed\n2. d4 1-0   | line 1: a comment is left open
        1. e4\n(1. d4 d5 1-0             | line 2: a variation is left open
        [Result "0-1"]\n1. e4 1-0        | it ends with 1-0, but its Result tag is 0-1
        1. f3 e5 2. g4 Qh4# 1-0          | result is 1-0, but its moves end in 0-1"#;
    for [text, problem] in rows(table) {
        let games =
            read(&(text.replace("\\n", "\n") + "\n\n[White \"next\"]\n\n1. d4 {fine} d5 *"));
        let found = games[0].problem.as_ref().unwrap();
        assert!(found.contains(problem), "{found}");
        assert_eq!((games.len(), games[1].moves.len()), (2, 2), "{text}");
        assert_eq!(games[1].problem, None, "{text}");
    }
}

#[test]
fn a_set_up_game_keeps_its_tags_and_its_move_numbers() {
    let game = only_game(
        "[Round \"3\"] [ECO \"½\"] [FEN \"7k/8/8/8/8/8/8/KR6 b - -\"] [Annotator \"\"] Kh7 Rb7+ *",
    );
    let ending = "[Round \"3\"]\n[White \"?\"]\n[Black \"?\"]\n[Result \"*\"]\n[SetUp \"1\"]\n\
        [FEN \"7k/8/8/8/8/8/8/KR6 b - - 0 1\"]\n[ECO \"½\"]\n[Annotator \"\"]\n\n1... Kh7 2. Rb7+ *\n\n";
    assert!(write(&game).ends_with(ending), "{}", write(&game));
}

#[test]
fn tags_keep_their_quotes_and_backslashes_and_start_their_own_games() {
    let games = read(
        "[Event \"The \"Big\" Open\"]\n[Site \"C:\\games\"]\n[White \"O\"Neil\"]\n[Event \"Next\"]\n1. e4 *",
    );
    let details = &games[0].details;
    assert_eq!(details.event, "The \"Big\" Open");
    assert_eq!(details.place, "C:\\games");
    assert_eq!(details.players[0], "O\"Neil");
    assert_eq!((games.len(), games[1].details.event.as_str()), (2, "Next"));
}

/// Both sides may castle either way.
const CASTLES: &str = "[FEN \"r3k2r/pppp1ppp/8/8/8/8/PPPP1PPP/R3K1NR b Qkq - 0 1\"]\n";

fn moves_of(game: &Transcript<Chess>) -> String {
    game.written_moves(&Chess).join(" ")
}

/// Checks that a text is one game with these moves and no problem.
fn check_moves(text: &str, moves: &str) -> Transcript<Chess> {
    let game = only_game(text);
    assert_eq!((&*moves_of(&game), &game.problem), (moves, &None), "{text}");
    game
}

#[test]
fn castling_reads_however_it_is_typed() {
    for ring in ["O", "o", "0", "\u{41e}"] {
        for dash in ["-", "‐", "‑", "–", "—", "−", ""] {
            let [short, long] = [2, 3].map(|rings| vec![ring; rings].join(dash));
            let text = format!("{CASTLES}1... {short} 2.{long}! a6 *");
            check_moves(&text, "O-O O-O-O a6");
        }
    }
}

#[test]
fn nothing_that_could_be_a_move_is_skipped_in_silence() {
    for word in ["5254", "0", "♘ f3", "N f3", "Кf3", "50% d4", "——", "d4ж"] {
        let game = read(&format!("1. e4 e5 2. {word} a6 *")).remove(0);
        assert!(game.moves.len() == 2 && game.problem.is_some(), "{word}");
    }
    for text in [
        "1 e4 N e5 2 Nf3",
        "1) e4, e5; 2. d4\n2) Nf3",
        "1e4$1e5 ± 2Nf3",
        "1. e4* {a {b} e5\n% d4\n2. Nf3",
    ] {
        check_moves(&format!("{text} *"), "e4 e5 Nf3");
    }
}

#[test]
fn a_result_reads_in_any_spelling_and_takes_no_move_with_it() {
    for (ending, last_move, points) in [
        ("a61-0", "a6", Some(1)),
        ("0-00-1", "O-O", Some(-1)),
        ("O-O-O1/2-1/2", "O-O-O", Some(0)),
        ("Rb8½–½", "Rb8", Some(0)),
        ("a6*", "a6", None),
        ("a6 1/2", "a6", Some(0)),
        ("a6 1 - 0", "a6", Some(1)),
        ("a6 0:1", "a6", Some(-1)),
        ("0-0 *", "O-O", None),
        ("a6 0-0", "a6", None),
    ] {
        let game = check_moves(&format!("{CASTLES}1... {ending}"), last_move);
        assert_eq!(game.points(&Chess), points);
    }
    let forfeited = format!("[Result \"0-0\"]\n{CASTLES}1... 0-0 2. a3 0-0");
    check_moves(&forfeited, "O-O a3");
    assert_eq!(only_game("[Result \"1/2\"]\n1. e4").points(&Chess), Some(0));
}

/// The expected fields are python-chess's.
#[test]
fn rights_that_the_board_does_not_allow_are_dropped() {
    for (board, stated, expected) in [
        ("r3k3/8/8/8/8/8/8/4K2R", "w KQkq - 0 1", "w Kq - 0 1"),
        ("r3k2r/8/8/8/8/8/8/R2K3R", "w KQkq - 3 9", "w kq - 3 9"),
        ("r3k2r/8/8/8/8/8/8/R3K2R", "b Ha", "b Kq - 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3", "w K d6 0 2", "w - d6 0 2"),
        ("4k3/8/8/3pP3/8/8/8/4K3", "w - f6 0 2", "w - - 0 2"),
        ("4k3/8/8/3pP3/8/8/8/4K3", "w - e3 0 2", "w - - 0 2"),
    ] {
        let position = fen::read(&format!("{board} {stated}")).unwrap();
        assert_eq!(position.board.to_string(), format!("{board} {expected}"));
    }
    assert!(fen::read("4k3/8/8/8/8/8/4K3 w - -").is_err());
    assert!(fen::read("4k3/8/8/8/8/8/8/4K3 w x -").is_err());
}

#[test]
fn a_tags_name_cannot_write_other_tags_or_moves() {
    let mut game = read("[White \"Ann\"]\n1. e4 *").remove(0);
    game.tags = ["A \"b\"] 1. d4 [C", "white", ""]
        .map(|name| (name.into(), "x".into()))
        .into();
    let again = only_game(&write(&game));
    let names: Vec<&str> = again.tags.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["A__b___1__d4__C", "Tag_white", "Tag_"]);
    assert_eq!((again.details, again.moves), (game.details, game.moves));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    assert_eq!(read(&"e4 * ".repeat(100_000)).len(), 100_000);
    let games = read(&"e4 * ".repeat(100_001));
    assert!(games.len() == 1 && games[0].problem.as_ref().unwrap().contains("100000 games"));
}
