//! Runs `tests/cases`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Client, Repo, items, slashed, text};

#[derive(Deserialize)]
pub(crate) struct Case {
    model: Option<String>,
    harness: Option<String>,
    tokenizer: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    reads: Vec<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    home: BTreeMap<String, String>,
    #[serde(default)]
    symlinks: BTreeMap<String, String>,
    #[serde(default)]
    repeat: BTreeMap<String, Filler>,
    expect: Expect,
}

#[derive(Deserialize)]
struct Filler {
    text: String,
    times: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expect {
    findings: Option<Vec<String>>,
    checks: Option<Vec<String>>,
    messages: Vec<String>,
    absent: Vec<String>,
    not_at_start: Vec<String>,
    in_start_text: Vec<String>,
    not_in_start_text: Vec<String>,
    times_in_start_text: BTreeMap<String, usize>,
    after_reading: Vec<String>,
    not_after_reading: Vec<String>,
    reported: Vec<String>,
    noted: Vec<String>,
    quiet: bool,
    why: Vec<Why>,
    artifacts: Vec<Value>,
    report: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Why {
    path: String,
    has: Vec<String>,
    lacks: Vec<String>,
}

#[test]
fn the_command_line_gives_what_each_case_expects() {
    run_all(check_command_line);
}

#[test]
fn the_server_agrees_with_the_command_line_on_each_case() {
    run_all(check_server);
}

fn run_all(check: fn(&Case)) {
    let names = Case::names();
    let fails = |name: &&String| std::panic::catch_unwind(|| check(&Case::named(name))).is_err();
    let failed: Vec<&String> = names.par_iter().filter(fails).collect();
    assert!(!names.is_empty() && failed.is_empty(), "of {} cases, these fail: {failed:#?}", names.len());
}

impl Case {
    /// Each that this system can hold, as `folder/name`.
    pub(crate) fn names() -> Vec<String> {
        let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
        let files = list(&root).flat_map(|folder| list(&folder));
        files
            .filter_map(|file| Some(slashed(file.strip_prefix(&root).ok()?).strip_suffix(".toml")?.to_owned()))
            .filter(|name| Case::fits_this_system(name))
            .collect()
    }

    /// On Windows a test makes no symlink, and two names cannot differ in letter case alone.
    pub(crate) fn fits_this_system(name: &str) -> bool {
        let is_plain = |case: Case| {
            let names: BTreeSet<String> = case.files.keys().map(|path| path.to_lowercase()).collect();
            case.symlinks.is_empty() && names.len() == case.files.len()
        };
        cfg!(unix) || is_plain(Case::named(name))
    }

    pub(crate) fn named(name: &str) -> Case {
        let path = format!("{}/tests/cases/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
    }

    pub(crate) fn repo(&self) -> Repo {
        let repo = Repo::new(&[]);
        self.write(&repo);
        repo
    }

    pub(crate) fn flags(&self) -> String {
        let flags = [("model", &self.model), ("harness", &self.harness), ("tokenizer", &self.tokenizer)];
        flags.map(|(flag, value)| value.as_ref().map(|it| format!(" --{flag}={it}")).unwrap_or_default()).concat()
    }

    /// Those under which the command line sees what [`Case::client`] does.
    pub(crate) fn flags_as_client(&self) -> String {
        self.flags() + if self.home.is_empty() { "" } else { " --user" }
    }

    pub(crate) fn client(&self, repo: &Repo) -> Client {
        let user = !self.home.is_empty();
        let options =
            json!({ "model": self.model, "harness": self.harness, "tokenizer": self.tokenizer, "user": user });
        Client::with(repo, &json!({ "initializationOptions": options }))
    }

    fn write(&self, repo: &Repo) {
        self.files.iter().for_each(|(path, content)| repo.write(path, content));
        self.home.iter().for_each(|(path, content)| repo.write_home(path, content));
        self.repeat.iter().for_each(|(path, filler)| repo.append(path, &filler.text.repeat(filler.times)));
        self.symlinks.iter().for_each(|(path, target)| repo.link(path, target));
    }
}

fn check_command_line(case: &Case) {
    let (repo, flags, expect) = (case.repo(), case.flags(), &case.expect);
    if expect.findings.is_some() || expect.checks.is_some() || !expect.messages.is_empty() {
        let findings = repo.findings(&flags);
        check_findings(expect.findings.as_deref(), &findings, "AR");
        check_findings(expect.checks.as_deref(), &findings, "EX");
        for part in &expect.messages {
            assert!(findings.iter().any(|it| text(&it["message"]).contains(part)), "no {part:?} in {findings:#?}");
        }
    }
    if expect.quiet || !expect.reported.is_empty() || !expect.noted.is_empty() {
        let findings = repo.findings(&flags);
        let serious = || findings.iter().filter(|it| it["severity"] != "info");
        assert!(expect.reported.iter().all(|path| serious().any(|it| it["path"] == *path)), "{findings:#?}");
        assert!(expect.noted.iter().all(|path| findings.iter().any(|it| it["path"] == *path)), "{findings:#?}");
        assert!(!expect.quiet || serious().count() == 0, "{findings:#?}");
    }
    let flags = case.cwd.as_ref().map_or(flags.clone(), |cwd| format!("{flags} --root={cwd}"));
    let flags = if case.home.is_empty() { flags } else { format!("{flags} --user") };
    if !(expect.absent.is_empty() && expect.not_at_start.is_empty() && expect.artifacts.is_empty()) {
        let inventory = repo.json(&format!("inventory --with-text {flags}"));
        let at = |path: &str| items(&inventory["artifacts"]).iter().filter(|it| it["path"] == path).collect::<Vec<_>>();
        for path in &expect.absent {
            assert!(at(path).is_empty(), "{path} is an artifact");
        }
        for path in &expect.not_at_start {
            assert!(at(path).iter().all(|it| it["phase"] != "start" && it["phase"] != "unknown"), "{path} is at start");
        }
        for wanted in &expect.artifacts {
            assert!(items(&inventory["artifacts"]).iter().any(|it| is_subset(wanted, it)), "no artifact like {wanted}");
        }
    }
    if !(expect.in_start_text.is_empty()
        && expect.not_in_start_text.is_empty()
        && expect.times_in_start_text.is_empty())
    {
        let start = repo.text(&format!("show {flags}"));
        expect.in_start_text.iter().for_each(|part| assert!(start.contains(part), "the start lacks {part:?}"));
        expect.not_in_start_text.iter().for_each(|part| assert!(!start.contains(part), "the start holds {part:?}"));
        expect
            .times_in_start_text
            .iter()
            .for_each(|(part, times)| assert_eq!(start.matches(part).count(), *times, "{part}"));
    }
    if !case.reads.is_empty() {
        let added = repo.text(&format!("show {flags} --read={}", case.reads.join(" --read=")));
        expect.after_reading.iter().for_each(|part| assert!(added.contains(part), "reading lacks {part:?}"));
        expect.not_after_reading.iter().for_each(|part| assert!(!added.contains(part), "reading brings {part:?}"));
    }
    for Why { path, has, lacks } in &expect.why {
        let answer = repo.text(&format!("why {path} {flags}")).to_lowercase();
        let holds = |part: &String| answer.contains(&part.to_lowercase());
        assert!(has.iter().all(holds) && !lacks.iter().any(holds), "{answer}");
    }
    if let Some(wanted) = &expect.report {
        let report = repo.json(&flags);
        assert!(is_subset(wanted, &report), "{wanted} is not in {report}");
    }
}

fn check_findings(wanted: Option<&[String]>, findings: &[Value], family: &str) {
    let Some(wanted) = wanted else { return };
    let line = |it: &Value, line: &str| {
        format!("{}:{line} {} {}", text(&it["path"]), text(&it["severity"]), text(&it["code"]))
    };
    let found = findings.iter().filter(|it| text(&it["code"]).starts_with(family)).map(|it| {
        let exact = line(it, &it["line"].to_string());
        if wanted.contains(&exact) || !wanted.contains(&line(it, "*")) { exact } else { line(it, "*") }
    });
    let (mut found, mut wanted) = (found.collect::<Vec<_>>(), wanted.to_vec());
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted);
}

fn is_subset(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Object(wanted), _) => {
            wanted.iter().all(|(key, it)| found.get(key).is_some_and(|found| is_subset(it, found)))
        }
        (Value::Array(wanted), Value::Array(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(wanted, found)| is_subset(wanted, found))
        }
        (Value::Number(wanted), _) => wanted.as_f64() == found.as_f64(),
        _ => wanted == found,
    }
}

/// One server watches the files appear and go. Another starts while they are there.
fn check_server(case: &Case) {
    let (repo, flags) = (Repo::new(&[]), case.flags() + if case.home.is_empty() { "" } else { " --user" });
    let mut watching = case.client(&repo);
    case.write(&repo);
    let line = |path: &str, severity: &str, it: &Value| format!("{path} {severity} {} {}", it["code"], it["message"]);
    let mut wanted: Vec<String> =
        repo.findings(&flags).iter().map(|it| line(text(&it["path"]), text(&it["severity"]), it)).collect();
    wanted.sort();
    // An invalid area map has findings, but no report.
    let report: Option<Value> = serde_json::from_str(&repo.run(&format!("--format json {flags}")).stdout).ok();

    let agrees = |client: &mut Client| {
        let served = client.request("exposure/report", json!({}));
        let severity = |it: &Value| {
            if it["severity"] == 1 {
                "error"
            } else if it["severity"] == 2 {
                "warning"
            } else {
                "info"
            }
        };
        let all = client.diagnostics.iter().flat_map(|(path, all)| all.iter().map(|it| line(path, severity(it), it)));
        let mut found: Vec<String> = all.collect();
        found.sort();
        let is_same = found == wanted && report.as_ref().is_none_or(|report| *report == served);
        if is_same { Ok(()) } else { Err(format!("{found:#?} and {served}, not {wanted:#?} and {report:?}")) }
    };
    agrees(&mut case.client(&repo)).unwrap();
    // Wine's recursive watch misses folders that it did not see being made.
    let help = |client: &mut Client| cfg!(windows).then(|| client.hint(""));
    help(&mut watching);
    watching.wait_until(agrees);
    repo.files().iter().for_each(|path| repo.remove(path));
    help(&mut watching);
    watching.wait_for_codes(&[]);
}
