//! Tells a slip of the hand from another word.

/// Whether `written` is not `right`, and was surely meant to be: it differs in letter case, in separators or by a typo.
pub(crate) fn is_slip(written: &str, right: &str) -> bool {
    let first = |text: &str| text.bytes().next().map(|byte| byte.to_ascii_lowercase());
    if written == right || written.len().abs_diff(right.len()) > 4 || first(written) != first(right) {
        return false;
    }
    let (written, right) = (plain(written), plain(right));
    // A number or a sign sets a name apart on purpose.
    let marks = |text: &str| text.chars().filter(|char| !char.is_alphabetic()).collect::<String>();
    if marks(&written) != marks(&right) {
        return false;
    }
    // In a short word, another letter makes another word: roles, rules.
    let is_other_letter = strsim::hamming(&written, &right) == Ok(1);
    match strsim::damerau_levenshtein(&written, &right) {
        0 => true,
        1 => right.len() >= if is_other_letter { 10 } else { 5 },
        2 => right.len() >= 13,
        _ => false,
    }
}

/// In lower case, without the separators between words.
pub(crate) fn plain(name: &str) -> String {
    let end = name.trim_end_matches(SEPARATORS).len();
    name[..end].replace(SEPARATORS, "").to_lowercase() + &name[end..]
}

const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn a_slip_is_no_other_word() {
        let slips =
            [("rule", "rules"), ("whenToUse", "when_to_use"), ("descripton", "description"), ("Tools", "tools")];
        let others =
            [("rules", "rules"), ("roles", "rules"), ("_rules", "rules"), ("rules_", "rules"), ("rules2", "rules")];
        assert!(slips.iter().all(|(written, right)| is_slip(written, right)));
        assert!(!others.iter().any(|(written, right)| is_slip(written, right)));
    }
}
