//! Reading the JSON that a command prints. A value of another type fails the test.

use serde_json::Value;

#[track_caller]
pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub trait Json {
    fn list(&self) -> &[Value];
    fn number(&self) -> f64;
    fn text(&self) -> &str;

    /// One field of each entry of a list.
    fn each(&self, field: &str) -> Vec<&Value> {
        self.list().iter().map(|entry| &entry[field]).collect()
    }
}

impl Json for Value {
    #[track_caller]
    fn list(&self) -> &[Value] {
        self.as_array().unwrap()
    }

    #[track_caller]
    fn number(&self) -> f64 {
        self.as_f64().unwrap()
    }

    #[track_caller]
    fn text(&self) -> &str {
        self.as_str().unwrap()
    }
}
