//! The measurements that a rule makes as it learns.

use serde::{Deserialize, Serialize};

/// Each becomes a column of a file.
const MAX_NAMES: usize = 32;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
struct Entry {
    name: String,
    sum: f64,
    count: u64,
}

/// Running sums, in the order in which their names first came.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Log(Vec<Entry>);

impl Log {
    pub fn add(&mut self, name: &str, value: f32) {
        let entry = self.entry(name);
        entry.sum += f64::from(value);
        entry.count += 1;
    }

    fn entry(&mut self, name: &str) -> &mut Entry {
        if let Some(place) = self.0.iter().position(|entry| entry.name == name) {
            return &mut self.0[place];
        }
        let place = self.0.len();
        assert!(place < MAX_NAMES, "a rule may log up to {MAX_NAMES} names");
        let is_plain = !name.is_empty() && name.trim() == name && !name.contains(char::is_control);
        assert!(is_plain, "{name:?} cannot be the name of a column");
        self.0.push(Entry {
            name: name.into(),
            sum: 0.0,
            count: 0,
        });
        &mut self.0[place]
    }

    /// Adds another log's sums, and empties that one.
    pub fn absorb(&mut self, other: &mut Self) {
        for Entry { name, sum, count } in other.0.drain(..) {
            let entry = self.entry(&name);
            entry.sum += sum;
            entry.count += count;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn means(&self) -> impl Iterator<Item = (&str, f64)> {
        let entries = self.0.iter();
        entries.map(|entry| (entry.name.as_str(), entry.sum / entry.count as f64))
    }
}
