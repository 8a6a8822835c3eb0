use tdlab_core::game::{Game, Playable, Side, Turn};

use super::{FIELD, Move, Pong, Rally};
use crate::testing::{recorded, table_of};

/// The figures on which two separately written programs agree, totalled over the 16 serves.
#[test]
fn the_table_of_rallies() {
    for (left, right, repeat, expected) in [
        ("still", "still", 1, [8, 864, 0]),
        ("tracker", "still", 1, [16, 1_924, 16]),
        ("tracker", "tracker", 1, [8, 6_996, 144]),
        ("tracker", "tracker-2", 1, [12, 3_974, 52]),
        ("tracker", "tracker-1", 1, [14, 2_428, 22]),
        ("predictor", "tracker", 1, [10, 7_580, 158]),
        ("tracker", "tracker", 4, [8, 3_848, 44]),
        ("predictor", "tracker", 4, [14, 5_016, 74]),
        ("predictor", "predictor", 4, [8, 7_316, 140]),
    ] {
        let game = Pong { repeat };
        let mut table = table_of(&game, [left, right]);
        let mut totals = [0; 3];
        for serve in 0..16 {
            let end = recorded(&mut table, [left, right], serve).end(&game);
            let figures = [u16::from(end.result == Some(1)), end.ticks, end.returns];
            totals = std::array::from_fn(|at| totals[at] + figures[at]);
        }
        assert_eq!(totals, expected, "{left} against {right} at {repeat}");
    }
}

#[test]
fn a_mirrored_rally_has_the_mirrored_result() {
    let mut stream = tdlab_core::Stream::new(1, tdlab_core::random::Purpose::Choices, 0);
    for serve in (1..=4).cycle().take(200) {
        let start = |velocity| Rally {
            velocity,
            ..Pong::default().start()
        };
        let [mut plain, mut across, mut down] = [[3, serve], [-3, serve], [3, -serve]].map(start);
        while plain.result.is_none() {
            // Chasing the ball most of the time makes for long rallies.
            let chase = |at: i16| (plain.ball[1] - at).signum() * i16::from(stream.below(9) > 0);
            let [left, right] = plain.paddles.map(chase);
            plain.tick([left, right]);
            across.tick([right, left]);
            down.tick([-left, -right]);
            assert_eq!(FIELD[0] - across.ball[0], plain.ball[0]);
            assert_eq!(FIELD[1] - down.ball[1], plain.ball[1]);
        }
        assert_eq!(across.result.map(|points| -points), plain.result);
        assert_eq!(down.result, plain.result);
    }
}

#[test]
fn a_handicap_in_the_middle_of_a_turn_keeps_the_choice_that_is_waiting() {
    let game = Pong::default();
    let waiting = game.read_position("serve 3 3, up").unwrap();
    let slowed = game.after(&waiting, Move::Slow(Side::First, 1));
    assert_eq!(game.turn(&slowed), Turn::Decide(Side::Second));
}
