//! The report as one page that needs no other file.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use html_escape::{encode_double_quoted_attribute, encode_text};
use serde_json::json;
use tdlab_core::Result;
use tdlab_core::game::hexadecimal;
use tdlab_experiment::{Fate, State};

use super::document::document;
use crate::figures::choice::BY_GAMES;
use crate::figures::figure::{Content, Figure, Layout};
use crate::report::Report;
use crate::tables::table::{Medium, Table};
use crate::text::answer::Headline;
use crate::wording::only_if;

/// A longer table scrolls.
const MOST_UNSCROLLED_ROWS: usize = 15;

/// With scripts off, a page that is being written again and again loads itself so often.
fn reloading(every: Duration) -> String {
    let seconds = every.as_secs().max(10);
    format!("<noscript><meta http-equiv=\"refresh\" content=\"{seconds}\"></noscript>\n")
}

/// Whether a page still waits for another to take its place.
pub fn is_reloading(page: &str) -> bool {
    page.contains("<noscript><meta http-equiv")
}

fn when_written(every: Option<Duration>) -> serde_json::Value {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    json!(every.map(
        |every| json!({ "written": now.as_millis() as u64, "every": every.as_millis() as u64 })
    ))
}

/// Stands in for the page of an experiment of which no run has begun.
pub fn waiting_page(title: &str, every: Duration) -> String {
    let body = "<p class=\"answer\">No run has begun yet.</p>\n<p id=\"progress\"></p>\n";
    let data = json!({ "following": when_written(Some(every)) });
    document(title, &reloading(every), body, &data, "")
}

/// Both of its layouts, of which the style shows the one that fits.
fn figure(figure: &Figure) -> Result<String> {
    // The script has all the curves in its one chart.
    let class = only_if(matches!(figure.content, Content::Curves(_)), "unscripted");
    let (wide, narrow) = (figure.svg(Layout::Wide)?, figure.svg(Layout::Narrow)?);
    let (title, caption) = (encode_text(&figure.title), encode_text(&figure.caption));
    Ok(format!(
        "<figure class=\"{class}\">\n<h2>{title}</h2>\n<div class=\"wide\">{wide}</div>\n\
         <div class=\"narrow\">{narrow}</div>\n<figcaption>{caption}</figcaption>\n</figure>\n"
    ))
}

impl Report {
    /// The short answer and the curves; the whole answer and the scores; and then all the rest.
    /// `refresh` is how soon the page will be written again, if it will.
    pub(crate) fn page(&self, figures: &[Figure], refresh: Option<Duration>) -> Result<String> {
        let (curves, others): (Vec<&Figure>, Vec<&Figure>) = figures
            .iter()
            .partition(|it| it.file_stem == Some(BY_GAMES));
        let mut body = self.opening() + "<section id=\"explorer\"></section>\n";
        body += &curves.into_iter().map(figure).collect::<Result<String>>()?;
        body += "<section id=\"game\"></section>\n<h2 id=\"in-full\">The answer in full</h2>\n";
        body += &self.paragraph("", &self.answer());
        body.extend(self.finding().map(|text| self.paragraph("", &text)));
        for warning in &self.warnings {
            body += &self.paragraph("warning", &format!("Warning: {warning}"));
        }
        let mut tables = self.main_tables(Medium::Page);
        tables.extend(self.unlabelled_differences(Medium::Page));
        body.extend(tables.iter().map(|table| self.table(table)));
        body += &others.into_iter().map(figure).collect::<Result<String>>()?;
        body.extend(self.further_tables().iter().map(|table| self.table(table)));
        body += &self.closing();

        let (runs, replays) = self.watchable()?;
        let (game, replays) = replays.finish();
        let mut data = self.numbers(runs);
        data["game"] = game;
        data["following"] = when_written(refresh);
        let head = refresh.map(reloading).unwrap_or_default();
        Ok(document(&self.title, &head, &body, &data, &replays))
    }

    fn opening(&self) -> String {
        let (Headline { text, figure }, caveats) = self.headline();
        let mut headline = self.prose(&text);
        if let Some(figure) = figure.as_deref().map(encode_text) {
            headline = headline.replacen(&*figure, &format!("<strong>{figure}</strong>"), 1);
        }
        let mut html = format!("<p class=\"answer\">{headline}</p>\n");
        if self.is_under_way {
            html += &format!("<p id=\"progress\">{}</p>\n", self.progress());
        }
        html.extend(caveats.iter().map(|text| self.paragraph("warning", text)));
        if !self.warnings.is_empty() {
            let count = self.warnings.len();
            html += &format!("<p class=\"note\">Warnings below the curves: {count}.</p>\n");
        }
        html
    }

    fn progress(&self) -> String {
        let (mut begun, mut ended) = (0, 0);
        for group in self.listed_groups() {
            let waits_at_a_rung = group.fate != Some(Fate::Dropped);
            let paused = group.count(State::Paused) * usize::from(waits_at_a_rung);
            begun += group.runs.len();
            ended += group.runs.len() - group.count(State::Unfinished) - paused;
        }
        let planned = self.records.iter().map(|it| it.runs(Path::new("")).len());
        let planned = planned.sum::<usize>().max(begun);
        let later: usize = self.records.iter().map(|record| record.later_runs).sum();
        let later = only_if(later > 0, &format!(", and up to {later} more may follow"));
        format!("Runs that have ended: {ended} of {planned}{later}.")
    }

    fn closing(&self) -> String {
        let setting =
            |(key, value)| format!("<li>{}</li>\n", encode_text(&format!("{key} = {value}")));
        let settings: String = self.fixed_settings().into_iter().map(setting).collect();
        let mut notes = self.builds();
        let version = env!("CARGO_PKG_VERSION");
        notes.push(format!(
            "Reported by tdlab {version}. The unit of every claim is the training run."
        ));
        let notes = String::from_iter(notes.iter().map(|note| self.paragraph("note", note)));
        format!(
            "<h2>Fixed settings</h2>\n<ul class=\"settings\">\n{settings}</ul>\n<h2>Build</h2>\n{notes}"
        )
    }

    /// With what stands between backticks as code, unless a user's name has one.
    fn prose(&self, text: &str) -> String {
        let (text, mut labels) = (encode_text(text), self.listed_groups().map(|it| &it.label));
        if labels.any(|label| label.contains('`')) || text.matches('`').count() % 2 == 1 {
            return text.into();
        }
        let marked = |(at, piece)| match at % 2 {
            0 => String::from(piece),
            _ => format!("<code>{piece}</code>"),
        };
        text.split('`').enumerate().map(marked).collect()
    }

    fn paragraph(&self, class: &str, text: &str) -> String {
        format!("<p class=\"{class}\">{}</p>\n", self.prose(text))
    }

    /// Each cell knows its column's title, which a narrow screen puts before it.
    fn table(&self, table: &Table) -> String {
        let class = |column: usize| match &*table.header[column] {
            "Configuration" | "A" | "B" | "Settings" | "Each seed" => "text",
            _ if table.is_numeric(column) => "number",
            _ => "",
        };
        let classes = Vec::from_iter((0..table.header.len()).map(class));
        let columns = || table.header.iter().zip(&classes);
        let head = |(name, class): (&String, _)| {
            format!("<th class=\"{class}\">{}</th>", encode_text(name))
        };
        let cell = |((name, class), text): ((&String, _), &String)| {
            let swatch = only_if(name == "Configuration", &self.swatch(text));
            let (name, text) = (encode_double_quoted_attribute(name), encode_text(text));
            format!("<td class=\"{class}\" data-column=\"{name}\">{swatch}{text}</td>")
        };
        let row = |cells: &Vec<String>| {
            format!(
                "<tr>{}</tr>\n",
                String::from_iter(columns().zip(cells).map(cell))
            )
        };
        format!(
            "<section>\n<h2>{}</h2>\n<div class=\"rows{}\"><table>\n<thead><tr>{}</tr></thead>\n\
             <tbody>\n{}</tbody></table></div>\n{}</section>\n",
            encode_text(&table.title),
            only_if(table.rows.len() > MOST_UNSCROLLED_ROWS, " long"),
            String::from_iter(columns().map(head)),
            String::from_iter(table.rows.iter().map(row)),
            String::from_iter(table.notes.iter().map(|note| self.paragraph("note", note))),
        )
    }

    fn swatch(&self, label: &str) -> String {
        let group = self.listed_groups().find(|group| group.label == label);
        let colour = group.map(|group| hexadecimal(group.look.colour));
        colour.map_or(String::new(), |it| {
            format!("<i class=\"dot\" style=\"background:{it}\"></i>")
        })
    }
}
