//! Completion in the configuration, in frontmatter and after `@`.

use std::collections::BTreeSet;

use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionTextEdit, Documentation, MarkupKind, TextEdit,
};

use super::{cards, subject};
use crate::analysis::Analysis;
use crate::analysis::setting::{Setting, root_shape};
use crate::clients;
use crate::clients::ai_rulez::sources::{SOURCE_KEYS, Source};
use crate::clients::shared::keys::SPECIFIED_KEYS;
use crate::config::OWN_FILE;
use crate::config::shape::{Meaning, Shape};
use crate::files::{EntryKind, Target};
use crate::load::{Kind, Role};
use crate::lsp::editor::Editor;
use crate::lsp::view::EditorFile;
use crate::report::{Line, Page};
use crate::rules::RULES;
use crate::syntax::frontmatter::{STRICT, key_lines};
use crate::syntax::toml_words;
use crate::text::{RelPath, Span, about, escape, line_around};

/// A figure takes a read of the file, and what is read is kept.
const MOST_PRICED: usize = 200;

struct Choice {
    label: String,
    /// What to write, if that is not the label.
    text: Option<String>,
    kind: ItemKind,
    about: Page,
}

fn choice(label: impl Into<String>, kind: ItemKind, about: impl Into<Page>) -> Choice {
    Choice { label: label.into(), text: None, kind, about: about.into() }
}

pub(in crate::lsp) fn complete(document: &EditorFile<'_>, offset: usize) -> Option<Vec<CompletionItem>> {
    let (analysis, file) = (document.view.analysis, &document.file);
    let in_frontmatter = file
        .doc
        .frontmatter(&STRICT)
        .map(|it| it.block)
        .filter(|block| block.start <= offset && (offset < block.end || block.end == file.text().len()));
    let (span, choices) = match in_frontmatter {
        _ if root_shape(analysis, file).is_some() => in_config(document, offset)?,
        Some(block) => in_header(document, block, offset)?,
        None => after_at(document, offset)?,
    };
    let items = choices.into_iter().map(|Choice { label, text, kind, about }| CompletionItem {
        filter_text: text.clone(),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit {
            range: document.range(span),
            new_text: text.unwrap_or_else(|| label.clone()),
        })),
        label: escape::line(&label).into(),
        kind: Some(known_kind(document.view.editor, kind)),
        documentation: (!about.blocks.is_empty()).then(|| documentation(document.view.editor, &about)),
        ..CompletionItem::default()
    });
    Some(items.collect())
}

/// An editor that lists no kinds knows only those of the protocol's first version.
fn known_kind(editor: &Editor, kind: ItemKind) -> ItemKind {
    match kind {
        _ if editor.states("/textDocument/completion/completionItemKind/valueSet") => kind,
        ItemKind::FOLDER => ItemKind::FILE,
        ItemKind::ENUM_MEMBER => ItemKind::VALUE,
        _ => kind,
    }
}

fn documentation(editor: &Editor, about: &Page) -> Documentation {
    let content = editor.render("/textDocument/completion/completionItem/documentationFormat", about);
    if content.kind == MarkupKind::PlainText {
        Documentation::String(content.value)
    } else {
        Documentation::MarkupContent(content)
    }
}

fn in_config(document: &EditorFile<'_>, offset: usize) -> Option<(Span, Vec<Choice>)> {
    let analysis = document.view.analysis;
    let setting = Setting::at(analysis, &document.file, offset)?;
    let (word, shape) = (&setting.word, setting.shape.element());
    // A string that is not closed yet runs on over whatever follows it.
    let span = if word.is_quoted && !document.text()[word.span.end..].starts_with(['"', '\'']) {
        Span::new(word.span.start, offset)
    } else {
        word.span
    };
    let typed = Span::new(span.start, offset).of(document.text());
    let mut choices = match (word.part, shape) {
        (toml_words::Part::Value, Shape::Flag) => {
            return Some((span, ["true", "false"].map(|it| choice(it, ItemKind::VALUE, Page::default())).into()));
        }
        (toml_words::Part::Value, Shape::Choice(names)) => {
            names.iter().map(|name| choice(*name, ItemKind::ENUM_MEMBER, Line::new().markup(setting.about))).collect()
        }
        (toml_words::Part::Header | toml_words::Part::Key, Shape::Table(keys)) => {
            let is_table = |shape: &Shape| matches!(shape.element(), Shape::Table(_) | Shape::Map(..));
            // ai-rulez would refuse the keys that only our own file has.
            let is_foreign = |name| (word.path.is_empty() || name == "count") && document.file.path.name() != OWN_FILE;
            let is_key = word.part == toml_words::Part::Key;
            let keys = keys.iter().filter(|key| is_table(&key.shape) || (is_key && !is_foreign(key.name)));
            let written = setting.siblings(analysis);
            let keys = keys.filter(|key| !written.iter().any(|it| it.text() == key.name));
            return Some((
                span,
                keys.map(|key| choice(key.name, ItemKind::PROPERTY, Line::new().markup(key.about))).collect(),
            ));
        }
        _ => names(analysis, setting.meaning(), typed),
    };
    for choice in &mut choices {
        let is_bare = word.part == toml_words::Part::Key
            && choice.label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let quoted = escape::double_quoted(&choice.label);
        choice.text = (!is_bare).then(|| if word.is_quoted { quoted[1..quoted.len() - 1].to_owned() } else { quoted });
    }
    Some((span, choices))
}

/// What a string of the configuration may name.
fn names(analysis: &Analysis, meaning: Meaning, typed: &str) -> Vec<Choice> {
    let written = |wanted: Meaning, keys: &[&str]| -> BTreeSet<String> {
        Setting::all(analysis)
            .filter(|it| it.meaning() == wanted && keys.contains(&it.key()))
            .map(|it| it.text().to_owned())
            .collect()
    };
    match meaning {
        Meaning::Rule => {
            let names = RULES.iter().flat_map(|rule| {
                [rule.code, rule.name].map(|name| choice(name, ItemKind::ENUM_MEMBER, cards::rule(rule)))
            });
            names.collect()
        }
        Meaning::Skill => skills(analysis),
        Meaning::AreaReference => written(Meaning::AreaName, &["name"])
            .into_iter()
            .map(|name| {
                let area = analysis.config.map.as_ref().and_then(|map| map.area(&name));
                let about =
                    area.map(|area| format!("An area. {} {}", area.description, area.owner).trim_end().to_owned());
                choice(name, ItemKind::MODULE, Line::from(about.unwrap_or("An area.".into())))
            })
            .collect(),
        Meaning::TermReference => written(Meaning::Term, &["terms", "ambiguous"])
            .into_iter()
            .map(|term| choice(term, ItemKind::TEXT, Line::from("A word of the area map.")))
            .collect(),
        Meaning::Folder | Meaning::File => {
            let mut paths = paths(analysis, &analysis.layout.root, typed);
            paths.retain(|path| meaning == Meaning::File || path.kind == ItemKind::FOLDER);
            paths
        }
        Meaning::Free | Meaning::AreaName | Meaning::Term => Vec::new(),
    }
}

fn in_header(document: &EditorFile<'_>, block: Span, offset: usize) -> Option<(Span, Vec<Choice>)> {
    let (analysis, file, text) = (document.view.analysis, &document.file, document.text());
    let role = subject::role(analysis, file).map(|role| if role == Role::Stray { Role::Skill } else { role })?;
    let line = line_around(text, offset);
    let before = Span::new(line.start, offset).of(text);
    let keys = || key_lines(text, block).filter(|it| it.key.start == it.line.start);
    if !before.contains([':', ' ', '\t', '#']) {
        let colon = line.of(text).find(':').map(|at| line.start + at);
        let mut taken: BTreeSet<&str> = keys().filter(|it| it.line != line).map(|it| it.key.of(text)).collect();
        let of_sources = if Source::of(&file.path).is_some() { SOURCE_KEYS } else { &[] };
        let known = subject::readers(analysis, file)
            .into_iter()
            .flat_map(|client| client.keys)
            .chain(SPECIFIED_KEYS)
            .chain(of_sources);
        let choices = known.filter(|key| key.roles.contains(&role) && taken.insert(key.name)).map(|key| Choice {
            text: colon.is_none().then(|| format!("{}: ", key.name)),
            ..choice(key.name, ItemKind::PROPERTY, cards::key(analysis, file, key, role))
        });
        return Some((Span::new(line.start, colon.unwrap_or(offset)), choices.collect()));
    }
    let key = subject::key(analysis, file, keys().take_while(|it| it.line.start <= offset).last()?.key.of(text))?;
    let start = offset - before.rsplit([' ', '\t', '[', ',', '"', '\'']).next()?.len();
    let span = (start > line.start).then_some(Span::new(start, offset))?;
    let choices = match key.name {
        "skills" => skills(analysis),
        "paths" | "globs" | "applyTo" => {
            let scope = analysis.of_default().slot(&file.path).map_or(&analysis.layout.root, |slot| &slot.entry.scope);
            paths(analysis, scope, span.of(text))
        }
        _ => key.values.iter().map(|value| choice(*value, ItemKind::VALUE, Line::new().markup(key.about))).collect(),
    };
    Some((span, choices))
}

fn after_at(document: &EditorFile<'_>, offset: usize) -> Option<(Span, Vec<Choice>)> {
    let (analysis, file) = (document.view.analysis, &document.file);
    subject::role(analysis, file).filter(|role| matches!(role, Role::Instructions | Role::Rule))?;
    let before = Span::new(line_around(file.text(), offset).start, offset).of(file.text());
    let (lead, typed) = before.rsplit_once('@')?;
    let is_import = lead.chars().next_back().is_none_or(char::is_whitespace)
        && !typed.replace("\\ ", "").contains(char::is_whitespace);
    let mut choices = is_import.then(|| paths(analysis, &file.real.parent(), &typed.replace("\\ ", " ")))?;
    for choice in &mut choices {
        choice.text = Some(choice.label.replace(' ', "\\ "));
    }
    Some((Span::new(offset - typed.len(), offset), choices))
}

fn skills(analysis: &Analysis) -> Vec<Choice> {
    let (skills, mut seen) =
        (analysis.of_default().artifacts().filter(|artifact| artifact.kind == Kind::Skill), BTreeSet::new());
    let skills = skills.filter(|skill| seen.insert(&skill.name)).map(|skill| {
        let mut page = Page::from(Line::from(skill.text()));
        page.line(format!("{}, {}", skill.phase().in_words(), about(skill.tokens())));
        choice(&*skill.name, ItemKind::FUNCTION, page)
    });
    skills.collect()
}

/// What lies in the folder that `typed` has reached, written from `base` as `typed` is.
fn paths(analysis: &Analysis, base: &RelPath, typed: &str) -> Vec<Choice> {
    let lead = &typed[..typed.rfind('/').map_or(usize::from(typed.starts_with('!')), |slash| slash + 1)];
    let mut reader = analysis.files.reader();
    let Some(Target::Folder(folder)) = base.resolve(lead.trim_start_matches('!')).map(|folder| reader.resolve(&folder))
    else {
        return Vec::new();
    };
    let listing = analysis.files.folder(&folder);
    let choices = listing.entries().enumerate().filter_map(|(index, (name, kind))| {
        let (path, label) = (folder.join(name), format!("{lead}{name}"));
        match reader.resolve(&path) {
            Target::Folder(_) if kind == EntryKind::Link || analysis.files.is_entered(&path) => {
                let area = analysis.place_folder(&path).filter(|placement| placement.area.is_some());
                Some(choice(
                    label,
                    ItemKind::FOLDER,
                    Line::from(
                        area.map_or("A folder.".into(), |area| format!("A folder of the area {}.", area.name())),
                    ),
                ))
            }
            Target::File(_) => {
                let tokens = if index < MOST_PRICED { import_tokens(analysis, &path) } else { None };
                let about = tokens.map_or("A file.".into(), |tokens| format!("A file of {}.", about(tokens)));
                Some(choice(label, ItemKind::FILE, Line::from(about)))
            }
            _ => None,
        }
    });
    choices.collect()
}

/// What importing a Markdown file would add.
fn import_tokens(analysis: &Analysis, path: &RelPath) -> Option<usize> {
    if !clients::is_markdown(path) {
        return None;
    }
    let (client, imports) = analysis.config.importer()?;
    let file = analysis.files.reader().open(path).filter(|file| file.doc.fault.is_none())?;
    Some(analysis.count((imports.text)(&file).text(), client))
}
