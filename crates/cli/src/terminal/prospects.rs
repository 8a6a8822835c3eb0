//! A position's value in words.

use tdlab_core::stats::signed;
use tdlab_net::Estimate;

pub fn prospects(adviser: &str, side: &str, estimate: Estimate) -> String {
    let points = signed(estimate.points, 3);
    let value = format!("With no search, {adviser} values it at {points} points for {side}");
    if estimate.win.is_nan() {
        return format!("{value}.");
    }
    format!("{value}, who should score {:.1}%.", 100.0 * estimate.win)
}
