use super::shared::named;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::files::Place;
use crate::load::{Artifact, Cut, Repair};
use crate::syntax::Node;
use crate::text::escape::{double_quoted, quoted};
use crate::text::{Span, grouped, line_around, squash};

pub(super) static RULE: Rule = Rule {
    code: "EX401",
    name: "description-cut",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A description of which the model sees only the start.",
    why: "In YAML, a space and a `#` open a comment. Claude Code also cuts a description and its \
        `when_to_use` at 1,536 characters.",
    example: "description: Posts to the #outages room.",
    remedy: "Quote the value, or shorten it.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.checked().iter().find(|artifact| artifact.is_listed()) else { return };
    let (file, client) = (artifact.file(), inventory.session.client.title);
    let keys = file.doc.keys(inventory.session.dialect(file));
    // By default Codex lists no description, and then loses none.
    if inventory.overview().omits_descriptions {
        return;
    }
    for key in ["description", "when_to_use"] {
        let Some(entry) = keys.entry(key) else { continue };
        let value = if entry.node.is_null() { Span::at(entry.after_colon(file.text())) } else { entry.node.span };
        let Some(comment) = comment_after(file.text(), entry.after_colon(file.text()), value) else { continue };
        let kept = squash(value.of(file.text()));
        let tail = &kept[kept.floor_char_boundary(kept.len().saturating_sub(40))..];
        let rest =
            format!(" is cut here: \" #\" opens a YAML comment, so {client} sees nothing after {}", quoted(tail));
        let whole = Span::new(value.start, comment.end).trimmed(file.text());
        let fix =
            Repair::replace(format!("Quote the {key}"), file.at(whole), double_quoted(&squash(whole.of(file.text()))));
        cx.report(file.at(comment), format!("the {key} of {}", named(artifact)), rest).offer(Some(fix));
    }
    if let Some(Cut::Cap(cap)) = artifact.cut {
        let rest = format!(" is cut here: {client} lists at most {} characters", grouped(cap));
        cx.report(past_cap(artifact, keys, cap), format!("the description of {}", named(artifact)), rest);
    }
}

/// The comment that ends an unquoted value, unless it is meant for a tool.
fn comment_after(text: &str, after_colon: usize, value: Span) -> Option<Span> {
    let is_plain =
        !Span::new(after_colon, text.len()).of(text).trim_start().starts_with(['"', '\'', '|', '>', '[', '{']);
    let comment = Span::new(value.end, line_around(text, value.end).end).trimmed(text);
    let said = comment.of(text).strip_prefix('#')?;
    (is_plain
        && !said.is_empty()
        && !["lint", "noqa", "spell", "prettier"].iter().any(|tool| said.starts_with(' ') && said.contains(tool)))
    .then_some(comment)
}

/// The source from the cut on. White space is folded on the way, so the other characters are what is counted.
fn past_cap(artifact: &Artifact, keys: &Node, cap: usize) -> Place {
    let file = artifact.file();
    let mut left = cap;
    for node in ["description", "when_to_use"].into_iter().filter_map(|key| keys.get(key)) {
        let mut sent = 0;
        for char in node.as_str().unwrap_or_default().trim().chars() {
            left = left.saturating_sub(if matches!(char, '<' | '>') { "&lt;".len() } else { char.len_utf16() });
            if left == 0 {
                let mut written = node.span.of(file.text()).char_indices().filter(|(_, char)| !char.is_whitespace());
                let cut = written.nth(sent).map_or(0, |(at, _)| at);
                return file.at(Span::new(node.span.start + cut, node.span.end));
            }
            sent += usize::from(!char.is_whitespace());
        }
        left = left.saturating_sub(" - ".len());
    }
    artifact.place()
}
