//! Divides a file into sessions, and those into score sheets.

use std::rc::Rc;

use tdlab_core::game::Tag;

use super::cells;
use super::cells::{Action, Cell};

// Every game keeps a copy of its session's tags, so these limits bound the memory that a file can
// take.
const MOST_GAMES: usize = 50_000;
const MOST_TAGS: usize = 64;
const MOST_TAG_BYTES: usize = 4096;

/// A match, or some games for money.
#[derive(Default)]
pub struct Session {
    /// 0 for money.
    pub length: u32,
    pub sheets: Vec<Sheet>,
}

/// One game as it is written.
#[derive(Default)]
pub struct Sheet {
    pub line: usize,
    pub tags: Rc<[Tag]>,
    pub names: Option<[String; 2]>,
    /// Before the game.
    pub score: Option<[u32; 2]>,
    pub cells: Vec<Cell>,
    /// Why none of it can be replayed.
    pub obstacle: Option<String>,
}

impl Sheet {
    pub fn has_double(&self) -> bool {
        self.cells.iter().any(|cell| cell.action == Action::Double)
    }

    /// The cell that says who won or, failing that, who lost.
    pub fn result_cell(&self) -> Option<&Cell> {
        let first = |action| self.cells.iter().find(|cell| cell.action == action);
        first(Action::Win).or_else(|| first(Action::Lose))
    }

    fn add(&mut self, cell: Cell) {
        let last = self.cells.last();
        let answers_resignation = last.is_some_and(|last| last.action == Action::Lose);
        match cell.action {
            Action::Take if answers_resignation => {}
            Action::Drop if answers_resignation => drop(self.cells.pop()),
            _ => self.cells.push(cell),
        }
    }

    pub fn stated_points(&self) -> Option<i32> {
        self.result_cell()?.number()
    }
}

#[derive(Default)]
struct Reader {
    finished: Vec<Session>,
    session: Session,
    games: usize,
    /// The tags of the session's games so far, and those that have been read since.
    tags: Rc<[Tag]>,
    new_tags: Vec<Tag>,
    next_obstacle: Option<String>,
}

/// Fails if the text is past a limit.
pub fn sessions(text: &str) -> Result<Vec<Session>, String> {
    let mut reader = Reader::default();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (line, row) in (1..).zip(text.lines()) {
        // Files that have been joined keep each one's byte-order mark.
        let read = reader.read(line, row.trim_start_matches('\u{feff}'));
        read.map_err(|cause| format!("line {line}: {cause}"))?;
    }
    reader.finished.push(reader.session);
    Ok(reader.finished)
}

impl Reader {
    fn read(&mut self, line: usize, row: &str) -> Result<(), String> {
        // A name may start like a comment, but a comment starts in the first column.
        if let Some(sheet) = self.session.sheets.last_mut()
            && sheet.cells.is_empty()
            && sheet.names.is_none()
            && !row.starts_with([';', '#'])
            && let Some((names, score)) = read_names(row)
        {
            sheet.names = Some(names);
            sheet.score = score;
            return Ok(());
        }
        if let Some(comment) = row.trim_start().strip_prefix([';', '#']) {
            self.read_comment(line, comment.trim());
            return Ok(());
        }
        let lower_case = row.to_ascii_lowercase();
        let words = lower_case.split(|c: char| c.is_whitespace() || ":.-".contains(c));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let is_number = |word: &str| word.parse::<u32>().is_ok();
        match words[..] {
            ["game", number, ..] if is_number(number) => self.begin_game(line),
            [length, "point" | "points", "match", ..] | ["match", "to", length, ..]
                if is_number(length) =>
            {
                self.finished.push(std::mem::take(&mut self.session));
                self.session.length = length.parse().unwrap_or_default();
                self.tags = Rc::default();
                Ok(())
            }
            _ => self.add_cells(cells::of_line(line, row)),
        }
    }

    fn begin_game(&mut self, line: usize) -> Result<(), String> {
        self.games += 1;
        if self.games > MOST_GAMES {
            return Err(format!("the file is over the limit of {MOST_GAMES} games"));
        }
        let sheet = Sheet {
            line,
            tags: self.current_tags()?,
            obstacle: self.next_obstacle.take(),
            ..Sheet::default()
        };
        self.session.sheets.push(sheet);
        Ok(())
    }

    fn add_cells(&mut self, cells: Vec<Cell>) -> Result<(), String> {
        let Some(mut sheet) = self.session.sheets.pop() else {
            return Ok(());
        };
        // Tags between a game's heading and its first move are its own.
        if sheet.cells.is_empty() && !cells.is_empty() {
            sheet.tags = self.current_tags()?;
        }
        for cell in cells {
            sheet.add(cell);
        }
        self.session.sheets.push(sheet);
        Ok(())
    }

    /// A new tag replaces one of its name, and an empty one removes it.
    fn current_tags(&mut self) -> Result<Rc<[Tag]>, String> {
        if self.new_tags.is_empty() {
            return Ok(self.tags.clone());
        }
        let mut tags = self.tags.to_vec();
        for (name, value) in std::mem::take(&mut self.new_tags) {
            let is_same = |(own, _): &Tag| own.eq_ignore_ascii_case(&name);
            match tags.iter().position(is_same) {
                Some(at) if value.is_empty() => drop(tags.remove(at)),
                Some(at) => tags[at].1 = value,
                None => tags.push((name, value)),
            }
            let lengths = tags.iter().map(|(name, value)| name.len() + value.len());
            if tags.len() > MOST_TAGS || lengths.sum::<usize>() > MOST_TAG_BYTES {
                let limit = format!("{MOST_TAGS} tags or {MOST_TAG_BYTES} bytes");
                return Err(format!("a match's tags are over the limit of {limit}"));
            }
        }
        self.tags = tags.into();
        Ok(self.tags.clone())
    }

    fn read_comment(&mut self, line: usize, comment: &str) {
        if let Some(tag) = read_tag(comment) {
            self.new_tags.push(tag);
        } else if comment.to_ascii_lowercase().starts_with("set pos") {
            let has_ended = |sheet: &Sheet| sheet.cells.last().is_some_and(|last| !last.is_move());
            let obstacle = match self.session.sheets.last_mut() {
                Some(sheet) if !has_ended(sheet) => &mut sheet.obstacle,
                _ => &mut self.next_obstacle,
            };
            let problem = "`Set Pos` sets up a position, and such a game is not read";
            *obstacle = Some(format!("line {line}: {problem}"));
        }
    }
}

/// `[Name "value"]`, where the name may hold spaces.
fn read_tag(comment: &str) -> Option<Tag> {
    let (name, rest) = comment.strip_prefix('[')?.split_once('"')?;
    let (value, _) = rest.rsplit_once('"')?;
    Some((plain(name), plain(value)))
}

fn plain(text: &str) -> String {
    text.trim().replace(char::is_control, "")
}

/// `name : score   name : score`, where a name may hold spaces.
fn read_names(row: &str) -> Option<([String; 2], Option<[u32; 2]>)> {
    if cells::after_row_number(row.split_whitespace().next()?).is_some() {
        return None;
    }
    let (rest, right_score) = row.rsplit_once(':')?;
    rest.match_indices(':').find_map(|(at, _)| {
        let after_colon = rest[at + 1..].trim_start();
        let digits = after_colon.find(|c: char| !c.is_ascii_digit())?;
        let (left_score, right_name) = after_colon.split_at(digits);
        let left_score = left_score.parse().ok()?;
        let right_name = right_name.strip_prefix(char::is_whitespace)?;
        let names = [&rest[..at], right_name].map(|name| plain(without_rating(name)));
        let right_score = right_score.trim().parse().ok();
        Some((names, right_score.map(|right| [left_score, right])))
    })
}

/// Servers write `ann,1712.40` or `ann (1712)`, with a rating that changes from match to match.
pub fn without_rating(name: &str) -> &str {
    let name = name.trim();
    before_rating(name).unwrap_or(name)
}

fn before_rating(name: &str) -> Option<&str> {
    let is_figure = |c: char| c.is_ascii_digit() || ".,/ ".contains(c);
    let (before, figure) = if let Some(open) = name.strip_suffix(')') {
        // A small number in brackets tells two players of one name apart.
        open.rsplit_once('(')
            .filter(|(_, figure)| figure.len() > 2)?
    } else {
        let figure_from = name.trim_end_matches(is_figure).len();
        name.split_at(figure_from + name[figure_from..].find(',')?)
    };
    let is_rating = figure.chars().all(is_figure) && figure.contains(|c: char| c.is_ascii_digit());
    (is_rating && !before.is_empty()).then_some(before)
}
