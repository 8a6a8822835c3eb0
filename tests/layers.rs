//! The modules import one way, in the order that `docs/architecture.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let is_test = path.iter().any(|part| part == "tests" || part == "tests.rs" || part == "fuzz.rs");
    Vec::from_iter(
        (path.extension().is_some_and(|extension| extension == "rs") && !is_test).then(|| path.to_owned()),
    )
}

/// The file without its comments, its module of tests, and the single lines that only tests have.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    let kept = (0..lines.len()).filter(|&at| at == 0 || lines[at - 1] != "#[cfg(test)]");
    kept.map(|at| lines[at]).collect::<Vec<_>>().join(" ")
}

/// The first name of each path that starts with `crate::`, in braces too.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let paths = rest
            .strip_prefix('{')
            .map_or(vec![rest], |list| list.split('}').next().unwrap().split(',').collect());
        names.extend(
            paths
                .iter()
                .filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next()),
        );
    }
    names
}

#[test]
fn imports_run_one_way_and_only_the_command_line_parses_and_prints() {
    let manual = fs::read_to_string("docs/architecture.md").unwrap();
    let table = manual.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let first_cells = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let order: Vec<&str> = first_cells.flat_map(|cell| cell.split('`').step_by(2)).map(str::trim).collect();
    let place = |module: &str| order.iter().position(|&listed| listed == module);

    let files = sources(Path::new("src"));
    assert!(files.len() > 100);
    for file in files {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = place(module).unwrap_or_else(|| panic!("docs/architecture.md does not list `{module}`"));
        let code = code(&file);
        for name in imports(&code) {
            let imported = match name {
                "Lab" => "cli",
                "Sample" | "Interval" => "stats",
                name => name,
            };
            assert!(place(imported) <= Some(own), "{} imports `{name}`, which comes later", file.display());
        }
        for word in ["clap::", "println!", "print!"] {
            assert!(module == "cli" || !code.contains(word), "{} uses {word}", file.display());
        }
    }
}
