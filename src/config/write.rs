//! Text edits to a configuration. They touch nothing else, so comments, line ends and undo all survive.

use crate::syntax::{Node, toml};
use crate::text::{Span, edited, escape, line_around, line_ending, next_line};

/// What a new acceptance says until someone gives a reason.
pub(crate) const NO_REASON: &str = "TODO";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NewAccept {
    pub(crate) path: String,
    pub(crate) code: &'static str,
    pub(crate) matches: String,
    pub(crate) count: Option<usize>,
    pub(crate) reason: String,
}

impl NewAccept {
    fn pairs(&self) -> Vec<String> {
        let values = [("rule", self.code), ("path", &self.path), ("match", &self.matches)];
        let mut pairs = values.map(|(key, value)| format!("{key} = {}", escape::toml(value))).to_vec();
        pairs.extend(self.count.map(|count| format!("count = {count}")));
        pairs.push(format!("reason = {}", escape::toml(&self.reason)));
        pairs
    }
}

/// What to replace with what, so that `text` gains these entries. `None` if it is not TOML that can take them.
pub(crate) fn insert_accepts(text: &str, entries: &[NewAccept]) -> Option<(Span, String)> {
    let root = toml::parse(text).ok()?;
    let lint = root.get("lint");
    let rows: Vec<Vec<String>> = entries.iter().map(NewAccept::pairs).collect();
    let inline = inline_tables(&rows);
    // A header cannot extend `accept = [...]` or `lint = {...}`.
    let in_list = lint.and_then(|lint| lint.get("accept")).map(|list| extend_list(text, list, &inline));
    // At its start, since the end of a dotted key's value is not known.
    let in_table = lint.map(|lint| {
        let comma = if lint.entries().is_empty() { "" } else { "," };
        (Span::at(lint.span.start + 1), format!(" accept = [{}]{comma}", inline.join(", ")))
    });

    let wanted = count_accepts(&root) + entries.len();
    let mut ways = [Some(appended(text, "lint.accept", &rows)), in_list, in_table].into_iter().flatten();
    ways.find(|way| parsed_after(text, way).is_some_and(|root| count_accepts(&root) == wanted))
}

/// What to replace with what, so that `text` declines these moves, each an id and a summary.
pub(crate) fn declining(text: &str, moves: &[(&str, String)]) -> (Span, String) {
    let pairs =
        |(id, summary): &(&str, String)| vec![format!("id = \"{id}\""), format!("summary = {}", escape::toml(summary))];
    insert_tables(text, "declined", &moves.iter().map(pairs).collect::<Vec<_>>())
}

/// What to replace with what, so that the list under a top-level key gains a table for each row of pairs.
pub(super) fn insert_tables(text: &str, key: &str, rows: &[Vec<String>]) -> (Span, String) {
    let (root, appended) = (toml::parse(text).unwrap_or_default(), appended(text, key, rows));
    match root.get(key) {
        Some(list) if parsed_after(text, &appended).is_none() => extend_list(text, list, &inline_tables(rows)),
        _ => appended,
    }
}

fn parsed_after(text: &str, (span, addition): &(Span, String)) -> Option<Node> {
    toml::parse(&edited(text, [(*span, addition)])).ok()
}

fn appended(text: &str, key: &str, rows: &[Vec<String>]) -> (Span, String) {
    let gap = match text {
        "" => "",
        _ if text.ends_with("\n\n") || text.ends_with("\n\r\n") => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let tables: Vec<String> = rows.iter().map(|pairs| format!("[[{key}]]\n{}\n", pairs.join("\n"))).collect();
    (Span::at(text.len()), format!("{gap}{}", tables.join("\n")).replace('\n', line_ending(text)))
}

fn inline_tables(rows: &[Vec<String>]) -> Vec<String> {
    rows.iter().map(|pairs| format!("{{ {} }}", pairs.join(", "))).collect()
}

/// Where the closing bracket starts a line, each new entry gets a line above it, so a comment stays with its entry.
fn extend_list(text: &str, list: &Node, entries: &[String]) -> (Span, String) {
    let Some(last) = list.items().last() else { return (Span::at(list.span.start + 1), entries.join(", ")) };
    let closing = line_around(text, list.span.end.saturating_sub(1));
    if closing.start <= last.span.end {
        return (Span::at(last.span.end), format!(", {}", entries.join(", ")));
    }
    let between = Span::new(last.span.end, closing.start);
    let has_comma = between.of(text).lines().any(|line| line.trim_start().starts_with(','));
    let line = line_around(text, last.span.start).of(text);
    let indent = &line[..line.len() - line.trim_start().len()];
    let lines: Vec<String> = entries.iter().map(|entry| format!("{indent}{entry},{}", line_ending(text))).collect();
    (between, format!("{}{}{}", if has_comma { "" } else { "," }, between.of(text), lines.concat()))
}

/// What to delete to remove the acceptance that starts at `header`, from either kind of file.
pub(crate) fn remove_accept(text: &str, header: Span) -> Option<Span> {
    let root = toml::parse(text).ok()?;
    let lists = [root.get("lint").map_or(&[][..], |lint| lint.items_of("accept")), root.items_of("accept")];
    let (list, index) =
        lists.into_iter().find_map(|list| Some((list, list.iter().position(|it| it.span == header)?)))?;
    if header.of(text).starts_with('{') {
        let after = Span::new(header.end, text.len()).trimmed(text);
        return Some(match (after.of(text).starts_with(','), index.checked_sub(1)) {
            (true, _) => Span::new(header.start, after.start + 1),
            (false, Some(before)) if !text[list[before].span.end..header.start].contains('#') => {
                Span::new(list[before].span.end, header.end)
            }
            (false, _) => header,
        });
    }
    let last = list[index].entries().iter().map(|entry| entry.node.span.end).max().unwrap_or(header.end);
    let end = next_line(text, last);
    let start = line_around(text, header.start).start;
    // The blank line that set the entry apart goes with it.
    let blank = ["\n\r\n", "\n\n"].into_iter().find(|blank| text[..start].ends_with(blank));
    Some(Span::new(start - blank.map_or(0, |blank| blank.len() - 1), end))
}

fn count_accepts(root: &Node) -> usize {
    root.get("lint").map_or(0, |lint| lint.items_of("accept").len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(text: &str) -> String {
        let entry = NewAccept {
            path: "a.md".into(),
            code: "AR9W0",
            matches: "term \"x\"".into(),
            count: None,
            reason: "why".into(),
        };
        let (span, addition) = insert_accepts(text, &[entry]).unwrap();
        [&text[..span.start], &addition, &text[span.end..]].concat()
    }

    #[test]
    fn a_list_that_is_written_inline_stays_so() {
        let declined = |text| edited(text, [declining(text, &[("b", "B".into())])]);
        assert_eq!(declined("declined = []\n"), "declined = [{ id = \"b\", summary = \"B\" }]\n");
        assert_eq!(declined("[[declined]]\n"), "[[declined]]\n\n[[declined]]\nid = \"b\"\nsummary = \"B\"\n");
    }

    #[test]
    fn an_entry_keeps_the_line_ends() {
        let expected = "# é\r\n\r\n[[lint.accept]]\r\nrule = \"AR9W0\"\r\npath = \"a.md\"\r\nmatch = 'term \"x\"'\r\nreason = \"why\"\r\n";
        assert_eq!(add("# é\r\n"), expected);
    }

    #[test]
    fn a_comment_stays_with_its_entry() {
        let expected = "lint.accept = [\n  { a = 1 }, # c\n  { rule = \"AR9W0\", path = \"a.md\", match = 'term \"x\"', reason = \"why\" },\n]\n";
        for comma in ["", ","] {
            assert_eq!(add(&format!("lint.accept = [\n  {{ a = 1 }}{comma} # c\n]\n")), expected);
        }
    }

    #[test]
    fn adding_then_removing_leaves_the_other_entries() {
        let texts = [
            "",
            "a = 1",
            "[lint]\naccept = []\n",
            "[lint]\naccept = [\n{ rule = \"x\" }, # c\n]\n",
            "lint = {}",
            "lint = { severity.EX303 = \"off\" }",
            "lint = { ignore = [] }",
            "lint.fail_on = \"none\"\n",
        ];
        for text in texts {
            let added = add(text);
            let root = toml::parse(&added).unwrap();
            let cut = remove_accept(&added, root.get("lint").unwrap().items_of("accept").last().unwrap().span).unwrap();
            let left = toml::parse(&[&added[..cut.start], &added[cut.end..]].concat()).unwrap();
            assert_eq!(count_accepts(&left), count_accepts(&toml::parse(text).unwrap()), "{text}");
        }
    }
}
