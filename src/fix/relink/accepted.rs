//! An acceptance matches on its finding's message, which quotes its file and calls a rule by its path.

use crate::analysis::Analysis;
use crate::analysis::setting::Setting;
use crate::files::Place;
use crate::fix::Fix;
use crate::load::{Entry, Role};
use crate::syntax::toml_words::Part;
use crate::text::Span;

/// The edits for each `match` that quotes a path which `edits` rewrite in the entry's own file.
pub(super) fn quotations(analysis: &Analysis, edits: &[(Place, String)]) -> Vec<(Place, String)> {
    let (mut found, mut file) = (Vec::new(), None);
    // An entry's `path` stands ahead of its `match`.
    for setting in Setting::all(analysis).filter(|setting| setting.word.part == Part::Value) {
        match setting.key() {
            "path" => file = analysis.layout.root.resolve(setting.text()),
            "match" => {
                let own = edits.iter().filter(|(old, _)| Some(old.path()) == file.as_ref());
                found.extend(own.filter_map(|(old, new)| {
                    let start = setting.place.span.start + setting.text().find(&format!("\"{}", old.text()))? + 1;
                    Some((setting.place.file.at(Span::sized(start, old.span.len())), new.clone()))
                }));
            }
            _ => {}
        }
    }
    found
}

pub(super) fn rule_names(analysis: &Analysis, fix: &Fix) -> Vec<(Place, String)> {
    let rules = analysis.session().slots().iter().map(|slot| &slot.entry).filter(|entry| entry.role == Role::Rule);
    let renamed: Vec<(&str, String)> = rules.filter_map(|it| Some((&*it.name, new_name(it, fix)?))).collect();
    if renamed.is_empty() {
        return Vec::new();
    }
    let in_message = |Setting { place, .. }: Setting| {
        let (_, quoted) = place.text().split_once("rule ")?;
        let rest = quoted.trim_start_matches('\\').strip_prefix('"')?;
        let old = rest.split(['"', '\\']).next()?;
        let (_, new) = renamed.iter().find(|(name, _)| *name == old)?;
        Some((place.file.at(Span::sized(place.span.end - rest.len(), old.len())), new.clone()))
    };
    Setting::all(analysis).filter(|setting| setting.key() == "match").filter_map(in_message).collect()
}

/// `None` if it keeps its name, or leaves the rules' folder.
fn new_name(rule: &Entry, fix: &Fix) -> Option<String> {
    let (folder, ending) = rule.path.below(&rule.scope)?.rsplit_once(&*rule.name)?;
    let moved = fix.moved(&rule.path);
    let name = moved.as_str().rsplit_once(folder)?.1.strip_suffix(ending)?;
    (name != &*rule.name && !name.contains(['"', '\'', '\\'])).then(|| name.to_owned())
}
