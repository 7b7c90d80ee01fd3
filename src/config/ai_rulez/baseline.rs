//! ai-rulez's `lint-baseline.json`, which we honour and never write.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use crate::config::layers::Layers;
use crate::config::layout::Layout;
use crate::config::{Overrides, Problem};
use crate::files::{File, Reader};
use crate::syntax::Node;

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
            Ok(root) if root.get("version").and_then(Node::as_integer) == Some(1) => root,
            Ok(_) => return refuse(file.first_line(), "its version must be 1"),
            Err(error) => return refuse(file.at_error(&error), &error.message),
        };
        let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
        let is_current = |entry: &&Node| {
            let expires = entry.get_str("expires").filter(|date| !date.is_empty());
            expires.is_none_or(|date| date.parse::<Date>().is_ok_and(|last| today <= last))
        };
        let entries = root.items_of("entries").iter().filter(is_current).filter_map(|entry| {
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
