//! Tables and figures for LaTeX. They need no package but `graphicx`.

use crate::figures::figure::Figure;
use crate::tables::table::Table;
use crate::wording::printable;

/// pdfLaTeX knows these only as commands. They are in the order of Unicode, from α.
const GREEK: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi \
                     mathrm{o} pi rho varsigma sigma tau upsilon varphi chi psi omega";

/// Others of that kind, each followed by its command.
const SYMBOLS: &str = "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega →to ←gets ≤le ≥ge \
                       ≠ne ≈approx ∞infty";

/// Text that is set as it stands.
fn escaped(text: &str) -> String {
    let characters = Vec::from_iter(printable(text).chars());
    let written = |(at, &character): (usize, &char)| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '<' | '>' | '|' => format!("${character}$"),
        '−' => "$-$".into(),
        '-' if characters[..at]
            .last()
            .is_none_or(|&before| " =".contains(before))
            && characters.get(at + 1).is_some_and(char::is_ascii_digit) =>
        {
            "$-$".into()
        }
        // Alone in braces, none joins another or is taken for part of a command.
        '[' | '*' | '"' => format!("{{{character}}}"),
        '-' if characters.get(at + 1) == Some(&'-') => "-{}".into(),
        'α'..='ω' => {
            let name = GREEK.split(' ').nth(character as usize - 'α' as usize);
            format!("$\\{}$", name.unwrap_or_default())
        }
        _ if !character.is_ascii() && SYMBOLS.contains(character) => {
            let mut symbols = SYMBOLS.split(' ');
            let name = symbols.find_map(|it| it.strip_prefix(character));
            format!("$\\{}$", name.unwrap_or_default())
        }
        '\n' | '\t' => " ".into(),
        '\u{fffd}' => "?".into(),
        _ => character.into(),
    };
    characters.iter().enumerate().map(written).collect()
}

/// A `tabular`, below its title and notes as comments.
pub fn table(table: &Table) -> String {
    let comment = |text: &String| format!("% {}\n", printable(text).replace('\n', " "));
    let comments = String::from_iter([&table.title].into_iter().chain(&table.notes).map(comment));
    let align = |column| if table.is_numeric(column) { 'r' } else { 'l' };
    let columns = String::from_iter((0..table.header.len()).map(align));
    let row = |cells: &Vec<String>| {
        Vec::from_iter(cells.iter().map(|it| escaped(it))).join(" & ") + " \\\\\n"
    };
    let (header, rows) = (
        row(&table.header),
        String::from_iter(table.rows.iter().map(row)),
    );
    format!(
        "{comments}\\begin{{tabular}}{{{columns}}}\n\\hline\n{header}\\hline\n{rows}\\hline\n\\end{{tabular}}\n"
    )
}

/// The words that a figure for a paper does not have in it are its caption here.
pub fn figure(figure: &Figure, file_stem: &str) -> String {
    let caption = escaped(&format!("{}. {}", figure.title, figure.caption));
    format!(
        "\\begin{{figure}}\n\\centering\n\\includegraphics{{{file_stem}.pdf}}\n\
         \\caption{{{caption}}}\n\\label{{fig:{file_stem}}}\n\\end{{figure}}\n\n"
    )
}

#[cfg(test)]
#[test]
fn users_text_is_no_command() {
    let text = "[1] \\input{x} 5% & $a_b^c$ #~ <λ> -2 a-1 --ω";
    let written = "{[}1] \\textbackslash{}input\\{x\\} 5\\% \\& \\$a\\_b\\textasciicircum{}c\\$ \
                   \\#\\textasciitilde{} $<$$\\lambda$$>$ $-$2 a-1 -{}-$\\omega$";
    assert_eq!(escaped(text), written);
    assert_eq!(escaped("Δ → é"), "$\\Delta$ $\\to$ é");
}
