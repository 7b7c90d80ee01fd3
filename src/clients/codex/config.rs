//! `.codex/config.toml` and the agent roles: the settings that they hold, and the start text that they add.

use super::facts;
use crate::clients::shared::{SELECTED, servers};
use crate::files::{Document, File, Reader};
use crate::load::{Artifact, Excerpt, Job, Kind, Loaded, Skip, SkipKind, Space, Stage, When};
use crate::syntax::{Node, unquoted};
use crate::text::{RelPath, Span};

pub(super) const FILE: &str = ".codex/config.toml";

/// The files from the repository top to the start folder. The nearest wins a key.
pub(super) struct Config(Vec<(File, Node)>);

impl Config {
    pub(super) fn read(scopes: &[RelPath], reader: &mut Reader<'_>) -> Config {
        let files = scopes.iter().filter_map(|scope| reader.open(&scope.join(FILE)));
        Config(files.filter_map(|file| file.doc.toml().ok().map(|root| (file, root))).collect())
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

    /// The names that a folder's instruction file may have, the strongest first.
    pub(super) fn instruction_names(&self) -> Vec<&str> {
        let fallbacks = self.get(&["project_doc_fallback_filenames"]).map_or(&[][..], |(_, node)| node.items());
        let fallbacks = fallbacks
            .iter()
            .filter_map(Node::as_str)
            .filter(|name| !matches!(*name, "" | "." | "..") && !name.contains(['/', '\\']));
        ["AGENTS.override.md", "AGENTS.md"].into_iter().chain(fallbacks).collect()
    }

    pub(super) fn load(&self, job: &mut Job<'_>) -> Loaded {
        let (file, root) = parse(job, SkipKind::Void)?;
        let is_ours = |keys: &[&str]| self.get(keys).is_none_or(|(holder, _)| holder.path == file.path);
        let beside = |job: &mut Job<'_>, node: &Node| job.reader.open(&file.path.parent().resolve(node.as_str()?)?);
        if let Some(node) = root.get("developer_instructions")
            && is_ours(&["developer_instructions"])
        {
            let excerpt = Excerpt::composed(&file, node.as_str().unwrap_or_default(), node.span);
            let artifact = job.artifact(Kind::Instructions, &job.session.show(&file.path), excerpt);
            job.unit.candidates.push(Artifact { at: node.span, ..artifact });
        }
        if let Some(node) = root.get("model_instructions_file")
            && is_ours(&["model_instructions_file"])
            && let Some(target) = beside(job, node).filter(|target| target.doc.fault.is_none())
        {
            let text = Excerpt::slice(&target, Span::new(0, target.text().len()).trimmed(target.text()));
            let mut artifact = job.artifact(Kind::Instructions, &job.session.show(&target.path), text);
            artifact.decide(When::Start, SELECTED, Some(file.at(node.span)));
            job.unit.candidates.push(artifact);
        }
        for server in servers::of_codex(&root).into_iter().filter(|server| is_ours(&["mcp_servers", &server.key])) {
            job.unit.candidates.push(servers::named(job, Kind::McpServer, &file, server, &server.key));
        }
        for role in root.entries_of("agents").iter().filter(|role| is_ours(&["agents", &role.key])) {
            let own = role.node.get("config_file").map(|node| beside(job, node).and_then(|own| own.doc.toml().ok()));
            let Some(own) = own.unwrap_or(Some(Node::default())) else { continue };
            if let Some(description) = text(&own, "description").or_else(|| text(&role.node, "description")) {
                let source = role.node.get("description").map_or(role.key_span, |node| node.span);
                let excerpt = Excerpt::composed(&file, role_text(&role.key, description, &own), source);
                let artifact = job.artifact(Kind::Agent, &role.key, excerpt);
                job.unit.candidates.push(Artifact { at: unquoted(role.key_span, file.text()), ..artifact });
            }
        }
        job.only_at_start(&file)
    }

    /// An agent in a file of its own.
    pub(super) fn load_role(&self, job: &mut Job<'_>) -> Loaded {
        let declared = self.0.iter().find_map(|(holder, root)| {
            let mut files = root.entries_of("agents").iter().filter_map(|role| role.node.get("config_file"));
            let names_it = |node: &&Node| {
                node.as_str().and_then(|it| holder.path.parent().resolve(it)).as_ref() == Some(&job.entry.path)
            };
            files.find(names_it).map(|node| holder.at(node.span))
        });
        let (file, root) = parse(job, SkipKind::Dropped)?;
        if let Some(place) = declared {
            return Skip::err(SkipKind::ByDesign, place, "it is listed through the [agents] table that names it");
        }
        let required = |key| {
            text(&root, key)
                .map_or_else(|| Skip::err(SkipKind::Dropped, file.first_line(), format!("it has no {key}")), Ok)
        };
        let (name, description) = (required("name")?, required("description")?);
        required("developer_instructions")?;
        if let Some(unknown) =
            root.entries().iter().find(|entry| !facts::AGENT_KEYS.split(' ').any(|key| key == &*entry.key))
        {
            return Skip::err(
                SkipKind::Dropped,
                file.at(unknown.key_span),
                format!("it has the unknown key {}", unknown.key),
            );
        }
        let span = |key| root.get(key).map(|node| unquoted(node.span, file.text())).unwrap_or_default();
        let excerpt = Excerpt::composed(&file, role_text(name, description, &root), span("description"));
        job.unit.candidates.push(Artifact { at: span("name"), ..job.artifact(Kind::Agent, name, excerpt) });
        let in_table =
            if job.at_start() { self.get(&["agents", name]).map(|(holder, _)| holder.path.clone()) } else { None };
        if let Some(winner) = job.claim(Stage::Name, Space::Roles, RelPath::new(name), 0).or(in_table) {
            let why = format!("{} has an agent of the same name and wins", job.session.show(&winner));
            return Skip::err(SkipKind::Shadowed(winner), file.at(span("name")), why);
        }
        job.only_at_start(&file)
    }

    fn get(&self, keys: &[&str]) -> Option<(&File, &Node)> {
        self.0
            .iter()
            .rev()
            .find_map(|(file, root)| Some((file, keys.iter().try_fold(root, |node, key| node.get(key))?)))
    }
}

fn parse(job: &mut Job<'_>, if_broken: SkipKind) -> Result<(File, Node), Box<Skip>> {
    let file = job.read(Document::MAX_BYTES)?;
    let error = match file.doc.toml() {
        Ok(root) => return Ok((file, root)),
        Err(error) => error,
    };
    job.unit.problem = Some(error.message.as_str().into());
    let kind = if error.over_limit { SkipKind::Unreadable } else { if_broken };
    Skip::err(kind, file.at_error(&error), format!("it is not valid TOML ({})", error.message))
}

fn text<'a>(table: &'a Node, key: &str) -> Option<&'a str> {
    table.get_str(key).map(str::trim).filter(|text| !text.is_empty())
}

fn role_text(name: &str, description: &str, settings: &Node) -> String {
    let note = match (text(settings, "model"), text(settings, "model_reasoning_effort")) {
        (Some(model), Some(effort)) => format!(
            "\n- This role's model is set to `{model}` and its reasoning effort is set to `{effort}`. These settings cannot be changed."
        ),
        (Some(model), None) => format!("\n- This role's model is set to `{model}` and cannot be changed."),
        (None, Some(effort)) => format!("\n- This role's reasoning effort is set to `{effort}` and cannot be changed."),
        (None, None) => String::new(),
    };
    format!("{name}: {{\n{description}{note}\n}}")
}
