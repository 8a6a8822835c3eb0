//! Numbers and phrases as every form of a report writes them.

use tdlab_core::stats::Interval;
use tdlab_experiment::Column;

/// The width of the narrowest terminal that is provided for.
pub const COLUMNS: u16 = 80;
const MOST_OF_A_KIND: usize = 5;

/// Broken into lines of 80 columns, at spaces only, so that a path can still be copied.
pub fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(COLUMNS.into())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}

/// With � for each character that a terminal would obey, or that XML forbids.
pub fn printable(text: &str) -> String {
    let is_unprintable = |c: char| match c {
        '\n' | '\t' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace(is_unprintable, "\u{fffd}")
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{seconds:.2} s"),
        ..100.0 => format!("{seconds:.1} s"),
        _ => format!("{} s", thousands(seconds.round() as u64)),
    }
}

/// Such as `0.012 to 0.034`.
pub fn in_words(Interval(low, high): Interval, metric: &Column) -> String {
    format!("{} to {}", metric.show(low), metric.show(high))
}

pub fn p_in_words(p: f64) -> String {
    if p < 0.001 {
        "p < 0.001".into()
    } else {
        format!("p = {p:.3}")
    }
}

/// The text if the condition holds, and otherwise nothing.
pub fn only_if(condition: bool, text: &str) -> String {
    if condition { text } else { "" }.into()
}

/// The first few warnings of one kind, and then how many `more` there are.
pub fn first_few(mut warnings: Vec<String>, more: &str) -> Vec<String> {
    if warnings.len() > MOST_OF_A_KIND {
        let rest = warnings.drain(MOST_OF_A_KIND - 1..).count();
        warnings.push(format!("And {rest} more {more}."));
    }
    warnings
}
