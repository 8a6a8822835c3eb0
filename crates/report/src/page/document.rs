//! What every page has around its body: the style, the script and the script's data.

use html_escape::encode_text;
use serde_json::Value;

use crate::wording::printable;

const STYLE: &str = include_str!("style.css");
/// Each imports only from those before it.
const MODULES: [&str; 9] = [
    include_str!("script/dom.js"),
    include_str!("script/choices.js"),
    include_str!("script/tables.js"),
    include_str!("script/player.js"),
    include_str!("script/watching.js"),
    include_str!("script/chart.js"),
    include_str!("script/controls.js"),
    include_str!("script/explorer.js"),
    include_str!("script/main.js"),
];
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The modules as one. A module can import only from other files, and a page has none.
fn script() -> String {
    let after_imports = |module: &'static str| module.rsplit(".js\";").next().unwrap_or(module);
    MODULES
        .map(after_imports)
        .concat()
        .replace("\nexport ", "\n")
}

/// `head` and `body` are HTML, and `replays` is base64.
pub fn document(title: &str, head: &str, body: &str, data: &Value, replays: &str) -> String {
    // Nothing in the data may pass for the end of its element.
    let data = printable(&data.to_string()).replace('<', "\\u003c");
    let (title, body) = (printable(&encode_text(title)), printable(body));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n{head}\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>{title}</h1>\n{body}\
         <script type=\"application/json\" id=\"data\">{data}</script>\n\
         <script type=\"text/plain\" id=\"replays\">{replays}</script>\n\
         <script type=\"module\">\n{}\n</script>\n</body>\n</html>\n",
        script()
    )
}
