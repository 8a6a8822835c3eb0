//! What a user can ask of a report.

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_experiment::{Column, Experiment, Plan, Settings, Stage, label, short_key, shown};

/// What to judge by.
#[derive(Default, Clone)]
pub struct ReportOptions {
    pub metric: Option<String>,
    /// The strength whose cost is tabled.
    pub target: Option<f64>,
    /// The setting that the score is plotted against.
    pub x: Option<String>,
    /// The setting that has a line for each of its values.
    pub by: Option<String>,
    /// The one configuration that the others are compared with.
    pub baseline: Option<String>,
    /// Whether the runs that their experiment's plan has set aside count too.
    pub all: bool,
    /// Whether figures and tables for a paper are written too.
    pub paper: bool,
}

impl ReportOptions {
    /// The same, for another command line.
    pub fn arguments(&self) -> Vec<String> {
        let target = self.target.map(|target| target.to_string());
        let given = [
            ("metric", &self.metric),
            ("target", &target),
            ("x", &self.x),
            ("by", &self.by),
            ("baseline", &self.baseline),
        ];
        let argument =
            |(name, value): (&str, &Option<String>)| Some(format!("--{name}={}", value.as_ref()?));
        let paper = self.paper.then(|| "--paper".into());
        given
            .into_iter()
            .filter_map(argument)
            .chain(paper)
            .collect()
    }

    /// Finds before the training what would otherwise be refused after it.
    pub fn check(&self, experiment: &Experiment, plan: &Plan) -> Result<()> {
        let configs = &plan.configs();
        let metric = Column::choose(self.metric.as_deref(), &Column::planned(configs))?;
        self.check_target(&metric)?;
        let varied = experiment.varied_keys();
        self.axes(&varied)?;
        // Before the tuning nobody knows which configurations there will be.
        if plan.runs[0].stage == Stage::Final {
            let settings: Vec<Settings> = configs.iter().map(|config| config.stated()).collect();
            let name = |(settings, own): (&Settings, Option<&str>)| match own {
                Some(own) => own.into(),
                None if varied.is_empty() => experiment.name.clone(),
                None => label(settings, &varied),
            };
            let labels = Vec::from_iter(settings.iter().zip(plan.own_labels()).map(name));
            let labelled = labels.iter().map(String::as_str).zip(&settings);
            self.find_baseline(&Vec::from_iter(labelled))?;
        }
        Ok(())
    }

    pub(crate) fn check_target(&self, metric: &Column) -> Result<()> {
        let possible = if metric.is_share() {
            0.0..=1.0
        } else {
            f64::MIN..=f64::MAX
        };
        if let Some(target) = self.target.filter(|target| !possible.contains(target)) {
            refuse!(
                "--target {target} is not a possible {}; write 60% wins as 0.6",
                metric.name
            );
        }
        Ok(())
    }

    /// The full names of `--x` and `--by`, which must be among the keys that are `varied`.
    pub(crate) fn axes(&self, varied: &[String]) -> Result<[Option<String>; 2]> {
        let find = |option: &str, typed: &Option<String>| {
            let Some(typed) = typed.as_deref().map(str::trim) else {
                return Ok(None);
            };
            let Some(key) = varied.iter().find(|key| is_named(key, typed)) else {
                let others = if varied.is_empty() {
                    "none does".into()
                } else {
                    format!("these do: {}", varied.join(", "))
                };
                refuse!(
                    "--{option} {typed} is not a setting that differs between these runs; {others}"
                );
            };
            Ok(Some(key.clone()))
        };
        let [x, by] = [find("x", &self.x)?, find("by", &self.by)?];
        if x.is_some() && x == by {
            refuse!("--x and --by must name two different settings");
        }
        Ok([x, by])
    }

    /// The place of the one configuration that has the baseline's label, or all the settings that
    /// it lists.
    pub(crate) fn find_baseline(
        &self,
        configurations: &[(&str, &Settings)],
    ) -> Result<Option<usize>> {
        const MOST_LISTED: usize = 12;
        let Some(wanted) = self.baseline.as_deref().map(str::trim) else {
            return Ok(None);
        };
        let labels: Vec<&str> = configurations.iter().map(|&(label, _)| label).collect();
        if let Some(place) = labels.iter().position(|&label| label == wanted) {
            return Ok(Some(place));
        }
        let fits = |&place: &usize| {
            let (label, settings) = configurations[place];
            // A variant's label is followed by what is swept or tuned besides.
            label.starts_with(&format!("{wanted}, "))
                || wanted.split(',').all(|setting| has(settings, setting))
        };
        let fitting: Vec<usize> = (0..labels.len()).filter(fits).collect();
        if let [place] = fitting[..] {
            return Ok(Some(place));
        }
        let listed =
            (0..labels.len()).filter(|place| fitting.is_empty() || fitting.contains(place));
        let line = |place: usize| format!("\n  {}", labels[place]);
        let lines: String = listed.take(MOST_LISTED).map(line).collect();
        refuse!(
            "--baseline `{wanted}` fits {} configurations, and must fit one, such as:{lines}",
            fitting.len()
        )
    }
}

fn is_named(key: &str, typed: &str) -> bool {
    key == typed || short_key(key) == typed
}

/// Whether a setting that is written like `hidden=80` is among them.
fn has(settings: &Settings, setting: &str) -> bool {
    let Some((name, value)) = setting.split_once('=') else {
        return false;
    };
    let Some((_, own)) = settings.iter().find(|(key, _)| is_named(key, name.trim())) else {
        return false;
    };
    let (own, value) = (shown(Some(own)), value.trim());
    own == value || own.parse::<f64>().is_ok_and(|own| value.parse() == Ok(own))
}
