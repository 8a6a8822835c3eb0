//! The chance of winning a match from each score, by Neil Kazaross's XG2 table.

use std::sync::LazyLock;

/// The most points that a side may still need.
pub const REACH: u8 = 25;

/// A row for each number of points needed, and then one for the trailer after the Crawford game.
static TABLE: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let number = |cell: &str| cell.parse().expect("it is a number");
    let cells = |row: &str| row.split('\t').skip(1).map(number).collect();
    let rows = include_str!("../data/match-equity.tsv").lines().skip(1);
    rows.map(cells).collect()
});

/// A side's chance before a game, if it needs `away` points and its opponent `opponent_away`. Both
/// are at most [`REACH`].
pub fn chance(away: i32, opponent_away: i32, is_post_crawford: bool) -> f32 {
    let trailers = |away: i32| TABLE[usize::from(REACH)][away as usize - 1];
    match (away, opponent_away) {
        (..=0, _) => 1.0,
        (_, ..=0) => 0.0,
        (_, 1) if is_post_crawford => trailers(away),
        (1, _) if is_post_crawford => 1.0 - trailers(opponent_away),
        _ => TABLE[away as usize - 1][opponent_away as usize - 1],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_sides_chances_sum_to_one_and_every_point_helps() {
        for is_post_crawford in [false, true] {
            for (own, other) in (1..=25).flat_map(|own| (1..=25).map(move |other| (own, other))) {
                let sum =
                    chance(own, other, is_post_crawford) + chance(other, own, is_post_crawford);
                assert!((sum - 1.0).abs() < 1e-4, "{own}-away, {other}-away");
                assert!(chance(own - 1, other, false) > chance(own, other, false));
            }
        }
        // Two away after the Crawford game, the trailer doubles at once, and the leader has a free
        // drop.
        assert_eq!(chance(2, 1, false), 0.32264);
        assert_eq!(chance(2, 1, true), 0.48803);
    }
}
