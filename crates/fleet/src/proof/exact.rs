//! The dice and the legal plays, which must be exactly the processor's. Each check says what
//! differs, if anything does.

use bytemuck::cast_vec;
use cubecl::prelude::*;
use tdlab_core::game::{Game, Side};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream};
use tdlab_games::backgammon::samples::plays;
use tdlab_games::backgammon::{BAR, Backgammon, Position};

use crate::buffers::{Buffer, argument, client, read, upload};
use crate::kernel::probes::{QUESTION_WORDS, draw_below, list_results};
use crate::layout::MAX_PLAYS;

pub fn upload_words(words: Vec<u32>) -> Result<Buffer> {
    upload(cast_vec(words))
}

pub fn read_words(buffer: &Buffer) -> Result<Vec<u32>> {
    Ok(cast_vec(read(buffer)?.wait()?))
}

pub fn dice() -> Result<Option<String>> {
    let purpose = Purpose::TrainingDice;
    let mut stream = Stream::new(0x1234_5678_9abc_def0, purpose, 7 << 32 | 5);
    let key = upload_words(vec![0x9abc_def0, 0x1234_5678, purpose as u32, 5, 7])?;
    let drawn = upload_words((1..=MAX_PLAYS).collect())?;
    draw_below::launch(
        &client(&key),
        CubeCount::new_1d(MAX_PLAYS),
        CubeDim::new_1d(1),
        argument(&key),
        argument(&drawn),
    );
    let draws = (1..).zip(read_words(&drawn)?);
    let wrong = draws.filter(|&(bound, found)| stream.below(bound) != found as usize);
    let wrong = wrong.count();
    Ok((wrong > 0).then(|| format!("{wrong} of {MAX_PLAYS} random numbers are others")))
}

/// The plays of each position must also come in the processor's order.
pub fn legal_plays(positions: &[Position]) -> Result<Option<String>> {
    // So few fit in the smallest buffer.
    let mut differences = positions.chunks(64).map(compare_plays);
    differences.find_map(Result::transpose).transpose()
}

fn compare_plays(positions: &[Position]) -> Result<Option<String>> {
    let (mut questions, mut expected) = (Vec::new(), Vec::new());
    let mut places = Vec::new();
    for position in positions {
        let mover = position.on_roll();
        let dice = position.dice().expect("these are decisions");
        let start = expected.len();
        for play in plays(position) {
            expected.extend(board_words(&Backgammon.after(position, play), mover));
        }
        questions.extend(board_words(position, mover));
        questions.extend([dice.high(), dice.low()].map(u32::from));
        questions.extend([start as u32, expected.len() as u32, 0]);
        places.push(start..expected.len());
    }
    let questions = upload_words(questions)?;
    let scratch = upload_words(vec![0; positions.len() * MAX_PLAYS as usize])?;
    let results = upload_words(vec![0; expected.len()])?;
    list_results::launch(
        &client(&questions),
        CubeCount::new_1d(positions.len() as u32),
        CubeDim::new_1d(1),
        argument(&questions),
        argument(&scratch),
        argument(&results),
    );

    let (questions, results) = (read_words(&questions)?, read_words(&results)?);
    for (number, place) in places.into_iter().enumerate() {
        let count = questions[(number + 1) * QUESTION_WORDS - 1] as usize;
        if 8 * count != place.len() || results[place.clone()] != expected[place] {
            let position = &positions[number];
            let (id, dice) = (position.id(), position.dice().expect("it is a decision"));
            return Ok(Some(format!("they differ for {dice} in the position {id}")));
        }
    }
    Ok(None)
}

fn board_words(position: &Position, mover: Side) -> [u32; 8] {
    std::array::from_fn(|word| {
        let side = if word < 4 { mover } else { mover.opponent() };
        let digit = |point| u32::from(position.checkers(side, point) >> (word % 4) & 1) << point;
        (0..=BAR).map(digit).sum()
    })
}
