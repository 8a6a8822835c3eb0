//! The report as one page that needs no other file.

use html_escape::encode_text;

use super::{Report, Table};

const STYLE: &str = "
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.9rem; margin-bottom: 0 }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .8rem; text-align: left; border-bottom: 1px solid #dde1e8 }
th { border-bottom: 2px solid #1c2330; vertical-align: bottom }
td:not(:last-child) { white-space: nowrap }
.number { text-align: right; white-space: nowrap }
th.number { white-space: normal }
p { color: #596273; font-size: .9rem; margin: .3rem 0 }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30rem, 100%), 1fr)); gap: 1rem; margin-top: 2rem }
svg { width: 100%; height: auto }
";

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cell = |(column, text): (usize, &String)| {
            let class = if table.is_numeric(column) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", encode_text(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let (title, header) = (encode_text(&table.title), row("th", &table.header));
    let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    let notes: String = table.notes.iter().map(|note| format!("<p>{}</p>\n", encode_text(note))).collect();
    format!("<section>\n<h2>{title}</h2>\n<table>\n{header}{rows}</table>\n{notes}</section>\n")
}

/// The scores and the main comparison, then the figures, then the other tables.
pub fn page(report: &Report, drawings: &[String]) -> String {
    let tables: Vec<String> = report.full_tables().iter().map(table).collect();
    let (lead, rest) = tables.split_at(if report.comparisons.is_empty() { 1 } else { 2 });
    let (title, version) = (encode_text(&report.title), env!("CARGO_PKG_VERSION"));
    let (lead, figures, rest) = (lead.concat(), drawings.concat(), rest.concat());
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
         <p>Made by tdlab {version}. The unit of every claim is the training run.</p>\n\
         {lead}<div class=\"figures\">\n{figures}</div>\n{rest}</body>\n</html>\n"
    )
}
