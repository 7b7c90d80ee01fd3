//! ai-rulez's `lint-baseline.json`, which we honour and never write.

use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::config::layers::Layers;
use crate::config::layout::Layout;
use crate::config::{Overrides, Problem};
use crate::files::{File, Reader};

const FILE: &str = "lint-baseline.json";

/// The reason of each entry that has not expired, by fingerprint.
#[derive(Default)]
pub(crate) struct Baseline(FxHashMap<String, String>);

impl Baseline {
    pub(in crate::config) fn read(
        layers: &Layers,
        layout: &Layout,
        overrides: &Overrides,
        reader: &mut Reader<'_>,
        errors: &mut Vec<Problem>,
    ) -> Baseline {
        let beside = layers.ai_rulez.as_ref().map_or_else(|| layout.root.clone(), |config| config.path.parent());
        let path = overrides.baseline.as_ref().map_or_else(|| beside.join(FILE), |named| layout.name_of(named));
        let mut refuse = |place, cause: &str| {
            errors.push(Problem::new(place, format!("the baseline cannot be read: {cause}")));
            Baseline::default()
        };
        let file = match Layout::open(&path, reader) {
            Some(file) => file,
            None if overrides.baseline.is_some() => return refuse(File::absent(&path).first_line(), "no such file"),
            None => return Baseline::default(),
        };
        let root = match file.doc.json() {
            Ok(root) if root.get("version").and_then(crate::syntax::Node::as_integer) == Some(1) => root,
            Ok(_) => return refuse(file.first_line(), "its version must be 1"),
            Err(error) => return refuse(file.at_error(&error), &error.message),
        };
        let today = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() / 86_400);
        let entries = root.items_of("entries").iter().filter_map(|entry| {
            let expires = entry.get_str("expires").filter(|date| !date.is_empty());
            expires.is_none_or(|date| day_number(date).is_some_and(|last| today <= last)).then_some(())?;
            Some((entry.get_str("fingerprint")?.to_owned(), entry.get_str("reason").unwrap_or_default().to_owned()))
        });
        Baseline(entries.collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn reason(&self, fingerprint: &str) -> Option<&str> {
        self.0.get(fingerprint).map(String::as_str)
    }
}

/// Days from 1970-01-01 to a `YYYY-MM-DD` date.
fn day_number(date: &str) -> Option<u64> {
    let date = date.parse::<toml_edit::Datetime>().ok()?.date?;
    // Years start in March here, which puts the leap day last.
    let (year, month) = match u64::from(date.month) {
        month @ 3.. => (u64::from(date.year), month - 3),
        month => (u64::from(date.year).checked_sub(1)?, month + 9),
    };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + u64::from(date.day);
    days.checked_sub(719_469)
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_count_from_the_epoch() {
        let days = ["1970-01-01", "2000-03-01", "2024-02-29", "soon"].map(super::day_number);
        assert_eq!(days, [Some(0), Some(11_017), Some(19_782), None]);
    }
}
