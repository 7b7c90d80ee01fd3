//! Instruction files and rules, whose whole text is sent, and what they import.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::dialect::DIALECT;
use super::gate::{GATES, written_patterns};
use super::{Claude, facts, user};
use crate::clients::shared::gates::{PATHS, gate_keys};
use crate::files::{File, ReadError, Reader, Target};
use crate::load::{
    Artifact, Excerpt, Follower, Import, Imports, Job, Kind, Loaded, Loss, Phase, Role, Route, Skip, SkipKind, Space,
    Stage, When,
};
use crate::syntax::markdown::Reference;
use crate::syntax::plain_imports;
use crate::text::{RelPath, Span};

const NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

pub(super) const IMPORTS: Imports =
    Imports { path: import_path, takes: facts::is_imported, text: sent_text, within: |_| true, rewrites: false };

pub(super) fn load(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let entry = job.entry;
    if entry.role == Role::Instructions && entry.path.name() == "AGENTS.md" {
        yield_to_claude_md(claude, job)?;
    }
    let file = job.read(facts::TEXT_LIMIT)?;
    if let Some((setting, place)) = claude.bar_on(&file, &job.reader) {
        return Skip::err(SkipKind::TurnedOff, place, format!("{setting} covers it"));
    }
    let kind = match entry.role {
        Role::Rule => Kind::Rule,
        _ if file.path.name() == "AGENTS.md" => Kind::AgentsMd,
        _ => Kind::ClaudeMd,
    };
    let mut artifact = job.artifact(kind, &entry.name, sent_text(&file)).with_header(&DIALECT);
    if kind == Kind::AgentsMd && job.at_start() {
        artifact.reason = Some(match job.switch {
            Some(_) => "the user's settings have it load beside CLAUDE.md",
            None => "there is no CLAUDE.md, so AGENTS.md takes its place",
        });
    }
    if kind == Kind::Rule {
        if file.real != file.path && !entry.is_users() && !file.real.is_within(&job.session.start) {
            return Skip::err(SkipKind::ByDesign, file.first_line(), "it is a link to a rule outside the start folder");
        }
        if file.real.extension() != Some("md") {
            let why = format!("it is a symlink to {}, whose name does not end in .md", job.session.show(&file.real));
            return Skip::err(SkipKind::Dropped, File::absent(&file.path).first_line(), why);
        }
        apply_gate(&mut artifact);
    }
    if artifact.bytes == 0 && file.doc.outline_in(&DIALECT).imports.is_empty() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no text to send");
    }
    let verdict = job.claim_file(if artifact.gate.is_none() { Space::Text } else { Space::Other }, &file);
    let imports = Walk { claude, seen: std::iter::once(file.real.clone()).collect() }.follow(job, &file, &[]);
    let apart = share_out(&mut artifact, imports, job);
    job.unit.candidates = std::iter::once(artifact).chain(apart).collect();
    verdict
}

/// The client does not open a file that it has no use for, so nothing can be wrong with that file.
fn yield_to_claude_md(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let choice = user::instruction_files(&claude.settings);
    if let Some(("claude-md", place)) = choice {
        return Skip::err(SkipKind::TurnedOff, place, "the user's settings choose CLAUDE.md alone");
    }
    let winner = job.switch.cloned().or_else(|| claude_md_in(&job.entry.scope, claude, &mut job.reader));
    let Some(winner) = winner.filter(|_| !matches!(choice, Some(("claude-md-and-agents-md", _)))) else {
        let Some((why, place)) = claude.limits.fallback.clone() else { return Ok(()) };
        return Skip::err(SkipKind::TurnedOff, place, why);
    };
    job.unit.file = job.reader.open(&job.entry.path);
    let why = format!("{} exists, and AGENTS.md is only the fallback", job.session.show(&winner));
    let is_lost = !winner.is_users()
        && job.unit.file.clone().is_some_and(|file| !is_bridged(&file, &job.entry.scope, &mut job.reader));
    let place = File::absent(&winner).first_line();
    Skip::err(if is_lost { SkipKind::Superseded(winner) } else { SkipKind::ByDesign }, place, why)
}

/// Whether a file beside it is the same, or imports it.
fn is_bridged(file: &File, scope: &RelPath, reader: &mut Reader<'_>) -> bool {
    let top = reader.files.top();
    NAMES.iter().any(|name| {
        let Some(beside) = reader.open(&scope.join(name)) else { return false };
        let mut imported = beside.doc.outline().imports.iter().filter_map(|it| import_path(&beside, &it.target, top));
        beside.real == file.real || imported.any(|path| path == file.path || path == file.real)
    })
}

/// Where a `CLAUDE.md` turns `AGENTS.md` off, it must import that file.
pub(super) fn route(to: &RelPath, loaded_as: &str, reader: &mut Reader<'_>) -> Route {
    if to.name() != "AGENTS.md" {
        return if to.name().starts_with("CLAUDE") { Route::Direct } else { Route::Closed };
    }
    let (folder, real) = (to.parent(), reader.resolve(to).real());
    let path = folder.join("CLAUDE.md");
    let arrives = match reader.open(&path) {
        None => loaded_as == "AGENTS.md",
        Some(beside) => {
            let imports = &beside.doc.outline().imports;
            Some(&beside.real) == real.as_ref()
                || imports.iter().any(|it| folder.resolve(&it.target).as_ref() == Some(to))
        }
    };
    if arrives { Route::Direct } else { Route::Through(path, "@AGENTS.md") }
}

/// The file of a folder that turns its `AGENTS.md` off.
pub(super) fn claude_md_in(scope: &RelPath, claude: &Claude, reader: &mut Reader<'_>) -> Option<RelPath> {
    NAMES.into_iter().find_map(|name| {
        let file = reader.open(&scope.join(name)).filter(|file| !claude.is_users_own(&file.path))?;
        let counts = file.doc.fault.is_some() || !sent_spans(&file).is_empty();
        (counts && claude.bar_on(&file, reader).is_none()).then_some(file.path)
    })
}

/// Applies a file's `paths`, or notes that broken YAML has cost it its gate.
pub(super) fn apply_gate(artifact: &mut Artifact) {
    let file = artifact.file().clone();
    if let Some(paths) = file.doc.keys(&DIALECT).entry(PATHS) {
        artifact.hold_back(GATES.gate(written_patterns(&paths.node)), file.at(paths.span()));
    } else if artifact.phase() == Phase::Start
        && matches!(artifact.header, Some(Err(_)))
        && let Some(key) = gate_keys(&file, &DIALECT).into_iter().find(|key| key.of(file.text()) != "user-invocable")
    {
        artifact.decide(When::Start, "its frontmatter does not parse, so the gate is lost", Some(file.at(key)));
    }
}

/// The body, trimmed and without its block comments.
pub(super) fn sent_text(file: &File) -> Excerpt {
    Excerpt::pieces(file, &sent_spans(file), "")
}

/// The file that an import names, if it lies in the repository or the user's own file imports it. A linked file's
/// imports start beside its target.
fn import_path(from: &File, written: &str, top: &Path) -> Option<RelPath> {
    if from.path.is_users() {
        from.real.parent().resolve_for_user(top, written)
    } else if written.starts_with("~/") {
        None
    } else if Path::new(written).has_root() {
        RelPath::from_native(top, Path::new(written))
    } else {
        from.real.parent().resolve(written)
    }
}

fn sent_spans(file: &File) -> Vec<Span> {
    let text = file.text();
    let mut removed = file.doc.outline_in(&DIALECT).comments.clone();
    // Removing a comment also turns the file's CRLF into LF.
    if !removed.is_empty() {
        removed.extend(text.match_indices("\r\n").map(|(at, _)| Span::sized(at, 1)));
        removed.sort_unstable();
    }
    let mut kept = Vec::new();
    let mut start = file.doc.body(&DIALECT);
    for gap in removed.into_iter().chain([Span::at(text.len())]) {
        kept.push(Span::new(start, gap.start));
        start = start.max(gap.end);
    }
    let has_text = |span: &Span| !span.trimmed(text).is_empty();
    let Some((first, last)) = kept.iter().position(has_text).zip(kept.iter().rposition(has_text)) else {
        return Vec::new();
    };
    kept[first].start = kept[first].trimmed(text).start;
    kept[last].end = kept[last].trimmed(text).end;
    kept[first..=last].to_vec()
}

/// Gives `owner` the imports that load with it. Below a rule each file is judged by its own `paths`, so the
/// others become artifacts of their own.
fn share_out(owner: &mut Artifact, imports: Vec<Import>, job: &mut Job<'_>) -> Vec<Artifact> {
    let mut apart = Vec::new();
    for import in imports {
        let file = import.excerpt.file.clone();
        let mut alone = job.artifact(Kind::Import, &job.session.show(&file.path), import.excerpt.clone());
        if owner.kind == Kind::Rule {
            apply_gate(&mut alone);
        }
        let is_taken = alone.gate.is_none() && job.claim(Stage::Import, Space::Text, file.real, 0).is_some();
        if is_taken {
            continue;
        }
        if alone.phase() == owner.phase() {
            owner.imports.push(import);
            continue;
        }
        if alone.phase() == Phase::Start {
            let reason = "a gated rule imports it, and the gate does not hold imports back";
            alone.decide(When::Start, reason, import.chain.first().cloned());
        }
        apart.push(alone);
    }
    apart
}

struct Walk<'a> {
    claude: &'a Claude,
    /// By real path.
    seen: FxHashSet<RelPath>,
}

impl Follower for Walk<'_> {
    fn directives(&self, file: &File, _: usize) -> Vec<Reference> {
        file.doc.outline_in(&DIALECT).imports.clone()
    }

    fn open(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<Excerpt>, Loss> {
        let reader = &mut job.reader;
        let Some(path) = import_path(from, written, reader.files.top()) else {
            return match written.as_bytes()[0] {
                // `@/components` is a module alias far more often than a file.
                b'/' if !plain_imports::has_document_extension(written) => Ok(None),
                b'/' | b'~' => Err(Loss::AbsoluteOrHome),
                _ => Err(Loss::Outside),
            };
        };
        match reader.resolve(&path) {
            Target::Folder(_) => return Err(Loss::Folder(path)),
            Target::Outside => return Err(Loss::Outside),
            Target::Missing | Target::Dangling => return Err(Loss::Missing(path)),
            Target::File(real) if self.seen.contains(&real) => return Ok(None),
            _ if !facts::is_imported(&path) => return Err(Loss::Extension(path)),
            _ if hops == facts::MAX_HOPS => return Err(Loss::TooDeep(path, hops)),
            _ => {}
        }
        let Some(file) = reader.open(&path) else { return Err(Loss::Missing(path)) };
        self.seen.insert(file.real.clone());
        if let Some((setting, _)) = self.claude.bar_on(&file, reader) {
            return Err(Loss::Excluded(path, setting));
        }
        match &file.doc.fault {
            Some(ReadError::TooLarge { size, limit }) => Err(Loss::Skipped { path, size: *size, limit: *limit }),
            Some(fault) => Err(Loss::Unreadable(path, fault.clone())),
            None if !self.claude.is_users_own(&job.entry.path) && !file.real.is_within(&job.session.start) => {
                Err(Loss::NeedsApproval { path, tokens: job.tokenizer.count(sent_text(&file).text()) })
            }
            None => Ok(Some(sent_text(&file))),
        }
    }
}
