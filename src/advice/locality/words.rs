//! What the words of a title say about the text below it.

/// No file is sure to be read before one of these tasks, so no gate would bring the text back in time.
const TASKS: &str = "branch branches changelog changeset changesets commit commits contributing deploy deployment git \
    issue issues jira pr prs publishing pull release releases releasing review reviewers reviews safety secrets \
    security ticket tickets versioning";
/// Maps and house rules are for everyone, even when all their examples come from one folder.
const GENERAL: &str = "agents always apps architecture build ci codebase commands common configuration conventions \
    crates critical dependencies development directories directory docs documentation environment files general \
    global gotchas import important imports layout lint linting locations map monorepo naming never overview packages \
    paths pitfalls prerequisites principles project quality quick reference references repo repository resources run \
    running setup skills stack standards started structure style testing tests formatting troubleshooting workspace";

/// Whether a list that is separated by spaces holds the word.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The runs of Latin letters and digits, as written.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// The same for `RunQueue`, `run-queue` and `run_queue`.
pub(super) fn key(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|char| char.to_ascii_lowercase()).collect()
}

pub(super) fn is_task(title: &str) -> bool {
    words(title).any(|word| lists(TASKS, &key(word)))
}

pub(super) fn is_general(title: &str) -> bool {
    words(title).any(|word| lists(GENERAL, &key(word)))
}

/// Whether two texts have a word in common, whatever its ending.
pub(super) fn share_a_word(one: &str, other: &str) -> bool {
    let theirs: Vec<String> = stems(other).collect();
    stems(one).any(|stem| theirs.contains(&stem))
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    words(text).filter(|word| word.len() > 2).map(key).map(|word| {
        ["ies", "ing", "s", "y"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(&word).to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count() {
        assert!(is_task("Opening a PR") && is_general("Code map"));
        assert!(!is_task("Previews") && !is_general("Mapping prices"));
    }

    #[test]
    fn a_plural_is_the_same_word() {
        assert!(share_a_word("Query rules", "hooks/queries"));
        assert!(!share_a_word("To do", "to/do"));
    }
}
