//! Takes secrets out of a command or an address: the values of its variables and headers, and what looks like one.

const MASK: &str = "***";
/// A shorter value, such as `1` or `true`, is part of too many words to be sought inside them.
const SHORTEST_INSIDE: usize = 6;
const SECRET_WORDS: [&str; 6] = ["auth", "bearer", "key", "password", "secret", "token"];

pub(super) fn command(words: &[String], env: &[(String, String)]) -> Vec<String> {
    let mut before = "";
    let mut shown = Vec::new();
    for word in words {
        // Whoever is to run a program must be able to read its name.
        let is_program = shown.is_empty() && !word.contains(' ');
        shown.push(without_values(argument(before, word), if is_program { &[] } else { env }));
        before = word;
    }
    shown
}

pub(super) fn address(url: &str, headers: &[(String, String)]) -> String {
    without_values(without_credentials(url), headers)
}

fn without_values(mut text: String, pairs: &[(String, String)]) -> String {
    // Of `Bearer abc`, the last word is the secret.
    let values = pairs.iter().flat_map(|(_, value)| [value.as_str(), value.rsplit(' ').next().unwrap_or_default()]);
    let mut values: Vec<&str> = values.filter(|value| !value.is_empty()).collect();
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for value in values {
        if value.len() >= SHORTEST_INSIDE || text == value {
            text = text.replace(value, MASK);
        } else if let Some(flag) = text.strip_suffix(value).filter(|flag| flag.ends_with('=')) {
            text = format!("{flag}{MASK}");
        }
    }
    text
}

fn argument(before: &str, word: &str) -> String {
    if is_header_flag(before) {
        return word.split_once(':').map_or(MASK.into(), |(name, _)| format!("{name}: {MASK}"));
    }
    if before.starts_with("--") && is_secret_name(before) && !before.contains('=') && !word.starts_with('-') {
        return MASK.into();
    }
    if let Some((name, _)) = word.split_once('=').filter(|(name, _)| is_header_flag(name)) {
        return format!("{name}={MASK}");
    }
    let is_secret_flag = |(name, _): (&str, &str)| name.starts_with('-') && !name.contains(' ') && is_secret_name(name);
    if word.contains(' ') && !matches!(before, "-e" | "--env") && !word.split_once('=').is_some_and(is_secret_flag) {
        return script(word);
    }
    match word.split_once('=') {
        Some((name, _)) if is_variable(name) || name == "--env" || is_secret_name(name) => format!("{name}={MASK}"),
        _ => without_credentials(word),
    }
}

/// A line for a shell. Quotes hold a word together.
fn script(line: &str) -> String {
    let mut quote = None;
    let ends_word = |char: char| {
        match quote {
            None if matches!(char, '"' | '\'') => quote = Some(char),
            Some(open) if open == char => quote = None,
            _ => {}
        }
        char == ' ' && quote.is_none()
    };
    let words: Vec<String> = line.split(ends_word).map(|word| word.replace(' ', "\0")).collect();
    command(&words, &[]).join(" ").replace('\0', " ")
}

fn is_header_flag(word: &str) -> bool {
    matches!(word, "-H" | "--header" | "--headers")
}

fn is_variable(name: &str) -> bool {
    let name = name.trim_start_matches(['"', '\'']);
    !name.is_empty() && name.chars().all(|char| char.is_ascii_uppercase() || char.is_ascii_digit() || char == '_')
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    !name.contains('/') && SECRET_WORDS.iter().any(|word| name.ends_with(word))
}

/// An address without its user, password, query and fragment. Any other word stays as it is.
fn without_credentials(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else { return word.to_owned() };
    let (user, place) = user_end(rest).map_or(("", rest), |at| (MASK, &rest[at..]));
    match place.find(['?', '#']) {
        Some(at) => format!("{scheme}://{user}{}{MASK}", &place[..=at]),
        None => format!("{scheme}://{user}{place}"),
    }
}

/// People write `/`, `?` and `#` into a password unescaped. What follows its colon is then no port.
fn user_end(address: &str) -> Option<usize> {
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    let is_cut_short =
        authority.rsplit_once(':').is_some_and(|(_, rest)| !rest.contains('@') && rest.parse::<u16>().is_err());
    if is_cut_short { address.rfind('@') } else { authority.rfind('@') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_keeps_all_but_its_secrets() {
        let env = [("KEY", "hunter2"), ("DEBUG", "1")].map(|(name, value)| (name.to_owned(), value.to_owned()));
        let rows = [
            ("npx|-y|@acme/server@1.2|--port=81|.", "npx|-y|@acme/server@1.2|--port=81|."),
            ("run|--as=hunter2|1|--level=1", "run|--as=***|***|--level=***"),
            ("docker|-e|TOKEN=a b|-e|HOME|--env=A=b", "docker|-e|TOKEN=***|-e|HOME|--env=***"),
            ("relay|--header|X-Id: a b|--header=X: a b", "relay|--header|X-Id: ***|--header=***"),
            ("run|--api-key|abc|--token=abc|--no-auth|--quiet", "run|--api-key|***|--token=***|--no-auth|--quiet"),
            ("pg|postgres://me:abc@db/x|https://a.b/c?key=abc", "pg|postgres://***@db/x|https://a.b/c?***"),
            ("pg|pg://me:a/b@db/x|pg://me:a?b@db?c|http://a:81/@b", "pg|pg://***@db/x|pg://***@db?***|http://a:81/@b"),
            ("run|--password=two words|https://a.b/c#token=abc", "run|--password=***|https://a.b/c#***"),
            ("sh|-c|A='b c' relay -H 'X: a b' --quiet", "sh|-c|A=*** relay -H 'X: *** --quiet"),
        ];
        for (written, expected) in rows {
            let words: Vec<String> = written.split('|').map(str::to_owned).collect();
            assert_eq!(command(&words, &env).join("|"), expected);
        }
    }

    #[test]
    fn an_address_loses_the_value_of_a_header() {
        let headers = [("Authorization".to_owned(), "Bearer hunter2".to_owned())];
        assert_eq!(address("https://a.b/hunter2/mcp", &headers), "https://a.b/***/mcp");
    }
}
