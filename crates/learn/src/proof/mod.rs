//! A GPU's proof that it computes what the processor does, which comes before it trains anything.
//!
//! A pass is remembered in the user's cache folder, for that adapter, driver and program.

mod through_burn;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tdlab_core::{Error, Result, files, stop};
use tdlab_net::gpu::{adapter, failures};

/// Some fixed work for one of the paths that a run can take.
pub struct Proof<'a> {
    /// Such as "in a fleet".
    pub path: &'static str,
    /// Whatever else decides the work.
    pub settings: String,
    pub work: Box<dyn Fn() -> Result<Vec<Finding>> + 'a>,
}

/// How one piece of the work came out.
#[derive(Clone)]
pub struct Finding {
    pub subject: &'static str,
    /// `None` if the devices agree.
    pub difference: Option<String>,
}

/// The chosen GPU, its driver and the system, under headings.
pub fn machine() -> Result<Vec<(&'static str, String)>> {
    let mut facts = adapter::details()?;
    // On a Mac, the system's version is all that tells one driver from another.
    let system = sysinfo::System::long_os_version().unwrap_or_default();
    let kernel = sysinfo::System::kernel_long_version();
    facts.push(("System", format!("{system}, {kernel}")));
    Ok(facts)
}

impl Proof<'_> {
    /// Fails unless the GPU passes now or has passed before. `tell` hears if the work is begun.
    pub fn require(&self, tell: &dyn Fn(String)) -> Result<()> {
        // Runs that start together wait for one proof, even if it fails or cannot be stored.
        static MADE: Mutex<BTreeMap<String, Vec<Finding>>> = Mutex::new(BTreeMap::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        let claim = self.claim()?;
        let is_remembered = || file_of(&claim).is_some_and(|file| file.exists());
        if !made.contains_key(&claim) && !is_remembered() {
            let path = self.path;
            tell(format!(
                "checking once that this GPU agrees with cpu {path}"
            ));
            let findings = self.make()?;
            if self.verdict(&findings).is_ok() && !is_remembered() {
                tell("the cache folder cannot be written, so each command will check again".into());
            }
            made.insert(claim.clone(), findings);
        }
        made.get(&claim).map_or(Ok(()), |it| self.verdict(it))
    }

    /// Does the work, and remembers a pass or forgets an earlier one.
    pub fn make(&self) -> Result<Vec<Finding>> {
        let earlier_failures = failures::count();
        let findings = (self.work)();
        failures::check_since(earlier_failures)?;
        stop::check()?;
        let (findings, claim) = (findings?, self.claim()?);
        match file_of(&claim) {
            // Where nothing can be stored, the next command makes the proof again.
            Some(file) if self.verdict(&findings).is_ok() => drop(files::save(&file, claim)),
            Some(file) if file.exists() => files::remove(&file)?,
            _ => {}
        }
        Ok(findings)
    }

    pub fn verdict(&self, findings: &[Finding]) -> Result<()> {
        let mut differences = String::new();
        for finding in findings {
            if let Some(difference) = &finding.difference {
                differences += &format!("\n    {}: {difference}", finding.subject);
            }
        }
        if differences.is_empty() {
            return Ok(());
        }
        let (name, path) = (adapter::probe()?.description, self.path);
        Err(Error::Failed(format!(
            "{name} disagrees with cpu {path}, so tdlab will not train on it:{differences}\n  \
             Use `--device cpu` or another driver. `tdlab devices --check` prints a table for a bug \
             report."
        )))
    }

    /// All that a pass depends on, but for the program.
    fn claim(&self) -> Result<String> {
        let mut claim = format!("Agrees with cpu {}. {}\n", self.path, self.settings);
        for (heading, fact) in machine()? {
            claim += &format!("{heading}: {fact}\n");
        }
        Ok(claim)
    }
}

fn file_of(claim: &str) -> Option<PathBuf> {
    let name = files::fingerprint([files::program_fingerprint()?, claim]);
    Some(dirs::cache_dir()?.join("tdlab/proofs").join(name))
}
