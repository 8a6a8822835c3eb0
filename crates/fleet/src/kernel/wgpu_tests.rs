//! The pieces of the kernel that have an exact answer.

use std::collections::BTreeSet;

use bytemuck::cast_vec;
use cubecl::prelude::*;
use tdlab_core::Stream;
use tdlab_core::game::{Game, Side};
use tdlab_core::random::Purpose;
use tdlab_games::backgammon::samples::legal_table;
use tdlab_games::backgammon::{BAR, Backgammon, Move, Play, Position};
use tdlab_net::gpu::adapter;
use tdlab_net::transfer::download;

use super::board::Board;
use super::dice::{Draw, row};
use super::legal_plays::list_plays;
use super::loops_still_turn;
use crate::buffers::{Buffer, argument, client, upload};
use crate::layout::MAX_PLAYS;

fn words(words: Vec<u32>) -> Buffer {
    upload(cast_vec(words)).unwrap()
}

fn read(buffer: Buffer) -> Vec<u32> {
    cast_vec(download(buffer))
}

fn board_words(position: &Position, mover: Side) -> Vec<u32> {
    let word = |side, digit: u8| {
        (0..=BAR)
            .map(|p| u32::from(position.checkers(side, p) >> digit & 1) << p)
            .sum()
    };
    [mover, mover.opponent()]
        .into_iter()
        .flat_map(|side| (0..4).map(move |digit| word(side, digit)))
        .collect()
}

/// A question is a board, two dice, the place of its results, and room for their number.
const QUESTION: usize = 12;

#[cube(launch)]
fn list_results(questions: &mut Array<u32>, plays: &mut Array<u32>, results: &mut Array<u32>) {
    let start = CUBE_POS_X as usize * QUESTION;
    let mut question = questions.slice_mut(start, start + QUESTION);
    let board = Board::load(&question, 0);
    let first = (CUBE_POS_X * MAX_PLAYS) as usize;
    let plays = plays.slice_mut(first, first + MAX_PLAYS as usize);
    let count = list_plays(&board, question[8], question[9], plays);
    for number in 0..count {
        board
            .after(plays[number as usize])
            .save(&mut results.to_slice_mut(), question[10] + 8 * number);
    }
    question[11] = count;
}

#[test]
fn the_legal_plays_are_gnubgs_in_the_processors_order() {
    let (mut questions, mut expected) = (Vec::new(), Vec::new());
    let (mut counts, mut moves) = (Vec::new(), Vec::new());
    for (position, ids) in legal_table() {
        let (mover, dice) = (position.on_roll(), position.dice().unwrap());
        questions.extend(board_words(&position, mover));
        let place = expected.len() as u32;
        questions.extend([dice.high().into(), dice.low().into(), place, 0]);
        Backgammon.moves(&position, &mut moves);
        counts.push(moves.len() as u32);
        let mut reached = BTreeSet::new();
        for &play in &moves {
            let after = Backgammon.after(&position, play);
            expected.extend(board_words(&after, mover));
            if play != Move::Play(Play::PASS) {
                reached.insert(after.id());
            }
        }
        assert_eq!(reached, ids);
    }
    assert_eq!(counts.len(), 2000);
    let questions = words(questions);
    let plays = words(vec![0; counts.len() * MAX_PLAYS as usize]);
    let results = words(vec![0; expected.len()]);
    let (tasks, lanes) = (CubeCount::new_1d(counts.len() as u32), CubeDim::new_1d(1));
    list_results::launch(
        &client(&plays),
        tasks,
        lanes,
        argument(&questions),
        argument(&plays),
        argument(&results),
    );
    let answered = read(questions);
    let found = answered.chunks(QUESTION).map(|question| question[11]);
    assert_eq!(found.collect::<Vec<_>>(), counts);
    assert!(read(results) == expected);
}

#[cube(launch)]
fn draw_below(key: &Array<u32>, bounds: &mut Array<u32>) {
    let draw = Draw::new(
        row(key[0], key[1], key[2], 0),
        row(key[3], key[4], 0, 0),
        CUBE_POS_X,
    );
    bounds[CUBE_POS_X as usize] = draw.below(bounds[CUBE_POS_X as usize]);
}

#[test]
fn the_dice_are_those_of_the_stream() {
    let mut stream = Stream::new(0x1234_5678_9abc_def0, Purpose::TrainingDice, 7 << 32 | 5);
    let purpose = Purpose::TrainingDice as u32;
    let key = words(vec![0x9abc_def0, 0x1234_5678, purpose, 5, 7]);
    let bounds: Vec<u32> = (1..=MAX_PLAYS).collect();
    let drawn = words(bounds.clone());
    draw_below::launch(
        &client(&key),
        CubeCount::new_1d(MAX_PLAYS),
        CubeDim::new_1d(1),
        argument(&key),
        argument(&drawn),
    );
    let draw = |&bound: &u32| stream.below(bound as usize) as u32;
    assert_eq!(read(drawn), bounds.iter().map(draw).collect::<Vec<_>>());
}

#[cube(launch)]
fn turn_often(out: &mut Array<u32>, turns: u32) {
    let mut state = out[0];
    for _ in 0..turns {
        state = state * 1_664_525 + 1;
    }
    out[0] = state;
    out[1] = u32::cast_from(loops_still_turn(turns));
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_noticed() {
    for turns in [1000, 100_000] {
        let out = words(vec![0, 0]);
        turn_often::launch(
            &client(&out),
            CubeCount::new_1d(1),
            CubeDim::new_1d(1),
            argument(&out),
            turns,
        );
        let right = (0..turns).fold(0u32, |state, _| {
            state.wrapping_mul(1_664_525).wrapping_add(1)
        });
        let out = read(out);
        let device = &adapter::probe().unwrap().description;
        assert_eq!(out[1] == 1, out[0] == right, "{turns} turns on {device}");
    }
}
