//! `.codex/config.toml`: the settings that it holds, the start text that it adds, and what in it stops the client.

use super::{chain, facts, role, tools};
use crate::clients::shared::setting_keys::{as_list, relocation};
use crate::clients::shared::{SELECTED, servers, texts};
use crate::files::{File, Place, Reader};
use crate::load::{Artifact, Excerpt, Job, Kind, Loaded, Repair, Skip, SkipKind, When};
use crate::syntax::{Node, SyntaxError, requirement, unquoted};
use crate::text::{RelPath, escape};

pub(super) const FILE: &str = ".codex/config.toml";
pub(super) const NAME: &str = "config.toml";

/// The user's file, then those from the repository top to the start folder. The nearest wins a key.
pub(super) struct Config(Vec<(File, Node)>);

impl Config {
    pub(super) fn read(user: Option<&RelPath>, scopes: &[RelPath], reader: &mut Reader<'_>) -> Config {
        let paths = user.map(|user| user.join(NAME)).into_iter().chain(scopes.iter().map(|scope| scope.join(FILE)));
        let files = paths.filter_map(|path| reader.open(&path));
        Config(files.filter_map(|file| toml(&file).ok().map(|root| (file, root))).collect())
    }

    pub(super) fn count(&self, keys: &[&str]) -> Option<usize> {
        self.get(keys)?.1.as_count()
    }

    pub(super) fn chain_bytes(&self) -> usize {
        self.count(&["project_doc_max_bytes"]).unwrap_or(facts::CHAIN_BYTES)
    }

    pub(super) fn lists_descriptions(&self) -> bool {
        let omits = self.get(&["features", "omit_skill_descriptions"]).and_then(|(_, node)| node.as_bool());
        !omits.unwrap_or(facts::OMITS_DESCRIPTIONS)
    }

    pub(super) fn lists_own_skills(&self) -> bool {
        self.switched_off(&["skills", "bundled", "enabled"]).is_none()
    }

    /// The names that a folder's instruction file may have, the strongest first.
    pub(super) fn instruction_names(&self) -> Vec<&str> {
        let fallbacks = self.get(&["project_doc_fallback_filenames"]).map_or(&[][..], |(_, node)| node.items());
        let fallbacks = fallbacks
            .iter()
            .filter_map(Node::as_str)
            .filter(|name| !matches!(*name, "" | "." | "..") && !name.contains(['/', '\\']));
        chain::NAMES.into_iter().chain(fallbacks).collect()
    }

    pub(super) fn load(&self, job: &mut Job<'_>) -> Loaded {
        let (file, root) = parse(job, SkipKind::Stops)?;
        check(&file, &root, &mut job.reader).or_else(|error| job.refuse(SkipKind::Stops, &file, error))?;
        let is_ours = |keys: &[&str]| self.get(keys).is_none_or(|(holder, _)| holder.path == file.path);
        let beside = |job: &mut Job<'_>, node: &Node| {
            job.reader.open(&job.reader.files.follow(&file.path.parent(), node.as_str()?)?)
        };
        let has_file = self.get(&["model_instructions_file"]).is_some();
        for key in ["instructions", "developer_instructions"].into_iter().skip(usize::from(has_file)) {
            let Some(node) = root.get(key).filter(|_| is_ours(&[key])) else { continue };
            let excerpt = Excerpt::composed(&file, node.as_str().unwrap_or_default(), node.span);
            let artifact = job.artifact(Kind::Instructions, &job.session.show(&file.path), excerpt);
            job.unit.candidates.push(Artifact { at: node.span, ..artifact });
        }
        if let Some(node) = root.get("model_instructions_file")
            && is_ours(&["model_instructions_file"])
            && let Some(target) = beside(job, node).filter(|target| target.doc.fault.is_none())
        {
            let mut artifact =
                job.artifact(Kind::Instructions, &job.session.show(&target.path), texts::trimmed(&target));
            artifact.decide(When::Start, SELECTED, Some(file.at(node.span)));
            job.unit.candidates.push(artifact);
        }
        for server in servers::of_codex(&root).into_iter().filter(|server| is_ours(&["mcp_servers", &server.key])) {
            job.unit.candidates.push(servers::declared(job, &file, server, tools::server(server)));
        }
        let roles = if self.switched_off(&["agents", "enabled"]).is_some() { &[] } else { root.entries_of("agents") };
        for role in roles.iter().filter(|role| is_ours(&["agents", &role.key])) {
            let Ok(text) = role::in_table(&file, role, &mut job.reader) else { continue };
            let source = role.node.get("description").map_or(role.key_span, |node| node.span);
            let artifact = job.artifact(Kind::Agent, &role.key, Excerpt::composed(&file, text, source));
            job.unit.candidates.push(Artifact { at: unquoted(role.key_span, file.text()), ..artifact });
        }
        job.only_at_start(&file)
    }

    /// Where the user's `[[skills.config]]` hides a skill. A project's hides none.
    pub(super) fn hiding(&self, name: &str, skill: &File, reader: &mut Reader<'_>) -> Option<Place> {
        let (file, root) = self.0.iter().find(|(file, _)| file.path.is_users())?;
        let last = root.get("skills")?.items_of("config").iter().rfind(|item| {
            let path = item.get_str("path").and_then(|written| reader.files.follow(&file.path.parent(), written));
            item.get_str("name") == Some(name)
                || path.is_some_and(|path| reader.resolve(&path).real().as_ref() == Some(&skill.real))
        });
        last?.get("enabled").filter(|node| node.as_bool() == Some(false)).map(|node| file.at(node.span))
    }

    /// Where a switch is set to false.
    pub(super) fn switched_off(&self, keys: &[&str]) -> Option<Place> {
        self.get(keys).filter(|(_, node)| node.as_bool() == Some(false)).map(|(file, node)| file.at(node.span))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &(File, Node)> {
        self.0.iter()
    }

    pub(super) fn get(&self, keys: &[&str]) -> Option<(&File, &Node)> {
        self.0
            .iter()
            .rev()
            .find_map(|(file, root)| Some((file, keys.iter().try_fold(root, |node, key| node.get(key))?)))
    }
}

/// Why the client refuses to start with a file that parses.
fn check(file: &File, root: &Node, reader: &mut Reader<'_>) -> Result<(), SyntaxError> {
    requirement::check(root, facts::VALUES)?;
    for field in facts::FILE_KEYS.iter().filter_map(|key| root.entry(key)) {
        let written = field.node.as_str().filter(|written| !written.starts_with(['/', '~']));
        let Some(path) = written.and_then(|written| file.path.parent().resolve(written)) else { continue };
        let why = match reader.open(&path) {
            None if !reader.is_left_out(&path) => {
                format!("{} counts from .codex, and there is no file {path}", field.key)
            }
            Some(found) if texts::is_blank(&found) => format!("{path} is empty"),
            _ => continue,
        };
        return Err(SyntaxError::new(why, field.node.span));
    }
    Ok(())
}

/// The mend for what stops the client at `place`: a path from the wrong folder, a key below a table, a lone string.
pub(super) fn repair(place: &Place, reader: &mut Reader<'_>) -> Option<Repair> {
    let (file, root) = (&place.file, toml(&place.file).ok()?);
    if let Some(field) = root.entries().iter().find(|field| field.node.span == place.span) {
        let right = format!("../{}", field.node.as_str()?.trim_start_matches("./"));
        let is_there = reader.is_file(&file.path.parent().resolve(&right)?);
        return is_there.then(|| Repair::replace(format!("Change to {right}"), place.clone(), escape::toml(&right)));
    }
    if let Some(field) = root.get("features").and_then(|features| features.entry_at(place.span)) {
        let is_top_level = facts::AGENT_KEYS.split(' ').any(|key| key == &*field.key) && root.get(&field.key).is_none();
        return relocation(file, &root, &root, field, &field.key).filter(|_| is_top_level);
    }
    let names =
        root.entry("project_doc_fallback_filenames").filter(|it| it.key_span == place.span && it.node.is_string());
    Some(as_list(file.at(names?.node.span)))
}

pub(super) fn parse(job: &mut Job<'_>, if_broken: SkipKind) -> Result<(File, Node), Box<Skip>> {
    let file = job.read_settings(if_broken.clone())?;
    let error = match toml(&file) {
        Ok(root) => return Ok((file, root)),
        Err(error) => error,
    };
    job.unit.problem = Some(error.message.as_str().into());
    let kind = if error.over_limit { SkipKind::Unreadable } else { if_broken };
    Skip::err(kind, file.at_error(&error), format!("it is not valid TOML ({})", error.message))
}

pub(super) fn toml(file: &File) -> Result<Node, SyntaxError> {
    let root = file.doc.toml()?;
    file.doc.require_utf8().map(|()| root)
}
