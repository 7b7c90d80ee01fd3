//! The hooks whose output is start text.

use crate::files::File;
use crate::load::Hook;
use crate::syntax::Node;
use crate::text::RelPath;

/// Of a hook's longer output, Claude Code sends 2 KB and the path of a file with the rest.
const CAP: usize = 10_000;

/// `holder` has the events under `hooks`. `plugin` is the folder of the plugin that it belongs to.
pub(crate) fn at_start(file: &File, holder: &Node, start: &RelPath, plugin: Option<&RelPath>) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for event in ["SessionStart", "UserPromptSubmit"] {
        let groups = holder.get("hooks").map_or(&[][..], |hooks| hooks.items_of(event));
        let is_due = |group: &&Node| {
            let matcher = group.get_str("matcher").filter(|_| event == "SessionStart").unwrap_or_default();
            matches!(matcher, "" | "*" | ".*") || matcher.contains("startup")
        };
        for node in groups.iter().filter(is_due).flat_map(|it| it.items_of("hooks")).filter_map(|it| it.get("command"))
        {
            hooks.push(read(event, file, node, start, plugin));
        }
    }
    hooks
}

/// The same hook, for a client that takes only a field of the JSON that it prints.
pub(crate) fn answering_in_json(hook: Hook) -> Hook {
    Hook { printed: Vec::new(), ..hook }
}

/// `node` holds the command.
pub(crate) fn read(event: &'static str, file: &File, node: &Node, start: &RelPath, plugin: Option<&RelPath>) -> Hook {
    let command = node.as_str().unwrap_or_default().replace(['"', '\'', '{', '}'], "");
    let path = |word: &str| match word.split_once('/') {
        Some((variable, rest)) if variable.ends_with("_PROJECT_DIR") => start.resolve(rest),
        Some((variable, rest)) if variable.ends_with("PLUGIN_ROOT") => plugin?.resolve(rest),
        _ if word.starts_with(['/', '$', '~', '-']) => None,
        _ => start.resolve(word),
    };
    let named = command.split(|char: char| char.is_whitespace() || ";|&<>()`=".contains(char));
    // What goes through a pipe or into a file may arrive in any form.
    let steps = command.split(['\n', ';']).flat_map(|it| it.split("&&")).filter_map(|it| it.split("||").next());
    let cats = steps.filter_map(|step| Some(step.trim().strip_prefix("cat ")?.replace("2>/dev/null", "")));
    let cats: Vec<String> = cats.filter(|words| !words.contains(['|', '>', '<'])).collect();
    Hook {
        event,
        command: file.at(node.span),
        plugin: plugin.cloned(),
        named: named.filter(|word| word.contains(['.', '/'])).filter_map(path).collect(),
        printed: cats.iter().flat_map(|words| words.split_whitespace()).filter_map(path).collect(),
        cap: CAP,
    }
}
