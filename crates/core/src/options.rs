//! The settings that belong to one model or one rule.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::Invalid;
use crate::fault::Part;

/// The table `network.options` or `learner.options`. Its keys are the fields of a `Model` or a
/// `Rule`.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Options(BTreeMap<String, Value>);

impl Options {
    /// Sets one option to a number, a truth value, a text or a list.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    /// Whether no option is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[doc(hidden)]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Every field of `part` that has a value.
    fn of(part: &impl Serialize) -> Self {
        Self(
            fields(part)
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .collect(),
        )
    }

    /// A `T` with these options and its defaults for the rest, and then all of its options. `table`
    /// is where they were written.
    #[doc(hidden)]
    pub fn configure<T>(&self, table: &str, part: Part) -> Result<(T, Self), Invalid>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let read = || {
            let configured: T = self.read(table, &part.to_string())?;
            let options = Self::of(&configured);
            Ok((configured, options))
        };
        part.vet(table, read)?
    }

    fn read<T>(&self, table: &str, owner: &str) -> Result<T, Invalid>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let defaults = fields(&T::default());
        let mut all = defaults.clone();
        for (key, value) in &self.0 {
            let whole_key = format!("{table}.{key}");
            if !defaults.contains_key(key) {
                let known: Vec<&str> = defaults.keys().map(String::as_str).collect();
                let known = if known.is_empty() {
                    "none".into()
                } else {
                    known.join(", ")
                };
                return Err(Invalid::new(
                    &whole_key,
                    format!("is not an option of {owner}, which has: {known}"),
                ));
            }
            // JSON has no NaN or infinity, so they arrive as null, which would pass for "not set".
            if value.is_null() || value.is_object() {
                let problem = "must be a finite number, true or false, a text or a list";
                return Err(Invalid::new(&whole_key, problem));
            }
            all.insert(key.clone(), with_whole_numbers(value));
        }
        if self.is_empty() {
            return Ok(T::default());
        }
        let part: T = loop {
            let error = match serde_path_to_error::deserialize(Value::Object(all.clone())) {
                Ok(part) => break part,
                Err(error) => error,
            };
            let (key, reason) = (error.path().to_string(), error.inner().to_string());
            match (all.get_mut(&key), choice_in_another_case(&reason)) {
                (Some(typed), Some(meant)) if typed != meant => *typed = meant.into(),
                _ => {
                    return Err(Invalid::new(
                        &format!("{table}.{key}"),
                        format!("is wrong: {reason}"),
                    ));
                }
            }
        };
        // A number can also be too large for an `f32`.
        match self.0.keys().find(|key| Self::of(&part).get(key).is_none()) {
            Some(key) => Err(Invalid::new(&format!("{table}.{key}"), "is too large")),
            None => Ok(part),
        }
    }
}

/// It goes by way of text, so that an `f32` of 0.1 does not become 0.10000000149.
fn fields(part: &impl Serialize) -> Map<String, Value> {
    let text = serde_json::to_string(part).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// The choice that was meant, from an error such as "unknown variant `Soft`, expected `soft` or
/// `hard`". Serde tells an enum's variants in no other way.
fn choice_in_another_case(reason: &str) -> Option<&str> {
    let mut names = reason
        .strip_prefix("unknown variant")?
        .split('`')
        .skip(1)
        .step_by(2);
    let typed = names.next()?;
    names.find(|name| name.eq_ignore_ascii_case(typed))
}

/// Lets `1e3` be a count. A real number reads a whole one just as well.
fn with_whole_numbers(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_whole_numbers).collect(),
        Value::Number(number) if number.is_f64() => match number.as_f64() {
            Some(real) if real.fract() == 0.0 && real.abs() < 1e15 => (real as i64).into(),
            _ => value.clone(),
        },
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Part {
        count: usize,
        rate: f32,
        limit: Option<f32>,
    }

    impl Default for Part {
        fn default() -> Self {
            Self {
                count: 2,
                rate: 0.1,
                limit: None,
            }
        }
    }

    fn read(toml: &str) -> Result<Part, String> {
        let options: Options = toml::from_str(toml).unwrap();
        options
            .read("table", "it")
            .map_err(|invalid| crate::Error::from(invalid).to_string())
    }

    #[test]
    fn options_are_read_as_they_were_meant_and_the_rest_are_defaults() {
        let part = read("count = 1e3\nlimit = 2").unwrap();
        assert_eq!(
            part,
            Part {
                count: 1000,
                rate: 0.1,
                limit: Some(2.0)
            }
        );
        assert_eq!(
            toml::to_string(&Options::of(&part)).unwrap(),
            "count = 1000\nlimit = 2.0\nrate = 0.1\n"
        );
    }

    #[test]
    fn a_choice_is_read_in_any_case_and_a_text_as_it_is() {
        #[derive(Serialize, Deserialize, PartialEq, Debug, Default)]
        enum Clip {
            #[default]
            Hard,
            Soft,
        }
        #[derive(Serialize, Deserialize, Default)]
        struct Clipped {
            clip: Clip,
            note: String,
        }
        let read = |toml| {
            toml::from_str::<Options>(toml)
                .unwrap()
                .read::<Clipped>("table", "it")
        };
        let part = read("clip = 'sOFT'\nnote = 'sOFT'").unwrap();
        assert_eq!((part.clip, part.note.as_str()), (Clip::Soft, "sOFT"));
        assert!(read("clip = 'firm'").is_err_and(|invalid| invalid.key == "table.clip"));
    }

    #[test]
    fn unknown_and_wrong_options_are_refused_by_key() {
        for (toml, expected) in [
            (
                "cuont = 1",
                "`table.cuont` is not an option of it, which has: count, limit, rate",
            ),
            ("count = 1.5", "`table.count` is wrong"),
            ("limit = nan", "`table.limit` must be a finite number"),
            ("limit = 1e300", "`table.limit` is too large"),
        ] {
            assert!(
                read(toml).unwrap_err().contains(expected),
                "{:?}",
                read(toml)
            );
        }
    }
}
