//! `tdlab devices --check`. Its table is plain text, for pasting into a bug report.

use serde_json::{Map, Value, json};
use tdlab_core::registry::Registry;
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::card_check::{CardCheck, Timed};
use tdlab_net::Device;
use tdlab_report::{Table, thousands, wrapped};

use super::signals::stop_on_signals;
use crate::terminal::arguments::cores;
use crate::terminal::output::{Output, say};

pub fn execute(output: Output) -> Result<()> {
    let mut check = CardCheck::new()?;
    let (version, commit) = (
        env!("CARGO_PKG_VERSION"),
        Registry::installed().build.commit,
    );
    let processor = format!("{} cores, {}", cores(), Device::Cpu.probe()?.description);
    check.machine.push(("Processor", processor));
    check
        .machine
        .push(("tdlab", format!("{version}, {commit}")));
    let is_software = Device::Wgpu.probe()?.is_emulated;

    // A check that seems stuck still leaves something to report.
    stop_on_signals()?;
    let mut result = check.make(cores(), &say);
    if stop::is_requested() {
        result = Err(Error::Failed("the check was stopped".into()));
    }
    output.print(|| json(&check, &result), || text(&check, is_software))?;
    result
}

fn json(check: &CardCheck, result: &Result<()>) -> Value {
    let mut machine = Map::new();
    for (heading, fact) in &check.machine {
        machine.insert(heading.to_lowercase(), json!(fact));
    }
    let mut proof = Vec::new();
    for (path, finding) in &check.findings {
        proof.push(json!({
            "path": path,
            "subject": finding.subject,
            "agrees": finding.difference.is_none(),
            "difference": finding.difference,
        }));
    }
    let speed = |timed: &Timed| {
        json!({
            "network": timed.network,
            "device": timed.device.to_string(),
            "runs_in_fleet": timed.fleet.unwrap_or(0),
            "threads": timed.threads,
            "plies_per_second": timed.plies_per_second,
            "over_cpu": timed.over_cpu(),
        })
    };
    json!({
        "machine": machine,
        "proof": proof,
        "speeds": check.speeds.iter().map(speed).collect::<Vec<_>>(),
        "error": result.as_ref().err().map(ToString::to_string),
    })
}

fn text(check: &CardCheck, is_software: bool) -> String {
    let mut lines = Vec::new();
    for (heading, fact) in &check.machine {
        lines.push(format!("{heading}: {fact}"));
    }
    for of_a_path in check.findings.chunk_by(|a, b| a.0 == b.0) {
        let (path, mut agreeing) = (of_a_path[0].0, Vec::new());
        for (_, finding) in of_a_path {
            let subject = finding.subject;
            match &finding.difference {
                Some(difference) => lines.push(format!("DIFFERS {path}: {subject}: {difference}")),
                None => agreeing.push(subject),
            }
        }
        if !agreeing.is_empty() {
            lines.push(wrapped(&format!("Agrees {path}: {}", agreeing.join(", "))));
        }
    }
    if !check.speeds.is_empty() {
        let header = ["Hidden units", "Where", "Plies a second", "Over cpu"];
        let mut table = Table::new("Training backgammon", &header, check.speeds.iter().map(row))
            .note(
                "A fleet's figure is for all its runs, and leaves out transfers and checkpoints.",
            );
        if is_software {
            table = table.note(
                "This is a software adapter, so no figure says anything of a card. Its larger \
                 fleets finish no game in the time, so their figures are too low.",
            );
        }
        lines.push(format!("\n{table}"));
    }
    lines.join("\n")
}

fn row(timed: &Timed) -> Vec<String> {
    let place = match (timed.fleet, timed.threads) {
        (Some(runs), _) => format!("fleet of {}", thousands(runs as u64)),
        (None, _) if timed.device == Device::Wgpu => "through Burn".into(),
        (None, 1) => "cpu, one core".into(),
        (None, threads) => format!("cpu, {threads} cores"),
    };
    let ratio = timed.over_cpu();
    let decimals = if ratio < 1.0 { 3 } else { 1 };
    vec![
        timed.network.clone(),
        place,
        thousands(timed.plies_per_second.round() as u64),
        format!("{ratio:.decimals$}"),
    ]
}
