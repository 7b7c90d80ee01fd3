use super::shared::ungated_cost;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::codex::skill::POLICY_FILE;
use crate::clients::shared::gates::{IN_MENU, MANUAL, PATHS};
use crate::edit::yaml::set_paths;
use crate::edit::{Edit, Fix};
use crate::load::{Artifact, Harness, Phase, Role, Severity};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::{Field, Node, gate, yaml};
use crate::text::escape::quoted;
use crate::text::{Span, about, line_ending};

pub(super) static RULE: Rule = Rule {
    code: "EX201",
    name: "gate-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A key that looks like a gate and gates nothing.",
    why: "Claude Code gates rules and skills by `paths` alone, and never commands or agents. Codex hides a \
        skill only for a policy file. Whatever else is written, the text loads.",
    example: r#"# .claude/rules/styles.md
---
globs: "web/**/*.css"
---"#,
    remedy: "Add the key or file that works. Keep `globs` if another tool reads it; `alwaysApply: true` says \
        that no gate was meant.",
    checks: &[
        Check::Unit(Over::Client(Harness::Claude), check_claude),
        Check::Unit(Over::Client(Harness::Codex), check_codex),
    ],
};

const POLICY: &str = "policy:\n  allow_implicit_invocation: false\n";

fn check_claude(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let role = slot.entry.role;
    let Some(artifact) = slot
        .unit
        .artifacts()
        .first()
        .filter(|_| matches!(role, Role::Rule | Role::Skill | Role::Command | Role::Agent))
    else {
        return;
    };
    let file = artifact.file();
    let keys = file.doc.keys(Dialect::Claude);
    let can_be_gated = matches!(role, Role::Rule | Role::Skill) && slot.entry.plugin.is_none();
    let loads_anyway = artifact.gate.is_empty() && artifact.phase != Phase::Manual;
    let wants_gate = loads_anyway && keys.get("alwaysApply").and_then(Node::as_loose_bool) != Some(true);
    let mut has_reported_scope = false;
    for entry in keys.entries() {
        let meant = misspelling(&entry.key).filter(|meant| keys.get(meant).is_none());
        let is_scope = meant == Some(PATHS) || matches!(&*entry.key, PATHS | "globs" | "applyTo");
        let (rest, fix) = if is_scope && wants_gate && !has_reported_scope {
            let patterns = gate::written_patterns(&entry.node);
            if patterns.iter().all(|pattern| pattern == "**/*")
                || (can_be_gated && keys.get(PATHS).is_some_and(|it| it.is_string() || !it.items().is_empty()))
            {
                continue;
            }
            has_reported_scope = true;
            let here = if can_be_gated { "" } else { " here" };
            let fix = if meant.is_some() {
                Some(rename(artifact, entry, PATHS))
            } else {
                set_paths(file, &patterns, "Add `paths` with the same patterns")
            };
            // A gate that no file opens would turn the text off unseen.
            let fix = fix.filter(|_| can_be_gated).or_else(|| as_skill(slot, entry));
            let fix = fix.filter(|_| cx.reader.opens(&patterns, &artifact.scope));
            (format!("{here}, so this {} {}", noun(slot), ungated_cost(artifact)), fix)
        } else if !matches!(role, Role::Skill | Role::Command) {
            continue;
        } else if meant == Some(MANUAL) && artifact.phase != Phase::Manual && entry.node.as_loose_bool() == Some(true) {
            (
                format!(" (it reads {MANUAL}), so the model can still run this {}", noun(slot)),
                Some(rename(artifact, entry, MANUAL)),
            )
        } else if meant == Some(IN_MENU) && entry.node.as_loose_bool() == Some(false) {
            (
                format!(" (it reads {IN_MENU}), so this {} stays in the / menu", noun(slot)),
                Some(rename(artifact, entry, IN_MENU)),
            )
        } else {
            continue;
        };
        cx.report(file.at(entry.key_span), format!("Claude Code ignores {}", quoted(&entry.key)), rest).offer(fix);
    }
}

fn check_codex(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let Some(artifact) =
        slot.unit.artifacts().first().filter(|it| slot.entry.role == Role::Skill && it.phase != Phase::Manual)
    else {
        return;
    };
    let file = artifact.file();
    let Some(key) = file.doc.keys(Dialect::Codex).entry(MANUAL).filter(|key| key.node.as_loose_bool() == Some(true))
    else {
        return;
    };
    let path = file.real.parent().join(POLICY_FILE);
    let edit = match cx.reader.open(&path) {
        None => Some(Edit::Create(path, POLICY.replace('\n', line_ending(file.text())))),
        Some(policy) => match yaml::parse(policy.text()).map(|parsed| parsed.root) {
            // Its author has chosen otherwise for Codex.
            Ok(root)
                if root.get("policy").and_then(|it| it.get("allow_implicit_invocation")?.as_bool()) == Some(true) =>
            {
                return;
            }
            Ok(root) if root.get("policy").is_none() => {
                let gap = if policy.text().is_empty() || policy.text().ends_with('\n') { "" } else { "\n" };
                let text = format!("{gap}{POLICY}").replace('\n', line_ending(policy.text()));
                let parses =
                    yaml::parse(&format!("{}{text}", policy.text())).is_ok_and(|it| it.root.get("policy").is_some());
                parses.then(|| Edit::Replace(policy.at(Span::at(policy.text().len())), text))
            }
            _ => None,
        },
    };
    let rest = format!(
        ", so it lists this skill ({}) and the model can run it; only {POLICY_FILE} hides it",
        about(artifact.tokens())
    );
    let fix = edit.map(|edit| Fix { title: format!("Hide it from Codex in {POLICY_FILE}"), edits: vec![edit] });
    cx.report(file.at(key.key_span), format!("Codex ignores {}", quoted(MANUAL)), rest).offer(fix);
}

/// The gate key that `key` is a slip for.
fn misspelling(key: &str) -> Option<&'static str> {
    let plain = |key: &str| key.to_lowercase().replace(['-', '_'], "");
    if !key.starts_with(['p', 'P', 'd', 'D', 'u', 'U']) || key == "description" {
        return None;
    }
    let slips = [(PATHS, 1), (MANUAL, 2), (IN_MENU, 2)].into_iter();
    slips
        .filter(|(gate, _)| *gate != key)
        .find(|(gate, most)| strsim::damerau_levenshtein(&plain(key), &plain(gate)) <= *most)
        .map(|it| it.0)
}

fn rename(artifact: &Artifact, entry: &Field, key: &str) -> Fix {
    Fix::replace(format!("Rename the key to `{key}`"), artifact.file().at(entry.key_span), key)
}

/// A command becomes a skill of the same name, and a skill can be gated.
fn as_skill(slot: &Slot, key: &Field) -> Option<Fix> {
    let entry = &slot.entry;
    let to = entry.scope.join(&format!(".claude/skills/{}/SKILL.md", entry.name));
    (entry.role == Role::Command && entry.plugin.is_none() && &*key.key == PATHS && *entry.name == *entry.path.stem())
        .then(|| Fix {
            title: "Make it a skill, which `paths` does gate".into(),
            edits: vec![Edit::Move { from: entry.path.clone(), to }],
        })
}

fn noun(slot: &Slot) -> &'static str {
    match slot.entry.role {
        Role::Rule => "rule",
        Role::Agent => "agent",
        Role::Command => "command",
        _ => "skill",
    }
}
