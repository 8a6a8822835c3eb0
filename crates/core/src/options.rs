//! The settings that belong to one model or one rule.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::Invalid;
use crate::fault::Part;

type Fields = Map<String, Value>;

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
        let mut fields = fields(part);
        fields.retain(|_, value| !value.is_null());
        Self(fields.into_iter().collect())
    }

    /// A `T` with these options and its defaults for the rest, and then all of its options. `table`
    /// is where they were written.
    #[doc(hidden)]
    pub fn configure<T>(&self, table: &str, part: Part) -> Result<(T, Self), Invalid>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        part.vet(table, || {
            let configured: T = self.read(table, &part.to_string())?;
            let options = Self::of(&configured);
            Ok((configured, options))
        })?
    }

    fn read<T>(&self, table: &str, owner: &str) -> Result<T, Invalid>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let mut all = self.laid_over(fields(&T::default()), table, owner)?;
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
                _ => return Err(invalid(table, &key, &format!("is wrong: {reason}"))),
            }
        };
        // A number can also be too large for an `f32`.
        match self.0.keys().find(|key| Self::of(&part).get(key).is_none()) {
            Some(key) => Err(invalid(table, key, "is too large")),
            None => Ok(part),
        }
    }

    /// The defaults, with these options in place of theirs.
    fn laid_over(&self, mut defaults: Fields, table: &str, owner: &str) -> Result<Fields, Invalid> {
        for (key, value) in &self.0 {
            if !defaults.contains_key(key) {
                let known: Vec<&str> = defaults.keys().map(String::as_str).collect();
                let known = known.join(", ");
                let known = if defaults.is_empty() { "none" } else { &known };
                let problem = format!("is not an option of {owner}, which has: {known}");
                return Err(invalid(table, key, &problem));
            }
            // JSON has no NaN or infinity, so they arrive as null, which would pass for "not set".
            if value.is_null() || value.is_object() {
                let problem = "must be a finite number, true or false, a text or a list";
                return Err(invalid(table, key, problem));
            }
            defaults.insert(key.clone(), with_whole_numbers(value));
        }
        Ok(defaults)
    }
}

fn invalid(table: &str, key: &str, problem: &str) -> Invalid {
    Invalid::new(&format!("{table}.{key}"), problem)
}

/// It goes by way of text, so that an `f32` of 0.1 does not become 0.10000000149.
fn fields(part: &impl Serialize) -> Fields {
    let text = serde_json::to_string(part).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// The choice that was meant, from an error such as "unknown variant `Soft`, expected `soft` or
/// `hard`". Serde tells an enum's variants in no other way.
fn choice_in_another_case(reason: &str) -> Option<&str> {
    let rest = reason.strip_prefix("unknown variant")?;
    let mut names = rest.split('`').skip(1).step_by(2);
    let typed = names.next()?;
    names.find(|name| name.eq_ignore_ascii_case(typed))
}

/// Lets `1e3` be a count. A real number reads a whole one just as well.
fn with_whole_numbers(value: &Value) -> Value {
    let is_whole = |real: f64| value.is_f64() && real.fract() == 0.0 && real.abs() < 1e15;
    match (value.as_array(), value.as_f64()) {
        (Some(items), _) => items.iter().map(with_whole_numbers).collect(),
        (_, Some(real)) if is_whole(real) => (real as i64).into(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize, Deserialize, Debug)]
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

    fn read<T: Default + Serialize + DeserializeOwned>(toml: &str) -> Result<T, Invalid> {
        toml::from_str::<Options>(toml).unwrap().read("table", "it")
    }

    #[test]
    fn options_are_read_as_they_were_meant_and_the_rest_are_defaults() {
        let part: Part = read("count = 1e3\nlimit = 2").unwrap();
        assert_eq!((part.count, part.rate, part.limit), (1000, 0.1, Some(2.0)));
        let written = toml::to_string(&Options::of(&part)).unwrap();
        assert_eq!(written, "count = 1000\nlimit = 2.0\nrate = 0.1\n");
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
        let part: Clipped = read("clip = 'sOFT'\nnote = 'sOFT'").unwrap();
        assert_eq!((part.clip, part.note.as_str()), (Clip::Soft, "sOFT"));
        assert!(read::<Clipped>("clip = 'firm'").is_err_and(|invalid| invalid.key == "table.clip"));
    }

    #[test]
    fn unknown_and_wrong_options_are_refused_by_key() {
        let unknown = "`table.cuont` is not an option of it, which has: count, limit, rate";
        for (toml, expected) in [
            ("cuont = 1", unknown),
            ("count = 1.5", "`table.count` is wrong"),
            ("limit = nan", "`table.limit` must be a finite number"),
            ("limit = 1e300", "`table.limit` is too large"),
        ] {
            let message = crate::Error::from(read::<Part>(toml).unwrap_err()).to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
