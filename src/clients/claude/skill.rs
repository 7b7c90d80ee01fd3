//! The line that a skill or command has in the listing.

use unicode_width::UnicodeWidthStr;

use super::dialect::DIALECT;
use super::{Claude, facts, lose_name, memory};
use crate::clients::shared::gates::{MANUAL, MANUAL_BY_KEY};
use crate::clients::shared::settings::MANUAL_BY_SETTING;
use crate::clients::shared::{nearness, texts};
use crate::files::File;
use crate::load::{
    Artifact, Cut, Entry, Excerpt, Job, Kind, ListingSize, Loaded, Phase, Role, Room, Skip, SkipKind, Space, Stage,
    When,
};
use crate::syntax::{Node, Value};
use crate::text::{RelPath, Span, line_around, take_utf16, utf16_len};

pub(super) fn load(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let entry = job.entry;
    let is_command = entry.role == Role::Command;
    let file = job.read(if is_command { facts::PROMPT_LIMIT } else { facts::SKILL_LIMIT })?;
    let keys = file.doc.keys(&DIALECT);
    let name = full_name(entry, keys);
    refuse(entry, &file, keys)?;
    let setting = if entry.plugin.is_none() { claude.settings.skill_override(&name) } else { None };
    let is_name_only = matches!(setting, Some(("name-only", _)));

    let mut artifact = job.artifact(Kind::Skill, &name, Excerpt::slice(&file, Span::default())).with_header(&DIALECT);
    if !is_command && entry.plugin.is_none() {
        memory::apply_gate(&mut artifact);
    }
    if let Some(key) = keys.switched_on(MANUAL) {
        artifact.decide(When::Invoked, MANUAL_BY_KEY, Some(file.at(key.span())));
    } else if let Some(("user-invocable-only", place)) = &setting {
        artifact.decide(When::Invoked, MANUAL_BY_SETTING, Some(place.clone()));
    } else if entry.plugin.is_some() && !is_described(keys) {
        if !is_command {
            let why = "a plugin's skill is listed only if it has a description";
            return Skip::err(SkipKind::Dropped, file.first_line(), why);
        }
        artifact.decide(When::Invoked, "a plugin's command is listed only if it has a description", None);
    }

    // A link to a plugin's skill is listed beside it.
    let verdict = if entry.plugin.is_some() { Ok(()) } else { job.claim_file(Space::Other, &file) };
    let verdict = verdict.and(claim_name(job, &artifact));
    if let Some((why, place)) = claude.limits.skills.clone().filter(|_| artifact.when != When::Invoked) {
        artifact.decide(When::Invoked, why, Some(place));
    }
    let alias = alias(entry, keys, &name).filter(|alias| {
        let is_built_in = claude.budget.own_width(alias).is_some() || facts::OTHER_COMMANDS.contains(&alias.as_str());
        !is_built_in && !is_name_only && job.claim(Stage::Alias, Space::Skills, RelPath::new(alias), 0).is_none()
    });
    let label = alias.map_or_else(|| name.clone(), |alias| format!("{name} ({alias})"));
    let (description, source) = description(&file, keys, entry.role);
    let mut whole = label.clone();
    if !is_name_only {
        let cap = claude.budget.cap;
        artifact.cut = (utf16_len(&description) > cap).then_some(Cut::Cap(cap));
        whole = match artifact.cut {
            Some(_) => format!("{label}: {}…", take_utf16(&description, cap - 1)),
            None => format!("{label}: {description}"),
        };
    }
    let is_off = matches!(setting, Some(("off", _)));
    if artifact.phase() == Phase::Start && verdict.is_ok() && !is_off && entry.dormancy().is_none() {
        // Each line also takes `- ` and a line break.
        let freed = claude.budget.own_width(&name).unwrap_or(0);
        job.unit.listing =
            Some(ListingSize { bare: width(&label) + 3, full: width(&whole) + 3, freed, words: None }.into());
    }
    let is_dropped = job.unit.listing.is_some() && job.ruling.room != Room::Whole && !is_name_only;
    if is_dropped {
        artifact.cut = Some(Cut::NameOnly);
    }
    artifact.excerpt = Excerpt::composed(&file, if is_dropped { label } else { whole }, source);
    artifact.bytes = artifact.text().len();
    job.unit.candidates.push(artifact);
    match setting {
        Some(("off", place)) => Skip::err(SkipKind::TurnedOff, place, "skillOverrides turns it off"),
        _ if is_command => verdict.and_then(|()| job.only_at_start(&file)),
        _ => verdict,
    }
}

/// What the client will not list at all.
fn refuse(entry: &Entry, file: &File, keys: &Node) -> Loaded {
    let place = keys.entry("name").map_or_else(|| file.first_line(), |name| file.at(name.span()));
    if entry.plugin.is_none() && entry.role == Role::Skill {
        if &*entry.name == facts::RESERVED_NAME || keys.get_str("name") == Some(facts::RESERVED_NAME) {
            return Skip::err(SkipKind::Dropped, place, format!("the name {} is reserved", facts::RESERVED_NAME));
        }
        if facts::RESERVED_FOLDERS.contains(&&*entry.name) || entry.name.contains(['<', '>']) {
            return Skip::err(SkipKind::Dropped, place, format!("a skill's folder cannot be named {}", entry.name));
        }
    }
    Ok(())
}

fn is_described(keys: &Node) -> bool {
    ["description", "when_to_use"].iter().any(|key| keys.get(key).is_some_and(|it| !js_string(it).is_empty()))
}

fn full_name(entry: &Entry, keys: &Node) -> String {
    match &entry.plugin {
        // A skill at a plugin's root has no folder of its own to be named after.
        Some(plugin) if entry.path.split().0 == plugin.path.as_str() && entry.role == Role::Skill => {
            format!("{}:{}", plugin.name, keys.get_str("name").unwrap_or(&entry.name))
        }
        Some(plugin) => format!("{}:{}", plugin.name, entry.name),
        None => entry.name.to_string(),
    }
}

/// A skill beats a command, but not in a plugin, and of two skills the user's wins, or else the nearer.
/// One that waits only keeps aliases off its name.
fn claim_name(job: &mut Job<'_>, artifact: &Artifact) -> Loaded {
    let key = RelPath::new(&artifact.name);
    if artifact.phase() == Phase::Manual || artifact.gate.is_some() {
        job.claim(Stage::Alias, Space::Skills, key, -1);
        return Ok(());
    }
    let is_weaker = (job.entry.role == Role::Command) != job.entry.plugin.is_some();
    let place = if job.entry.is_users() { -(1 << 15) } else { nearness(job.entry) };
    let rank = place + if is_weaker { 1 << 16 } else { 0 };
    job.claim(Stage::Name, Space::Skills, key, rank).map_or(Ok(()), |winner| lose_name(job, winner, artifact.place()))
}

/// A frontmatter name that differs from the listed one, if it is a plain word.
fn alias(entry: &Entry, keys: &Node, name: &str) -> Option<String> {
    let written = js_string(keys.get("name")?);
    let alias = match (&entry.plugin, name.rsplit_once(':')) {
        (None, _) if entry.role == Role::Command => return None,
        (Some(plugin), Some((prefix, _))) if !written.starts_with(&format!("{}:", plugin.name)) => {
            format!("{prefix}:{written}")
        }
        _ => written.clone(),
    };
    let is_word = !written.is_empty() && written.chars().all(|char| char.is_alphanumeric() || "_-.:".contains(char));
    (is_word && alias != name).then_some(alias)
}

/// The description and `when_to_use` as listed, and the part of the file that they come from.
fn description(file: &File, keys: &Node, role: Role) -> (String, Span) {
    let mut source = texts::block(file, &DIALECT);
    let written = keys.get("description").and_then(Node::scalar_text).unwrap_or_default();
    let mut text = written.trim().to_owned();
    if text.is_empty() {
        let start = texts::body(file, &DIALECT).start;
        let line = Span::new(start, line_around(file.text(), start).end).trimmed(file.text());
        source.end = line.end;
        text = first_line(line.of(file.text()), role);
    }
    if let Some(when) = keys.get("when_to_use").map(js_string).filter(|when| !when.is_empty()) {
        text = format!("{text} - {when}");
    }
    let mut listed = String::with_capacity(text.len());
    let mut in_run = false;
    for char in text.chars() {
        let is_invisible = char.is_control()
            || matches!(char, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}');
        match char {
            _ if is_invisible && in_run => {}
            _ if is_invisible => listed.push(' '),
            '<' => listed += "&lt;",
            '>' => listed += "&gt;",
            _ => listed.push(char),
        }
        in_run = is_invisible;
    }
    (listed, source)
}

fn first_line(line: &str, role: Role) -> String {
    let title = line.trim_start_matches('#');
    let line = if title.starts_with(char::is_whitespace) { title.trim_start() } else { line };
    match line {
        "" if role == Role::Command => "Custom command".into(),
        "" => "Skill".into(),
        _ if utf16_len(line) > facts::FALLBACK_CAP => format!("{}...", take_utf16(line, facts::FALLBACK_CAP - 3)),
        _ => line.into(),
    }
}

/// What JavaScript's `String` makes of a value, but nothing for null.
fn js_string(node: &Node) -> String {
    match &node.value {
        Value::List(items) => items.iter().map(js_string).collect::<Vec<_>>().join(","),
        Value::Map(_) => "[object Object]".into(),
        _ => node.scalar_text().unwrap_or_default(),
    }
}

/// The budget counts columns, so a wide character takes two.
fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}
