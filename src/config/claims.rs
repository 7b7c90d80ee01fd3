//! The folders that an area claims.

#[derive(Clone, Debug)]
pub(crate) struct PathClaim {
    pub(crate) written: String,
}

impl PathClaim {
    /// What is wrong with a claim, in the words of AR9W5.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let (pattern, stem) = (self.pattern(), self.stem());
        let named = if stem == pattern { stem } else { stem.strip_suffix('/').unwrap_or(stem) };
        if pattern.trim().is_empty() {
            Some("is empty")
        } else if pattern.starts_with('/') || pattern.ends_with('/') {
            Some("must be a repository-relative prefix without a leading or trailing slash")
        } else if pattern.contains('\\') {
            Some("must use forward slashes")
        } else if stem.contains('*') {
            Some("may have \"*\" only at the end")
        } else if !named.is_empty() && pattern.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
            Some("must not have an empty, \".\" or \"..\" segment")
        } else {
            None
        }
    }

    pub(crate) fn is_exception(&self) -> bool {
        self.written.starts_with('!')
    }

    /// The claim ends in `*`.
    pub(crate) fn is_prefix(&self) -> bool {
        self.written.ends_with('*')
    }

    /// Without `!` and `*`. The longer it is, the stronger the claim.
    pub(crate) fn stem(&self) -> &str {
        let pattern = self.pattern();
        pattern.strip_suffix('*').unwrap_or(pattern)
    }

    pub(crate) fn covers(&self, folder: &str) -> bool {
        if self.stem().is_empty() {
            return false;
        }
        let rest = folder.strip_prefix(self.stem());
        rest.is_some_and(|rest| self.is_prefix() || rest.is_empty() || rest.starts_with('/'))
    }

    fn pattern(&self) -> &str {
        self.written.strip_prefix('!').unwrap_or(&self.written)
    }
}
