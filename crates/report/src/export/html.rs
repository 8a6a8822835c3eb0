//! The report as one page that needs no other file.

use html_escape::encode_text;

use crate::report::Report;
use crate::tables::table::{Medium, Table};
use crate::wording::printable;

const STYLE: &str = "
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem;
       overflow-wrap: break-word }
h1 { font-size: 1.9rem; margin-bottom: .6rem }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem }
p { color: #596273; font-size: .9rem; margin: .3rem 0; max-width: 58rem }
.answer { color: inherit; font-size: 1.25rem; margin-bottom: .8rem }
.finding { color: inherit; font-size: 1rem; margin-bottom: .8rem }
.warning { color: inherit; font-size: 1rem; background: #fff4dc; border-left: 4px solid #e69f00; padding: .5rem .8rem; margin: .5rem 0;
           box-sizing: border-box }
.rows { overflow: auto; max-height: 34rem; width: fit-content; max-width: 100% }
table { border-spacing: 0; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .6rem; text-align: left; border-bottom: 1px solid #dde1e8 }
th { border-bottom: 2px solid #1c2330; vertical-align: bottom; position: sticky; top: 0; background: #fff }
td:not(:last-child) { white-space: nowrap }
.number { text-align: right; white-space: nowrap }
th.number { white-space: normal }
.settings { columns: 19rem; list-style: none; padding: 0; margin: 0; font-size: .9rem }
.lead { max-width: 55rem; margin-top: 1rem }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(30rem, 100%), 1fr)); gap: 1rem }
svg { width: 100%; height: auto }
";

fn paragraph(class: &str, text: &str) -> String {
    format!("<p class=\"{class}\">{}</p>\n", encode_text(text))
}

fn table(table: &Table) -> String {
    let columns = 0..table.header.len();
    let is_numeric = Vec::from_iter(columns.map(|column| table.is_numeric(column)));
    let row = |tag: &str, cells: &[String]| {
        let cell = |(text, &is_numeric): (&String, &bool)| {
            let class = if is_numeric { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", encode_text(text))
        };
        let cells: String = cells.iter().zip(&is_numeric).map(cell).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let (title, header) = (encode_text(&table.title), row("th", &table.header));
    let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    let notes = String::from_iter(table.notes.iter().map(|note| paragraph("note", note)));
    format!(
        "<section>\n<h2>{title}</h2>\n<div class=\"rows\"><table>\n\
         {header}{rows}</table></div>\n{notes}</section>\n"
    )
}

/// The answer, the warnings and a figure; the scores; the settings and the build; and then all the
/// rest.
pub fn page(report: &Report, drawings: &[String]) -> String {
    let title = encode_text(&report.title);
    let mut body = format!("<h1>{title}</h1>\n") + &paragraph("answer", &report.answer());
    body.extend(report.finding().map(|text| paragraph("finding", &text)));
    for warning in &report.warnings {
        body += &paragraph("warning", &format!("Warning: {warning}"));
    }
    let (lead, others) = drawings.split_at(drawings.len().min(1));
    body += &format!("<div class=\"lead\">\n{}</div>\n", lead.concat());
    body.extend(report.main_tables(Medium::Page).iter().map(table));
    body.extend(
        report
            .unlabelled_differences(Medium::Page)
            .iter()
            .map(table),
    );

    let setting = |(key, value)| format!("<li>{}</li>\n", encode_text(&format!("{key} = {value}")));
    let settings: String = report.fixed_settings().into_iter().map(setting).collect();
    body += &format!(
        "<h2>Fixed settings</h2>\n<ul class=\"settings\">\n{settings}</ul>\n<h2>Build</h2>\n"
    );
    body.extend(report.builds().iter().map(|build| paragraph("note", build)));
    let version = env!("CARGO_PKG_VERSION");
    let note = format!("Reported by tdlab {version}. The unit of every claim is the training run.");
    body += &paragraph("note", &note);

    if !others.is_empty() {
        let others = others.concat();
        body += &format!("<h2>More figures</h2>\n<div class=\"figures\">\n{others}</div>\n");
    }
    body.extend(report.further_tables().iter().map(table));
    printable(&format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n{body}</body>\n</html>\n"
    ))
}
