//! `.gemini/settings.json` of the start folder over the user's, and the variable that replaces the system prompt.

use super::{facts, tools};
use crate::clients::shared::{SELECTED, servers, texts};
use crate::files::{Document, File, Place, Reader};
use crate::load::{Fault, FaultKind, Job, Kind, Loaded, Skip, SkipKind, When};
use crate::syntax::json::Lenience;
use crate::syntax::{Node, SyntaxError, requirement, unquoted};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, wide_lines};

pub(super) const FILE: &str = ".gemini/settings.json";
const NAME: &str = "settings.json";
pub(super) const DEFAULT_NAME: &str = "GEMINI.md";
const VARIABLE: &str = "GEMINI_SYSTEM_MD";

/// The lists that add up. Any other key of the project's replaces the user's.
const ADDED_UP: [&str; 3] = ["skills.disabled", "context.includeDirectories", "tools.exclude"];

pub(super) struct Settings {
    pub(super) file: File,
    root: Node,
    user: Option<(File, Node)>,
    /// Where a file of variables names a system prompt, and that path.
    pub(super) system: Option<(Place, RelPath)>,
    /// The text of that prompt.
    prompt: Option<File>,
}

impl Settings {
    /// `chain` has the start folder last.
    pub(super) fn read(
        chain: &[RelPath],
        user: Option<&RelPath>,
        start: &RelPath,
        reader: &mut Reader<'_>,
    ) -> Settings {
        let path = start.join(FILE);
        let file = reader.open(&path).unwrap_or_else(|| File::absent(&path));
        let mut variables = chain.iter().rev().flat_map(|scope| [".gemini/.env", ".env"].map(|name| scope.join(name)));
        let system = variables.find_map(|path| reader.open(&path)).and_then(|file| system_prompt(&file, start));
        let prompt = system.as_ref().and_then(|(_, path)| reader.open(path));
        let parse = |file: &File| file.doc.json_with(Lenience::Comments).unwrap_or_default();
        let user = user.and_then(|user| reader.open(&user.join(NAME))).filter(|user| user.path != path);
        Settings { root: parse(&file), user: user.map(|file| (file.clone(), parse(&file))), file, system, prompt }
    }

    /// The project's first.
    pub(super) fn files(&self) -> impl Iterator<Item = (&File, &Node)> {
        std::iter::once((&self.file, &self.root)).chain(self.user.iter().map(|(file, root)| (file, root)))
    }

    /// Each file's value under a key with dots.
    fn all(&self, key: &str) -> impl Iterator<Item = (&File, &Node)> {
        self.files().filter_map(|(file, root)| Some((file, key.split('.').try_fold(root, Node::get)?)))
    }

    /// Where a key is set.
    pub(super) fn place(&self, key: &str) -> Option<Place> {
        self.all(key).next().map(|(file, node)| file.at(node.span))
    }

    pub(super) fn strings(&self, key: &str) -> impl Iterator<Item = (&str, Place)> {
        self.all(key).take(if ADDED_UP.contains(&key) { 2 } else { 1 }).flat_map(|(file, list)| {
            list.one_or_many().iter().filter_map(|node| Some((node.as_str()?, file.at(node.span))))
        })
    }

    pub(super) fn switched_off(&self, key: &str) -> Option<Place> {
        let (file, node) = self.all(key).next()?;
        (node.as_bool() == Some(false)).then(|| file.at(node.span))
    }

    /// The names of instruction files.
    pub(super) fn names(&self) -> Vec<&str> {
        let named = self.strings("context.fileName").map(|(name, _)| name.trim_start_matches("./"));
        named
            .filter(|name| !name.is_empty() && !name.starts_with('/') && !name.contains(".."))
            .chain([DEFAULT_NAME])
            .collect()
    }

    /// Where a system prompt is chosen that has no place for a listing.
    pub(super) fn prompt_without(&self, mark: &str) -> Option<Place> {
        let (place, _) = self.system.as_ref()?;
        (!self.prompt.as_ref()?.text().contains(mark)).then(|| place.clone())
    }

    pub(super) fn load(&self, job: &mut Job<'_>) -> Loaded {
        let is_json = job.entry.path.name() == NAME;
        let file = if is_json { job.read_settings(SkipKind::Stops)? } else { job.read(Document::MAX_BYTES)? };
        if let Some((place, path)) = self.system.as_ref().filter(|(place, _)| *place.path() == file.path) {
            let Some(prompt) = &self.prompt else {
                let why = format!("{VARIABLE} names {path}, which does not exist");
                return Skip::err(SkipKind::Stops, place.clone(), why);
            };
            let mut artifact = job.artifact(Kind::Instructions, &job.session.show(path), texts::verbatim(prompt));
            artifact.decide(When::Start, SELECTED, Some(place.clone()));
            job.unit.candidates.push(artifact);
            return Ok(());
        }
        check(&file, &job.entry.scope, &mut job.reader).or_else(|error| job.refuse(SkipKind::Stops, &file, error))?;
        let names = |key, name: &str| self.strings(key).any(|(other, _)| other == name);
        let Some((_, root)) = self.files().find(|(own, _)| own.path == file.path) else { return Ok(()) };
        let is_replaced =
            |name| file.path.is_users() && self.root.get("mcpServers").is_some_and(|it| it.get(name).is_some());
        for server in root.entries_of("mcpServers").iter().filter(|server| !is_replaced(&server.key)) {
            if !names("mcp.excluded", &server.key)
                && (self.place("mcp.allowed").is_none() || names("mcp.allowed", &server.key))
            {
                job.unit.candidates.push(servers::declared(job, &file, server, tools::server(server)));
            }
        }
        Ok(())
    }

    pub(super) fn faults(&self) -> Vec<Fault> {
        let globs = self.strings("context.fileName").filter(|(name, _)| name.contains('*')).map(|(name, place)| {
            let rest = ", so those files do not load: a name in context.fileName is no glob";
            Fault::new(FaultKind::SettingIgnored, place, format!("Gemini CLI ignores {}", quoted(name)), rest)
        });
        facts::SETTING_KEYS.faults(&self.file, &self.root).into_iter().chain(globs).collect()
    }
}

fn check(file: &File, scope: &RelPath, reader: &mut Reader<'_>) -> Result<(), SyntaxError> {
    if file.doc.has_bom {
        return Err(SyntaxError::new("it starts with a byte order mark; save it without one", Span::default()));
    }
    let root = file.doc.json_with(Lenience::Comments)?;
    requirement::check(&root, facts::SETTINGS)?;
    for node in root.get("context").map_or(&[][..], |context| context.items_of("includeDirectories")) {
        let Some(path) = node.as_str().filter(|it| !it.starts_with(['/', '~', '$'])).and_then(|it| scope.resolve(it))
        else {
            continue;
        };
        if !reader.exists(&path) && !reader.is_left_out(&path) {
            return Err(SyntaxError::new(format!("the folder {path} does not exist"), node.span));
        }
    }
    Ok(())
}

/// Nothing else of a file of variables is looked at.
fn system_prompt(file: &File, start: &RelPath) -> Option<(Place, RelPath)> {
    let text = file.text();
    let lines = wide_lines(text).map(|line| line.trimmed(text));
    let (line, value) = lines
        .filter_map(|line| {
            Some((line, line.of(text).trim_start_matches("export ").strip_prefix(VARIABLE)?.trim().strip_prefix('=')?))
        })
        .last()?;
    let value = value.split(" #").next().unwrap_or(value).trim();
    let path = match unquoted(Span::new(0, value.len()), value).of(value) {
        "" | "false" | "0" => return None,
        "true" | "1" => ".gemini/system.md",
        path => Some(path).filter(|path| !path.starts_with(['/', '~']))?,
    };
    Some((file.at(line), start.resolve(path)?))
}
