//! A written path that leads to a file or folder, and how it must read after a move.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::in_real_folder;
use super::texts::{self, Search, Sort, Text, scope_of};
use super::written::{self, Form, Origin, Written, first_name, is_in_name};
use crate::analysis::Analysis;
use crate::clients;
use crate::files::{File, Place};
use crate::fix::Fix;
use crate::load::Role;
use crate::syntax::markdown;
use crate::text::{RelPath, Span, escape, line_around};

pub(crate) struct Pointer {
    /// The part of the path that exists. A wildcard or a file that is yet to come may follow it.
    pub(crate) place: Place,
    pub(crate) target: RelPath,
    /// The folder from which it counts.
    base: RelPath,
    form: Form,
    origin: Origin,
    sort: Sort,
}

pub(super) enum Rewritten {
    Same,
    To(Place, String),
    Stuck,
}

/// The path under a cursor.
pub(crate) fn at(analysis: &Analysis, file: &File, offset: usize) -> Option<Pointer> {
    let line = file.line_at(offset);
    let pointers = all_in(analysis, &Text::of(analysis, file)?, |written| line.text().contains(written.trim_end()));
    let is_on_sign = |it: &Pointer| it.form == Form::Import && it.place.span.start == offset + 1;
    pointers.into_iter().find(|it| it.place.span.touches(offset) || is_on_sign(it))
}

/// Each place that names a file, or a folder or something in it.
pub(crate) fn places_naming(analysis: &Analysis, path: &RelPath) -> Vec<Place> {
    let (real, search) = (in_real_folder(analysis, path), Search::new([path.name()].into_iter()));
    let texts = texts::all(analysis, &search, |_| false);
    let pointers = texts.iter().flat_map(|text| all_in(analysis, text, |written| search.finds(written)));
    let leads_there = |it: &Pointer| it.target.is_within(path) || in_real_folder(analysis, &it.target).is_within(&real);
    pointers.filter(|it| leads_there(it) && search.finds(it.place.text())).map(|it| it.place).collect()
}

/// In order. Only the paths whose text `is_wanted` are looked up.
pub(super) fn all_in(analysis: &Analysis, text: &Text, is_wanted: impl Fn(&str) -> bool) -> Vec<Pointer> {
    let wanted = written::all_in(analysis, text).into_iter().filter(|it| is_wanted(it.span.of(text.file.text())));
    let mut pointers: Vec<Pointer> = wanted.filter_map(|it| resolve(analysis, text, &it)).collect();
    pointers.sort_by_key(|it| (it.place.span.start, Reverse(it.place.span.end)));
    pointers.dedup_by(|later, earlier| later.place.span.start < earlier.place.span.end);
    pointers
}

/// From the folder that takes it furthest; of several, the nearest.
fn resolve(analysis: &Analysis, text: &Text, written: &Written) -> Option<Pointer> {
    let from = |base: RelPath, origin| {
        let (target, length) = reach(analysis, &base, written.span.of(text.file.text()), written.form)?;
        let place = text.file.at(Span::sized(written.span.start, length));
        let pointer = Pointer { place, target, base, form: written.form, origin, sort: text.sort };
        pointer.is_meant(analysis).then_some(pointer)
    };
    let found = bases(analysis, text, written).into_iter().filter_map(|base| from(base, written.origin));
    let best = found.min_by_key(|it| Reverse(it.place.span.end));
    if best.as_ref().is_some_and(Pointer::is_whole) {
        return best;
    }
    only_base(analysis, text, written).and_then(|base| from(base, Origin::Anywhere)).or(best)
}

fn bases(analysis: &Analysis, Text { file, sort }: &Text, written: &Written) -> Vec<RelPath> {
    let root = analysis.layout.root.clone();
    let project = if *sort == Sort::Config { vec![root] } else { vec![scope_of(&file.real), root, RelPath::default()] };
    match written.origin {
        Origin::Anywhere => Vec::new(),
        Origin::Choice(start) => {
            let head = file.text()[start..written.span.start].split('{').next().unwrap_or_default();
            project.iter().filter_map(|base| base.resolve(&decoded(head, written.form))).collect()
        }
        Origin::Project | Origin::Slash => project,
        // The folder in which a script runs is not its own.
        Origin::Near if matches!(sort, Sort::Script | Sort::Config) => project,
        Origin::Near | Origin::Own => file.real.lineage().rev().skip(1).map(RelPath::new).collect(),
    }
}

/// The end of a path will do while only one file or folder ends in it. This is the folder above that.
fn only_base(analysis: &Analysis, text: &Text, written: &Written) -> Option<RelPath> {
    let mut names = Vec::new();
    for segment in written.span.of(text.file.text()).split('/').take_while(|it| !it.starts_with('*')) {
        let name = if written.form == Form::Word { first_name(segment) } else { segment };
        names.extend(Some(name).filter(|name| !name.is_empty()));
        if name != segment {
            break;
        }
    }
    let tail = RelPath::new(&names.join("/"));
    let is_in_prose = (text.sort, written.form, written.origin) == (Sort::Markdown, Form::Word, Origin::Near);
    if written.origin != Origin::Anywhere && !(is_in_prose && tail.extension().is_some()) {
        return None;
    }
    let mut found = analysis.files.walked().ending_with(&tail);
    let only = found.next().filter(|_| found.next().is_none())?;
    only.lineage().rev().nth(names.len()).map(RelPath::new)
}

/// How far a path leads from `base`: what is there, and the length of the text that says so.
fn reach(analysis: &Analysis, base: &RelPath, path: &str, form: Form) -> Option<(RelPath, usize)> {
    let mut reader = analysis.files.reader();
    let (mut found, mut start) = (None, 0);
    for segment in path.split('/') {
        let folder: &RelPath = found.as_ref().map_or(base, |(folder, _)| folder);
        // In prose a name ends anywhere, but `pay*` is not `pay`.
        let word = Some(first_name(segment)).filter(|word| form == Form::Word && !is_pattern(&segment[word.len()..]));
        let mut names = [Some(segment), word].into_iter().flatten().filter(|name| !name.is_empty());
        let mut step = |name: &str| folder.resolve(&decoded(name, form)).filter(|next| reader.exists(next));
        let Some((next, length)) = names.find_map(|name| Some((step(name)?, name.len()))) else { break };
        found = Some((next, start + length));
        if length < segment.len() {
            break;
        }
        start += length + 1;
    }
    found
}

fn is_pattern(rest: &str) -> bool {
    rest.starts_with(['{', '$']) || (rest.starts_with('*') && !rest.starts_with("**"))
}

fn decoded(path: &str, form: Form) -> Cow<'_, str> {
    match form {
        Form::Link => percent_encoding::percent_decode_str(path).decode_utf8_lossy(),
        Form::Import | Form::Word => path.replace("\\ ", " ").into(),
        Form::Gate | Form::Glob => path.replace("[[]", "[").replace("[]]", "]").replace('\\', "").into(),
        Form::Plain => path.into(),
    }
}

impl Pointer {
    /// The path that would be meant if this text stood in its place.
    pub(crate) fn meaning(&self, written: &str) -> Option<RelPath> {
        self.base.resolve(&decoded(written, self.form))
    }

    fn before(&self) -> &str {
        &self.place.file.text()[..self.place.span.start]
    }

    fn rest(&self) -> &str {
        &self.place.file.text()[self.place.span.end..]
    }

    /// Whether no further name follows.
    fn is_whole(&self) -> bool {
        self.rest().strip_prefix('/').is_none_or(|rest| first_name(rest).is_empty())
    }

    /// Whether it is a path, and not a word, a route or a package that is spelled like one.
    fn is_meant(&self, analysis: &Analysis) -> bool {
        let names = self.place.text().split('/').filter(|name| !matches!(*name, "." | "..")).count();
        let is_file = analysis.files.reader().is_file(&self.target);
        match self.form {
            Form::Link => names > 0 || self.is_whole(),
            Form::Import => names > 0 && self.is_whole(),
            Form::Gate | Form::Glob | Form::Plain => names > 0,
            Form::Word if names == 0 => false,
            Form::Word if self.before().ends_with('@') => is_file,
            Form::Word => self.is_meant_by_word(names, is_file),
        }
    }

    fn is_meant_by_word(&self, names: usize, is_file: bool) -> bool {
        let (path, rest) = (self.place.text(), self.rest());
        let has_slash = path.contains('/') || rest.starts_with('/');
        match self.origin {
            Origin::Own | Origin::Project => true,
            // As in `Read(/docs/**)`.
            Origin::Slash if self.before().strip_suffix("(/").is_some_and(|it| it.ends_with(is_in_name)) => has_slash,
            Origin::Slash => is_file && path.contains('.'),
            _ if has_slash => {
                let missing = rest.split(|char| !is_in_name(char) && char != '/').next().unwrap_or_default();
                self.is_whole() || names > 1 || missing.trim_end_matches('.').contains('.')
            }
            _ => {
                let is_marked = path.contains('.') || (self.before().ends_with('`') && rest.starts_with('`'));
                // Elsewhere `README.md` stands for any file of that name.
                let is_one_file = !self.target.has_common_name() || self.base == self.place.file.real.parent();
                is_file && is_marked && is_one_file && self.sort != Sort::Script
            }
        }
    }

    pub(super) fn after(&self, analysis: &Analysis, fix: &Fix) -> Rewritten {
        let target = destination(analysis, fix, &self.target);
        let base = self.base_after(analysis, fix, &target);
        let is_still_right = if self.origin == Origin::Anywhere {
            target.ends_with(self.target.below(&self.base).unwrap_or_default()) && !self.stops_loading(&target)
        } else {
            base.resolve(&decoded(self.place.text(), self.form)).as_ref() == Some(&target)
        };
        // A file may have its own name for a title.
        let is_title = self.target == self.place.file.real && self.place.text() == target.name();
        if is_still_right || is_title {
            return Rewritten::Same;
        }
        if self.form == Form::Gate && target == base && self.rest().starts_with('/') {
            // A bare `*` would be an alias in YAML.
            let is_quoted = self.before().ends_with(['"', '\'', ',']) || self.place.file.real.extension() != Some("md");
            let place = self.place.file.at(Span::new(self.place.span.start, self.place.span.end + 1));
            return if is_quoted { Rewritten::To(place, String::new()) } else { Rewritten::Stuck };
        }
        self.spelled(&target.relative_to(&base))
            .map_or(Rewritten::Stuck, |path| Rewritten::To(self.place.clone(), path))
    }

    /// A rule that becomes a plain document must be found by its path from then on.
    fn stops_loading(&self, target: &RelPath) -> bool {
        let is_rule = |path| clients::role_by_name(path) == Some(Role::Rule);
        self.form == Form::Word && is_rule(&self.target) && !is_rule(target)
    }

    /// The folder from which it must count once its file and its target have moved.
    fn base_after(&self, analysis: &Analysis, fix: &Fix, target: &RelPath) -> RelPath {
        let (old, root) = (&self.place.file.real, &analysis.layout.root);
        let (new, base) = (fix.moved(old), fix.moved(&self.base));
        let climbs = self.place.text().starts_with("..");
        match self.origin {
            Origin::Anywhere if target.is_within(&base) && !self.stops_loading(target) => base,
            Origin::Anywhere => root.clone(),
            Origin::Project if self.form == Form::Gate && self.base == scope_of(old) && !self.is_from_top() => {
                scope_of(&new)
            }
            Origin::Near if self.base == old.parent() && (climbs || matches!(self.form, Form::Link | Form::Import)) => {
                new.parent()
            }
            // A reader finds a path from the root sooner than one that climbs.
            Origin::Near if self.form == Form::Word && self.sort == Sort::Markdown && !climbs => {
                let is_near = new.is_within(&base) && target.is_within(&base);
                if is_near || !target.is_within(root) { base } else { root.clone() }
            }
            _ => base,
        }
    }

    /// Whether its gate counts from the top of the repository, wherever the rule lies.
    fn is_from_top(&self) -> bool {
        self.before().contains("applyTo:")
    }

    /// `None` if this form cannot hold the path.
    fn spelled(&self, path: &str) -> Option<String> {
        let climbs = path.starts_with("..");
        let path = &if self.place.text().starts_with("./") && !climbs { format!("./{path}") } else { path.to_owned() };
        if self.form == Form::Link {
            return Some(escape::link(path));
        }
        if path.contains(['`', '"', '\'', '\\']) || path.contains(char::is_control) {
            return None;
        }
        match self.form {
            Form::Import => markdown::import_of(path.trim_start_matches("./")).map(|written| {
                if path.starts_with("./") && !written.starts_with("./") { format!("./{written}") } else { written }
            }),
            Form::Gate => (!climbs).then(|| self.as_gate(path)),
            Form::Glob => (!climbs).then(|| escape::glob(path)),
            Form::Word if !path.chars().all(|char| is_in_name(char) || "/@".contains(char)) => {
                self.is_enclosed().then(|| path.clone())
            }
            _ => Some(path.clone()),
        }
    }

    /// A `?` stands for what has no escape: a comma or a brace in any client, and YAML's own signs outside quotes.
    fn as_gate(&self, path: &str) -> String {
        let line = &self.before()[line_around(self.before(), self.place.span.start).start..];
        let is_bare =
            self.place.file.real.extension() == Some("md") && line.matches(['"', '\'']).count().is_multiple_of(2);
        let has_no_escape = |char: char| "{},".contains(char) || (is_bare && "[]@&%!|>#:*".contains(char));
        escape::glob(&path.replace(has_no_escape, "\0")).replace('\0', "?")
    }

    /// Whether quotes hold it together, so that a space or a bracket in it does no harm.
    fn is_enclosed(&self) -> bool {
        let is_in_path = |char: char| is_in_name(char) || "/*$@{}".contains(char);
        let (before, after) = (self.before().trim_end_matches(is_in_path), self.rest().trim_start_matches(is_in_path));
        let is_command = before.trim_end_matches(['"', ' ', ':', '=']).ends_with("command");
        before.ends_with(['`', '"', '\'']) && after.starts_with(['`', '"', '\'', '\\']) && !is_command
    }
}

/// Where a path leads after the moves. One that goes through a linked folder keeps to it while it can.
fn destination(analysis: &Analysis, fix: &Fix, path: &RelPath) -> RelPath {
    let (moved, real) = (fix.moved(path), in_real_folder(analysis, path));
    let arrival = fix.moved(&real);
    if moved != *path || arrival == real {
        return moved;
    }
    let by_way_of = |folder: RelPath| {
        let real = analysis.files.reader().resolve(&folder).real()?;
        Some(folder.join(arrival.below(&real)?))
    };
    path.lineage().rev().skip(1).map(RelPath::new).find_map(by_way_of).unwrap_or(arrival)
}
