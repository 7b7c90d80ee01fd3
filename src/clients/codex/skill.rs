//! The line that a skill has in Codex's listing, and the many reasons for which it has none.

use std::sync::Arc;

use super::config::Config;
use super::dialect::DIALECT;
use super::facts;
use crate::clients::shared::gates::MANUAL;
use crate::clients::shared::listings::required_keys;
use crate::clients::shared::{texts, turned_off};
use crate::files::{Document, File, Place, Reader};
use crate::load::{
    Artifact, Cut, Excerpt, Fault, FaultKind, Job, Kind, ListingSize, Loaded, Phase, Repair, Room, Skip, SkipKind,
    Space, When,
};
use crate::syntax::{Node, Value, yaml};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, about, line_ending, squash, take_chars};

/// From a skill's folder.
const POLICY_FILE: &str = "agents/openai.yaml";

const POLICY: &str = "policy:\n  allow_implicit_invocation: false\n";
pub(crate) const MANUAL_BY_POLICY: &str = "its policy forbids implicit invocation";

pub(super) fn load(config: &Config, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    if job.reader.link_target(&file.path).is_some() {
        let why = "its SKILL.md is a symlink, and Codex follows only a linked folder";
        return Skip::err(SkipKind::Dropped, File::absent(&file.path).first_line(), why);
    }
    let (name, description) = identity(&file)?;
    let folder = file.real.parent();
    let name = plugin_name(&folder, &mut job.reader).map_or_else(|| name.clone(), |plugin| format!("{plugin}:{name}"));
    let is_capped = config.lists_descriptions() && description.chars().count() > facts::DESCRIPTION_CAP;
    let description = match (config.lists_descriptions(), is_capped) {
        (false, _) => String::new(),
        (_, true) => format!("{}...", take_chars(&description, facts::DESCRIPTION_CAP - 3)),
        _ => description,
    };
    let line =
        |text: &str| format!("{name}: {text}{}(file: {})", if text.is_empty() { "" } else { " " }, job.entry.name);
    // The listing puts `- ` before each line.
    let (bare, full) = (line("").len() + 2, line(&description).len() + 2);
    let shown =
        if let Room::Characters(count) = job.ruling.room { take_chars(&description, count) } else { &description };
    let excerpt = Excerpt::composed(&file, line(shown), texts::block(&file, &DIALECT));
    let mut artifact = job.artifact(Kind::Skill, &name, excerpt).with_header(&DIALECT);
    artifact.cut = (shown.len() < description.len())
        .then_some(Cut::Shortened)
        .or(is_capped.then_some(Cut::Cap(facts::DESCRIPTION_CAP)));
    if let Some(policy) = manual_policy(&folder, &mut job.reader) {
        artifact.decide(When::Invoked, MANUAL_BY_POLICY, Some(policy));
    }
    if let Some(place) = config.switched_off(&["skills", "include_instructions"]) {
        artifact.decide(When::Invoked, "skills.include_instructions turns the listing off", Some(place));
    }
    let (is_listed, place) = (artifact.phase() == Phase::Start, artifact.place());
    job.unit.candidates.push(artifact);
    job.claim_file(Space::Other, &file)?;
    turned_off(config.hiding(&name, &file, &mut job.reader), "skills.config in the user's settings turns it off")?;
    job.unit.listing =
        is_listed.then(|| Arc::new(ListingSize { bare, full, freed: 0, words: Some(Box::new((name, description))) }));
    if is_listed && job.ruling.room == Room::Absent {
        return Skip::err(SkipKind::Dropped, place, "the skill listing is over its budget");
    }
    Ok(())
}

/// The name and description, or why the skill is dropped.
fn identity(file: &File) -> Result<(String, String), Box<Skip>> {
    let dropped = |place: Place, why: String| Box::new(Skip { kind: SkipKind::Dropped, why, place });
    if file.doc.has_bom {
        return Err(dropped(file.first_line(), "it starts with a byte order mark; save it without one".into()));
    }
    let keys = required_keys(file, &DIALECT)?;
    let text = |key: &str| {
        let mut entries = keys.entries().iter().filter(|entry| &*entry.key == key);
        let Some(entry) = entries.next() else { return Ok((String::new(), file.first_line())) };
        if let Some(again) = entries.next() {
            return Err(dropped(file.at(again.key_span), format!("it has two {key} keys")));
        }
        let text = match &entry.node.value {
            Value::Null => "",
            Value::String(text) => text,
            Value::List(_) => return Err(dropped(file.at(entry.span()), format!("its {key} is a list"))),
            _ => entry.node.span.of(file.text()),
        };
        Ok((squash(text), file.at(entry.span())))
    };
    let ((name, at_name), (description, at_description)) = (text("name")?, text("description")?);
    let name = if name.is_empty() { file.real.parent().name().to_owned() } else { name };
    if description.is_empty() {
        return Err(dropped(at_description, "it has no description".into()));
    }
    if name.chars().count() > facts::NAME_CAP {
        return Err(dropped(at_name, format!("its name is longer than {} characters", facts::NAME_CAP)));
    }
    let is_scalar = |node: &Node| node.is_null() || node.scalar_text().is_some();
    let is_sound =
        |node: &Node| node.is_null() || (node.is_map() && node.get("short-description").is_none_or(is_scalar));
    match keys.entry("metadata").filter(|metadata| !is_sound(&metadata.node)) {
        Some(metadata) => Err(dropped(file.at(metadata.key_span), "its metadata is not a map of plain values".into())),
        None => Ok((name, description)),
    }
}

fn plugin_name(folder: &RelPath, reader: &mut Reader<'_>) -> Option<String> {
    folder.lineage().rev().map(RelPath::new).find_map(|above| {
        let manifest =
            facts::PLUGIN_MANIFESTS.iter().find_map(|name| reader.open(&above.join(name)))?.doc.json().ok()?;
        Some(manifest.get_str("name").filter(|name| !name.trim().is_empty()).unwrap_or(above.name()).to_owned())
    })
}

/// Where the policy file takes the skill off the listing.
fn manual_policy(folder: &RelPath, reader: &mut Reader<'_>) -> Option<Place> {
    let (is_allowed, place) = implicit_invocation(&reader.open(&folder.join(POLICY_FILE))?)?;
    (!is_allowed).then_some(place)
}

fn implicit_invocation(policy: &File) -> Option<(bool, Place)> {
    if policy.doc.fault.is_some() {
        return None;
    }
    let root = yaml::parse(policy.text()).ok()?.root;
    let key = root.get("policy")?.entry("allow_implicit_invocation")?;
    Some((key.node.as_bool()?, policy.at(key.span())))
}

/// The key that hides a skill from other clients, where no policy file does the same.
pub(super) fn ignored_key(skill: &Artifact, reader: &mut Reader<'_>) -> Option<Fault> {
    let file = skill.file();
    let key = file.doc.keys(&DIALECT).switched_on(MANUAL).filter(|_| skill.when != When::Invoked)?;
    let path = file.real.parent().join(POLICY_FILE);
    let title = format!("Hide it from Codex in {POLICY_FILE}");
    let repair = match reader.open(&path) {
        None => Some(Repair::Create { title, files: vec![(path, POLICY.replace('\n', line_ending(file.text())))] }),
        // Its author has chosen otherwise for Codex.
        Some(policy) if implicit_invocation(&policy).is_some() => return None,
        Some(policy) => {
            added_policy(&policy).map(|text| Repair::replace(title, policy.at(Span::at(policy.text().len())), text))
        }
    };
    let cost = about(skill.tokens());
    let rest = format!(", so it lists this skill ({cost}) and the model can run it; only {POLICY_FILE} hides it");
    let subject = format!("Codex ignores {}", quoted(MANUAL));
    Some(Fault::new(FaultKind::KeyIgnored, file.at(key.key_span), subject, rest).with(repair))
}

/// What to append to a file that has no policy yet, if it then parses.
fn added_policy(file: &File) -> Option<String> {
    let old = file.text();
    let has_policy = |text: &str| yaml::parse(text).ok().map(|parsed| parsed.root.get("policy").is_some());
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    let added = format!("{gap}{POLICY}").replace('\n', line_ending(old));
    (!has_policy(old)? && has_policy(&format!("{old}{added}"))?).then_some(added)
}
