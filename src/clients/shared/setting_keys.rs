//! Keys in a settings file that are one slip away from one that works, or that only look as if they did.

use crate::files::{File, Place};
use crate::load::{Fault, FaultKind, Repair};
use crate::syntax::{Field, Node};
use crate::text::escape::quoted;
use crate::text::slip::is_slip;
use crate::text::{Span, line_around, line_ending, next_line};

/// What a client says of its settings. A key that is in no list is no fault.
pub(crate) struct SettingKeys {
    pub(crate) title: &'static str,
    /// The keys that decide what loads, with dots.
    pub(crate) known: &'static [&'static str],
    /// Keys that do nothing, and what works in their place.
    pub(crate) idle: &'static [(&'static str, &'static str)],
    /// The maps in which any key may rightly stand.
    pub(crate) free: &'static [&'static str],
}

impl SettingKeys {
    pub(crate) fn faults(&self, file: &File, root: &Node) -> Vec<Fault> {
        let mut faults = Vec::new();
        self.search(file, root, root, "", &mut faults);
        faults
    }

    fn search(&self, file: &File, root: &Node, node: &Node, above: &str, faults: &mut Vec<Fault>) {
        for field in node.entries() {
            let path = format!("{above}{}", field.key);
            let key = file.at(field.key_span);
            let subject = || format!("{} ignores {}", self.title, quoted(&path));
            let ignored = |rest: String| Fault::new(FaultKind::SettingIgnored, key.clone(), subject(), rest);
            if let Some((_, advice)) = self.idle.iter().find(|(idle, _)| *idle == path) {
                faults.extend((!is_empty(&field.node)).then(|| ignored(format!(" in this file: {advice}"))));
            } else if let Some(right) = self.meant(root, node, above, field) {
                let repair = match right.strip_prefix(above).filter(|name| !name.contains('.')) {
                    Some(name) => Some(Repair::rename(&key, name)),
                    None => relocation(file, root, node, field, right),
                };
                let place = if right.contains('.') || above.is_empty() { "" } else { " at the top level" };
                faults.push(ignored(format!(", so it has no effect: it reads {right}{place}")).with(repair));
            } else if !self.free.iter().any(|free| fast_glob::glob_match(free, &path)) {
                self.search(file, root, &field.node, &format!("{path}."), faults);
            }
        }
    }

    /// The key that a field was meant to be, unless the file has that one too.
    fn meant(&self, root: &Node, parent: &Node, above: &str, field: &Field) -> Option<&'static str> {
        let path = format!("{above}{}", field.key);
        let leads_to =
            |known: &&str| known.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        if !field.key.contains('.') && self.known.iter().any(leads_to) {
            return None;
        }
        let is_meant = |known: &&str| {
            let last = known.rsplit('.').next().unwrap_or(known);
            // A plain word such as `model` is at home in many tables.
            let is_telling =
                last.len() > 12 || (above.is_empty() && parent.get(last).is_some_and(|it| !it.items().is_empty()));
            path == *known || is_slip(&path, known) || (last == &*field.key && is_telling)
        };
        self.known.iter().copied().filter(is_meant).find(|known| known.split('.').try_fold(root, Node::get).is_none())
    }
}

fn is_empty(node: &Node) -> bool {
    node.is_null() || node.is_map_of(|_| false) || node.is_list_of(|_| false)
}

/// Puts a lone value in brackets.
pub(crate) fn as_list(value: Place) -> Repair {
    let list = format!("[{}]", value.text());
    Repair::replace("Make it a list", value, list)
}

/// Moves a field to the dotted key `right`.
pub(crate) fn relocation(file: &File, root: &Node, parent: &Node, field: &Field, right: &str) -> Option<Repair> {
    let is_toml = file.path.extension() == Some("toml");
    let edits = if is_toml { to_toml_top(file, field, right)? } else { within_json(file, root, parent, field, right)? };
    let title = if right.contains('.') { format!("Move it to `{right}`") } else { "Move it to the top level".into() };
    Some(Repair::Rewrite { title, edits })
}

fn to_toml_top(file: &File, field: &Field, right: &str) -> Option<Vec<(Place, String)>> {
    let text = file.text();
    let lines = Span::new(line_around(text, field.key_span.start).start, line_around(text, field.node.span.end).end);
    if right.contains('.') || field.node.is_map() || lines.trimmed(text).start != field.key_span.start {
        return None;
    }
    let end = next_line(text, lines.end);
    // The comments that open a file stay first.
    let top: usize = text.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
    let moved = format!("{}{}", lines.trimmed(text).of(text), line_ending(text));
    (top < lines.start)
        .then(|| vec![(file.at(Span::at(top)), moved), (file.at(Span::new(lines.start, end)), String::new())])
}

fn within_json(file: &File, root: &Node, parent: &Node, field: &Field, right: &str) -> Option<Vec<(Place, String)>> {
    let text = file.text();
    let mut names: Vec<&str> = right.split('.').collect();
    let mut target = root;
    while let Some(inner) = target.get(names[0]).filter(|_| names.len() > 1) {
        (target, _) = (inner, names.remove(0));
    }
    let value = field.node.span.of(text);
    let opened: String = names.iter().map(|name| format!("\"{name}\": ")).collect::<Vec<_>>().join("{ ");
    let written = format!("{opened}{value}{}", " }".repeat(names.len() - 1));
    if !target.is_map() {
        return None;
    }
    if std::ptr::eq(target, parent) {
        return Some(vec![(file.at(field.span()), written)]);
    }
    let index = parent.entries().iter().position(|other| std::ptr::eq(other, field))?;
    let removed = match (parent.entries()[..index].last(), parent.entries().get(index + 1)) {
        (_, Some(next)) => Span::new(field.key_span.start, next.key_span.start),
        (Some(before), _) => Span::new(before.span().end, field.span().end),
        _ => Span::new(parent.span.start + 1, parent.span.end - 1),
    };
    let at = target.span.start + 1;
    let added = match target.entries().first() {
        Some(_) => format!("{}{written},", &text[at..text.len() - text[at..].trim_start().len()]),
        None => written,
    };
    Some(vec![(file.at(removed), String::new()), (file.at(Span::at(at)), added)])
}
