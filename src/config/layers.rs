//! Merges the configuration files into one tree whose spans still say which file a value came from.

use super::ai_rulez::delivery::Preset;
use super::layout::{AI_RULEZ_FILES, Layout};
use super::shape::UnknownKeys;
use super::{OWN_FILE, Overrides, Placed, Problem, shape};
use crate::files::{File, Place, Reader};
use crate::syntax::{Field, Node, Value};
use crate::text::Span;
use crate::text::escape::quoted;

#[derive(Default)]
pub(super) struct Layers {
    /// Each file, after the offset that was added to its spans.
    pub(super) files: Vec<(usize, File)>,
    pub(super) merged: Node,
    pub(super) ai_rulez: Option<File>,
    pub(super) has_ai_rulez_exposure: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    AiRulez,
    Own,
}

impl Layers {
    pub(super) fn load(
        layout: &Layout,
        overrides: &Overrides,
        reader: &mut Reader<'_>,
        errors: &mut Vec<Problem>,
    ) -> Layers {
        let mut layers = Layers { merged: Node::empty_map(), ..Layers::default() };
        layers.ai_rulez = match layout.config.as_ref().filter(|named| !named.ends_with(OWN_FILE)) {
            Some(named) => Layout::open(&layout.name_of(named), reader),
            None => AI_RULEZ_FILES.iter().find_map(|name| Layout::open(&layout.root.join(name), reader)),
        };
        if let Some(first) = layers.ai_rulez.clone() {
            layers.add(first.clone(), Origin::AiRulez, errors);
            if first.path.name() == "config.toml" {
                layers.add_named_layers(&first, overrides, reader, errors);
            }
            layers.has_ai_rulez_exposure = layers.merged.get("exposure").is_some();
        }
        if let Some(own) = Layout::open(&layout.own_file(), reader) {
            layers.add(own, Origin::Own, errors);
        }
        layers
    }

    /// A single file, so that the areas file is read by the same code.
    pub(super) fn single(file: File, merged: Node) -> Layers {
        Layers { files: vec![(0, file)], merged, ..Layers::default() }
    }

    pub(super) fn place(&self, span: Span) -> Place {
        match self.files.iter().rfind(|(base, _)| *base <= span.start) {
            Some((base, file)) => file.at(Span::new(span.start - base, (span.end - base).min(file.text().len()))),
            None => File::absent(&crate::text::RelPath::new(OWN_FILE)).first_line(),
        }
    }

    pub(super) fn presets(&self) -> Vec<Placed<Preset>> {
        let mut presets: Vec<Placed<Preset>> = Vec::new();
        for item in self.merged.items_of("presets") {
            let name = item.as_str().or_else(|| item.get_str("name")).unwrap_or_default();
            if let Some(dropped) = name.strip_prefix('!') {
                presets.retain(|preset| preset.value.name != dropped);
            } else if presets.iter().all(|preset| preset.value.name != name) {
                let value = Preset { name: name.to_owned(), custom: item.is_map() };
                presets.push(Placed { value, place: self.place(item.span) });
            }
        }
        presets
    }

    fn add_named_layers(
        &mut self,
        first: &File,
        overrides: &Overrides,
        reader: &mut Reader<'_>,
        errors: &mut Vec<Problem>,
    ) {
        let mut open = |name: &str| {
            let is_name = !name.is_empty() && !name.contains(['/', '\\']);
            is_name.then(|| Layout::open(&first.path.parent().join(&format!("config.{name}.toml")), reader)).flatten()
        };
        for item in self.merged.items_of("default_layers").to_vec() {
            let name = item.as_str().unwrap_or_default();
            if let Some(file) = open(name) {
                self.add(file, Origin::AiRulez, errors);
            } else {
                let message = format!("the layer {} has no file config.{name}.toml", quoted(name));
                errors.push(Problem::new(self.place(item.span), message));
            }
        }
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let chosen = variable("AI_RULEZ_LAYERS").or_else(|| variable("AI_RULEZ_PROFILE")).unwrap_or_default();
        let local = (!overrides.skip_local_layer).then_some("local");
        for file in chosen.split(',').map(str::trim).chain(local).filter_map(open) {
            self.add(file, Origin::AiRulez, errors);
        }
    }

    fn add(&mut self, file: File, origin: Origin, errors: &mut Vec<Problem>) {
        let base = self.files.last().map_or(0, |(base, last)| base + last.text().len() + 1);
        match file.doc.toml() {
            Ok(mut root) => {
                if origin == Origin::AiRulez {
                    // These are ours, so in ai-rulez's file they mean nothing.
                    root.value = Value::Map(
                        root.entries()
                            .iter()
                            .filter(|it| {
                                !matches!(
                                    &*it.key,
                                    "model" | "tokenizer" | "exclude" | "clients" | "budgets" | "declined" | "mcp"
                                )
                            })
                            .cloned()
                            .collect(),
                    );
                }
                let unknown = if origin == Origin::Own { UnknownKeys::Suggest } else { UnknownKeys::Ignore };
                let faults = shape::check(&root, &shape::CONFIG, unknown);
                errors.extend(faults.into_iter().map(|(span, message)| Problem::new(file.at(span), message)));
                root.map_spans(&|span| span.shifted(base));
                merge(&mut self.merged, root, "", origin);
            }
            Err(error) => {
                let state = if file.doc.fault.is_some() { "cannot be read" } else { "is not valid TOML" };
                errors
                    .push(Problem::new(file.at_error(&error), format!("the configuration {state}: {}", error.message)));
            }
        }
        self.files.push((base, file));
    }
}

fn merge(base: &mut Node, layer: Node, path: &str, origin: Origin) {
    match (&mut base.value, layer.value) {
        (Value::Map(entries), Value::Map(added)) => {
            for entry in added {
                let inner = format!("{path}.{}", entry.key);
                match entries.iter_mut().find(|old| old.key == entry.key) {
                    Some(old) => merge_entry(old, entry, &inner, origin),
                    None => entries.push(entry),
                }
            }
        }
        (Value::List(items), Value::List(added))
            if path == ".presets" || (origin == Origin::Own && path.starts_with(".lint.")) =>
        {
            items.extend(added);
        }
        (Value::List(items), Value::List(added)) if matches!(path, ".exposure.areas" | ".mcp_servers") => {
            // Only earlier layers' items merge: two with one name in one file are a mistake to report.
            let mut fresh = Vec::new();
            for item in added {
                let same = items
                    .iter()
                    .position(|old| old.get("name").is_some() && old.get_str("name") == item.get_str("name"));
                match (same, item.get("remove").and_then(Node::as_bool)) {
                    (Some(index), Some(true)) => drop(items.remove(index)),
                    (Some(index), _) => merge(&mut items[index], item, path, origin),
                    (None, Some(true)) => {}
                    (None, _) => fresh.push(item),
                }
            }
            items.extend(fresh);
        }
        (_, value) => *base = Node { value, span: layer.span },
    }
}

fn merge_entry(old: &mut Field, new: Field, path: &str, origin: Origin) {
    let before = old.node.span;
    merge(&mut old.node, new.node, path, origin);
    if old.node.span != before {
        old.key_span = new.key_span;
    }
}
