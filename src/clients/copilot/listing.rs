//! Skills, commands and agents as Copilot lists them, and the budget that the first two share.

use rustc_hash::FxHashSet;

use super::{FOLDERS, facts};
use crate::clients::shared::entries::{is_hidden, markdown, skills};
use crate::clients::shared::gates::{MANUAL, MANUAL_BY_KEY};
use crate::clients::shared::listings::{claim_name, dropped, listed, required_keys, required_text};
use crate::clients::shared::settings::Settings;
use crate::clients::shared::turned_off;
use crate::files::{File, Files, Place};
use crate::load::{
    Cut, Entry, Excerpt, Fit, Job, Kind, ListingSize, Loaded, Repair, Role, Room, Skip, SkipKind, Space, When,
};
use crate::syntax::frontmatter::STRICT;
use crate::syntax::requirement;
use crate::text::escape::double_quoted;
use crate::text::{RelPath, take_utf16, utf16_len};

/// Sorts after every skill's place in the listing.
const COMMANDS: char = '9';

/// `chain` has the start folder last. Of two with one name the earlier wins, but for the user's agents.
pub(super) fn entries(chain: &[RelPath], user: Option<&RelPath>, files: &Files) -> Vec<Entry> {
    let (mut listed, mut commands, mut agents) = (Vec::new(), Vec::new(), Vec::new());
    let own = chain.iter().rev().flat_map(|scope| FOLDERS.map(|folder| (scope, scope.join(folder))));
    // A variable that moves the user's folder also turns `~/.agents` off.
    let shared = files.user_path("~/.agents").filter(|_| files.user_path("~/.copilot").as_ref() == user);
    let users = user.cloned().into_iter().chain(shared);
    for (scope, folder) in own.chain(users.filter_map(|folder| Some((chain.last()?, folder)))) {
        let root = folder.join("skills");
        let mut found = skills(files, &root, facts::SKILL_DEPTH, scope);
        let owners: FxHashSet<RelPath> = found.iter().map(|entry| entry.path.parent()).collect();
        found
            .retain(|it| !is_hidden(it, &root) && !it.path.lineage().rev().skip(2).any(|above| owners.contains(above)));
        listed.extend(found);
        if folder.name() == ".claude" {
            let found = markdown(files, &folder.join("commands"), Role::Command, scope).into_iter();
            commands.extend(found.filter(|entry| !entry.name.contains('/')));
        }
        if folder.name() != ".agents" {
            let root = folder.join("agents");
            agents.extend(markdown(files, &root, Role::Agent, scope).into_iter().filter(|it| !is_hidden(it, &root)));
        }
    }
    [listed, commands, agents].concat()
}

pub(super) fn load_skill(settings: &Settings, chain: &[RelPath], job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(facts::PROMPT_LIMIT)?);
    let is_command = entry.role == Role::Command;
    let is_bare = is_command && file.doc.frontmatter(&STRICT).is_none();
    let keys = if is_bare { file.doc.keys(&STRICT) } else { required_keys(&file, &STRICT)? };
    dropped(&file, requirement::check(keys, facts::SKILL))?;
    let name = checked_name(&file, keys.get_str("name").unwrap_or(&entry.name))?;
    let written = keys.get_str("description").filter(|text| !text.trim().is_empty());
    let description = written.map_or_else(|| opening(job), |text| text.strip_suffix('\n').unwrap_or(text).to_owned());
    let location = match entry.plugin {
        Some(_) => "plugin",
        None if entry.is_users() => "user",
        None => "project",
    };
    let sent = format!(
        "<skill>\n  <name>{}</name>\n  <description>{}</description>\n  <location>{location}</location>\n</skill>",
        escaped(&name),
        escaped(&description)
    );
    let full = utf16_len(&sent) + 1;
    let mut artifact = listed(job, Kind::Skill, &file, (&name, &description), sent);
    if let Some(key) = keys.entry(MANUAL).filter(|key| key.node.as_bool() == Some(true)) {
        artifact.decide(When::Invoked, MANUAL_BY_KEY, Some(file.at(key.span())));
    } else if job.ruling.room != Room::Whole {
        artifact.excerpt = Excerpt::composed(&file, &name, artifact.at);
        (artifact.cut, artifact.sent, artifact.bytes) = (Some(Cut::NameOnly), None, name.len());
    }
    let is_listed = artifact.is_at_start();
    job.unit.candidates.push(artifact);
    // A copy in another client's folder is how teams serve both.
    job.claim_file(Space::Other, &file).and(claim_name(job, Space::Skills, &name, 0, |_| SkipKind::ByDesign))?;
    // In a project's settings the key hides nothing.
    let disabled = settings.strings("disabledSkills").find(|(off, at)| *off == name && at.path().is_users());
    turned_off(disabled.map(|(_, place)| place), "disabledSkills in the user's settings names it")?;
    let order = format!("{}{name}", group(job, chain));
    job.unit.listing =
        is_listed.then(|| ListingSize { bare: 0, full, freed: 0, words: Some((order, String::new()).into()) }.into());
    Ok(())
}

/// What a listing sorts by before its name.
fn group(job: &Job<'_>, chain: &[RelPath]) -> String {
    let entry = job.entry;
    let folder = FOLDERS.iter().position(|folder| entry.path.is_within(&entry.scope.join(folder))).unwrap_or(0);
    let nearness = u8::from(entry.scope != job.session.start);
    match entry.role {
        _ if entry.plugin.is_some() => "8".into(),
        _ if entry.is_users() => "7".into(),
        Role::Command => format!("{COMMANDS}{nearness}"),
        _ if chain.len() > 1 => format!("{folder}{nearness}"),
        _ => "0".into(),
    }
}

fn checked_name(file: &File, written: &str) -> Result<String, Box<Skip>> {
    let name = written.split_whitespace().collect::<Vec<_>>().join("-");
    let is_plain = name.starts_with(|char: char| char.is_ascii_alphanumeric())
        && name.chars().all(|char| char.is_ascii_alphanumeric() || "-_.:".contains(char));
    if is_plain && name.len() <= facts::NAME_LIMIT {
        return Ok(name);
    }
    let place = file.doc.keys(&STRICT).entry("name").map_or_else(|| file.first_line(), |field| file.at(field.span()));
    let why = "its name must be at most 64 ASCII letters, digits, spaces and - _ . :, and begin with a letter or digit";
    Skip::err(SkipKind::Dropped, place, why)
}

/// What stands in for a description: the first three lines of prose.
fn opening(job: &mut Job<'_>) -> String {
    let Some(file) = job.reader.open(&job.entry.path) else { return String::new() };
    let lines = file.text()[file.doc.body(&STRICT)..].lines().map(str::trim);
    let prose: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).take(3).collect();
    take_utf16(&prose.join(" "), facts::DESCRIPTION_LIMIT).to_owned()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&apos;")
}

/// From the first entry that does not fit, all keep only their names.
pub(super) fn fit(costs: &[&ListingSize]) -> Fit {
    let key = |index: &usize| costs[*index].words.as_deref().map_or("", |(order, _)| order.as_str());
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by_key(key);
    let (mut rooms, mut used, mut wanted) = (vec![Room::Whole; costs.len()], 0, 0);
    for index in order {
        used += costs[index].full;
        wanted = used + if key(&index).starts_with(COMMANDS) { facts::OWN_SKILLS } else { 0 };
        if wanted > facts::LISTING_BUDGET {
            rooms[index] = Room::Characters(0);
        }
    }
    Fit { rooms, budget: facts::LISTING_BUDGET, over: Some(wanted.saturating_sub(facts::LISTING_BUDGET)) }
}

pub(super) fn load_agent(job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(facts::PROMPT_LIMIT)?);
    dropped(&file, file.doc.require_utf8())?;
    let keys = required_keys(&file, &STRICT)?;
    let description = required_text(&file, keys, "description")?;
    dropped(&file, requirement::check(keys, facts::AGENT_VALUES))?;
    let id = entry.name.trim_end_matches(".agent").replace('/', "--");
    let prefix = entry.plugin.as_ref().map(|plugin| format!("{}:", plugin.name)).unwrap_or_default();
    let name = format!("{prefix}{}", keys.get_str("name").unwrap_or(&id));
    let mut artifact = listed(job, Kind::Agent, &file, (&name, description), format!("- **{name}**: {description}"));
    let says = |key, value| keys.entry(key).filter(|field| field.node.as_bool() == Some(value));
    if let Some(field) = says(MANUAL, true).or(says("infer", false)) {
        artifact.decide(When::Invoked, "its frontmatter leaves it to the user", Some(file.at(field.span())));
    }
    job.unit.candidates.push(artifact);
    // Agents clash by path, and `a.agent.md` sorts before `a.md`.
    let (verdict, rank) = (job.claim_file(Space::Other, &file), -i32::from(entry.is_users()));
    verdict.and(claim_name(job, Space::Roles, &format!("{prefix}{id}"), rank, |_| SkipKind::ByDesign))
}

/// Writes a value that other clients take as Copilot does.
pub(super) fn repair(key: &Place) -> Option<Repair> {
    let field = key.file.doc.keys(&STRICT).entry_at(key.span)?;
    let (value, node) = (key.file.at(field.node.span), &field.node);
    let right = match &*field.key {
        "argument-hint" if value.text().starts_with('[') && !value.text().contains('\n') => double_quoted(value.text()),
        "skills" => format!("[{}]", node.as_str()?),
        MANUAL | "user-invocable" | "infer" => node.as_loose_bool()?.to_string(),
        _ => return None,
    };
    Some(Repair::replace(format!("Write {right}"), value, right))
}
