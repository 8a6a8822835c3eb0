//! Finds a position's ID in what people paste: with its labels, in two parts, or among the lines of
//! a diagram.

use tdlab_core::Result;

use crate::backgammon::rules::Position;

const POSITION_LABELS: [&str; 5] = ["position id", "positionid", "gnubg id", "gnubgid", "gnu id"];
const MATCH_LABELS: [&str; 2] = ["match id", "matchid"];
const POSITION_ID_LENGTH: usize = 14;
const MATCH_ID_LENGTH: usize = 12;

/// An ID, which may yet prove to be mistyped.
pub struct Pasted<'a> {
    /// As [`Position::from_any_id`] takes it.
    id: String,
    /// What follows it on its line, such as dice.
    pub rest: &'a str,
}

impl<'a> Pasted<'a> {
    /// `None` if the text holds nothing like an ID.
    pub fn find(text: &'a str) -> Option<Self> {
        let (id, rest) = xgid_in(text).or_else(|| gnu_id_in(text))?;
        let line = rest.lines().next().unwrap_or_default();
        let rest = line.trim_matches(|c| is_gap(c) || c == '.');
        Some(Self { id, rest })
    }

    pub fn position(&self) -> Result<Position> {
        Position::from_any_id(&self.id)
    }
}

/// Whether a line holds only the Match ID, which GNU Backgammon prints below the Position ID.
pub fn is_match_id_alone(line: &str) -> bool {
    after_label(line, &MATCH_LABELS).is_some() && Pasted::find(line).is_none()
}

/// No ID of GNU Backgammon's holds any of these.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || ":=,;\"'`“”‘’()[]".contains(c)
}

fn after_label<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let lower_case = text.to_ascii_lowercase();
    let after = |label: &&str| Some(&text[lower_case.find(label)? + label.len()..]);
    labels.iter().find_map(after)
}

/// The first word, and all that follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_gap);
    let (word, rest) = text.split_at(text.find(is_gap).unwrap_or(text.len()));
    (word.trim_end_matches('.'), rest)
}

fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::successors(Some(first_word(text)), |(_, rest)| {
        (!rest.is_empty()).then(|| first_word(rest))
    })
}

fn xgid_in(text: &str) -> Option<(String, &str)> {
    let unlabelled = || {
        let mut words = text.split_whitespace();
        let word = words.find(|word| word.matches(':').count() > 3)?;
        Some(&text[text.find(word)?..])
    };
    let labelled = after_label(text, &["xgid"]).filter(|rest| rest.starts_with(is_gap));
    let (board, mut rest) = first_word(labelled.or_else(unlabelled)?);
    let mut id = format!("XGID={board}");
    while let Some(fields) = rest.trim_start_matches(' ').strip_prefix(':') {
        let fields = fields.trim_start_matches(' ');
        let field;
        (field, rest) = fields.split_at(fields.find(is_gap).unwrap_or(fields.len()));
        id.extend([":", field.trim_end_matches('.')]);
    }
    Some((id, rest))
}

/// Near enough to be a mistyped one. Capitals set it apart from a word or a path.
fn looks_like_id(word: &str) -> bool {
    let capitals = word.matches(char::is_uppercase).count();
    (8..=28).contains(&word.len()) && capitals >= 3 && !word.contains('.')
}

fn gnu_id_in(text: &str) -> Option<(String, &str)> {
    let labelled_match = after_label(text, &MATCH_LABELS).map(first_word);
    let is_id = |word: &str| word.len() == POSITION_ID_LENGTH && Position::from_id(word).is_ok();
    let mistyped =
        || words(text).find(|&found| looks_like_id(found.0) && Some(found) != labelled_match);
    let (position, rest) = match after_label(text, &POSITION_LABELS) {
        Some(labelled) => first_word(labelled),
        None => words(text)
            .find(|(word, _)| is_id(word))
            .or_else(mistyped)?,
    };
    let (next, after_next) = first_word(rest);
    let earlier_words = text[..text.len() - rest.len()].rsplit(is_gap);
    let before = earlier_words.filter(|word| !word.is_empty()).nth(1);
    let is_match_id_next = looks_like_id(next) || rest.starts_with(':') && next.len() > 2;
    let (match_id, rest) = match (labelled_match, before) {
        (Some((id, after)), _) if after.len() < rest.len() => (id, after),
        (Some((id, _)), _) => (id, rest),
        _ if is_match_id_next => (next, after_next),
        (None, Some(id)) if id.len() == MATCH_ID_LENGTH && looks_like_id(id) => (id, rest),
        _ => return Some((position.into(), rest)),
    };
    Some((format!("{position}:{match_id}"), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BARE: &str = "4HPwAVDQ5+ADIA";
    const BOTH: &str = "4HPwAVDQ5+ADIA:QYkqASAAIAAA";
    const XGID: &str = "XGID=----abF-B--BbB-Bacbd----A-:0:0:-1:26:6:2:1:7:10";

    #[test]
    fn an_id_is_found_however_it_is_pasted() {
        let labelled = "position id:4HPwAVDQ5+ADIA  Match ID: QYkqASAAIAAA 31";
        let diagram = " GNU Backgammon  Position ID: 4HPwAVDQ5+ADIA\r\n   \
                       Match ID   : QYkqASAAIAAA\r\n +13-14-+";
        let reversed = "Match ID: QYkqASAAIAAA Position ID: 4HPwAVDQ5+ADIA";
        let spaced = XGID.replace(':', " : ").replace("XGID=", "xgid: ");
        for (text, id, rest) in [
            ("4HPwAVDQ5+ADIA 3-1", BARE, "3-1"),
            ("Position ID: 4HPwAVDQ5+ADIA", BARE, ""),
            ("see \"4HPwAVDQ5+ADIA\".\nthanks", BARE, ""),
            (labelled, BOTH, "31"),
            (diagram, BOTH, ""),
            (reversed, BOTH, ""),
            ("4HPwAVDQ5+ADIA QYkqASAAIAAA 6 5", BOTH, "6 5"),
            ("GNUbg ID: 4HPwAVDQ5+ADIA : QYkqASAAIAAA", BOTH, ""),
            ("QYkqASAAIAAA:4HPwAVDQ5+ADIA", BOTH, ""),
            (&format!("{XGID}\n\nX:Player 1   O:Player 2"), XGID, ""),
            (&format!("{} 31", &XGID[5..]), XGID, "31"),
            (&spaced, XGID, ""),
        ] {
            let pasted = Pasted::find(text).unwrap();
            assert_eq!((pasted.id.as_str(), pasted.rest), (id, rest), "{text}");
        }
    }

    #[test]
    fn a_mistyped_id_is_named_and_a_path_is_no_id() {
        let short_board = "XGID=----abF-B--BbB-Bacbd---A-:0:0:1:00:0:0:0:0:10";
        for (text, mistake) in [
            ("4HPwAVDQ5+ADI", "has 13"),
            ("4HPwAVDQ5_ADIA", "letters, digits"),
            ("4HPwAVDQ5+ADIA QYkqASAAIAA", "a Match ID is 12"),
            (short_board, "25 characters"),
        ] {
            let error = Pasted::find(text).unwrap().position().unwrap_err();
            assert!(error.to_string().contains(mistake), "{error}");
        }
        for text in ["checkpoints/ab", "MONDAY.MAT", "no position", ""] {
            assert!(Pasted::find(text).is_none(), "{text}");
        }
    }
}
