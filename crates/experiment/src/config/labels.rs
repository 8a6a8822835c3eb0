//! The names that a file gives its `[[variants]]`. They are no part of any run's identity.

use std::collections::HashMap;

use tdlab_core::error::Invalid;
use toml::Value;

use super::settings::{Settings, label, whole_label};

/// The key, within a variant.
pub const LABEL: &str = "label";
const LONGEST: usize = 100;

#[derive(Clone, Default)]
pub struct Labels {
    /// Those that any variant sets or sweeps. Nothing else in a file may vary them.
    keys: Vec<String>,
    /// Under the [`whole_label`] of each configuration that a variant makes.
    by_settings: HashMap<String, Option<Label>>,
}

#[derive(Clone, PartialEq)]
struct Label {
    text: String,
    /// The keys that it stands for.
    fixed: Vec<String>,
}

impl Labels {
    /// Takes note of a variant that fixes some settings, and makes these configurations.
    pub fn add(
        &mut self,
        given: Option<Value>,
        fixed: &Settings,
        made: &[Settings],
    ) -> Result<(), Invalid> {
        let own = given.map(|given| self.read(given, fixed)).transpose()?;
        self.keys.extend(made[0].keys().cloned());
        for settings in made {
            let earlier = self.by_settings.insert(whole_label(settings), own.clone());
            if earlier.is_some_and(|earlier| earlier != own) {
                return Err(invalid(
                    "differs between two variants that have the same settings",
                ));
            }
        }
        Ok(())
    }

    fn read(&self, given: Value, fixed: &Settings) -> Result<Label, Invalid> {
        let Some(text) = given.as_str().map(str::trim) else {
            return Err(invalid("must be text in quotes"));
        };
        if !(1..=LONGEST).contains(&text.chars().count()) || text.contains(char::is_control) {
            return Err(invalid(&format!(
                "must be one line of 1 to {LONGEST} characters"
            )));
        }
        if self
            .by_settings
            .values()
            .flatten()
            .any(|it| it.text == text)
        {
            return Err(invalid(&format!("is `{text}` in two variants")));
        }
        Ok(Label {
            text: text.into(),
            fixed: fixed.keys().cloned().collect(),
        })
    }

    /// Its variant's label, followed by whatever else is varied; `None` if that has no label.
    pub fn of(&self, variation: &Settings) -> Option<String> {
        let mut of_variant = variation.clone();
        of_variant.retain(|key, _| self.keys.iter().any(|own| own == key));
        let Label { text, fixed } = self.by_settings.get(&whole_label(&of_variant))?.as_ref()?;
        let others = variation.keys().filter(|key| !fixed.contains(key));
        Some(match &*label(variation, &Vec::from_iter(others.cloned())) {
            "" => text.clone(),
            others => format!("{text}, {others}"),
        })
    }
}

fn invalid(problem: &str) -> Invalid {
    Invalid::new("variants.label", problem)
}

#[cfg(test)]
mod tests {
    use crate::tests::{assert_refused_with, labels, plan};

    const FILE: &str = "sweep.learner.lambda = [0.5]\n\
        [[variants]]\nlabel = 'As it is'\n\
        [[variants]]\nlabel = ' Wide '\nnetwork.hidden = 9\nsweep.learner.alpha = [0.5]\n\
        [[variants]]\nnetwork.hidden = []\n";

    #[test]
    fn a_label_stands_for_its_variants_own_settings_and_changes_no_run() {
        let named = [
            "As it is, lambda=0.5",
            "Wide, alpha=0.5, lambda=0.5",
            "hidden=none, lambda=0.5",
        ];
        assert_eq!(labels(FILE, &[]), named);
        let unnamed = FILE.replace("label", "#");
        for (named, unnamed) in plan(FILE, &[])
            .unwrap()
            .iter()
            .zip(plan(&unnamed, &[]).unwrap())
        {
            assert_eq!(named.key(), unnamed.key());
            let folders = [named, &unnamed].map(|run| run.folder.configuration().file_name());
            assert_eq!(folders[0], folders[1]);
        }
        let last = plan(FILE, &[]).unwrap().pop().unwrap();
        assert!(last.folder.configuration().ends_with("hidden=,lambda=0.5"));
    }

    #[test]
    fn a_label_goes_when_set_overrides_what_it_stood_for() {
        let file = "[[variants]]\nlabel = 'Wide'\nnetwork.hidden = 9\nlearner.alpha = 0.5\n\
                    [[variants]]\nlabel = 'Slow'\nlearner.alpha = 0.01";
        assert_eq!(labels(file, &["network.hidden=2"]), ["alpha=0.5", "Slow"]);
    }

    #[test]
    fn a_label_that_could_mislead_is_refused() {
        for (new, cause) in [
            ("'As it is'", "in two variants"),
            ("2.1", "text in quotes"),
            ("\"a\\nb\"", "one line"),
        ] {
            assert_refused_with(&FILE.replace("' Wide '", new), &[], cause);
        }
        let twins = format!("{FILE}[[variants]]\nlabel = 'Twin'");
        assert_refused_with(&twins, &[], "the same settings");
        assert_refused_with("label = 'Mine'", &[], "[[variants]]");
    }
}
