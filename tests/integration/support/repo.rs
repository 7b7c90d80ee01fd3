use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{AREAS, HOME, PROGRAM, items, slashed, symlink, text};

pub(crate) struct Repo {
    pub(crate) root: PathBuf,
    scratch: TempDir,
}

pub(crate) struct Output {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Repo {
    /// Its `.git` is empty: enough to mark the top. With `AREAS` come the folders that it claims.
    pub(crate) fn new(files: &[(&str, &str)]) -> Repo {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("repo");
        fs::create_dir_all(root.join(".git")).unwrap();
        let repo = Repo { root, scratch };
        fs::create_dir(repo.home()).unwrap();
        for (path, content) in files {
            repo.write(path, content);
        }
        if files.iter().any(|(_, content)| content.replace('\r', "").contains(AREAS)) {
            repo.make_claimed_folders("");
        }
        repo
    }

    /// Those of `AREAS`, in the project at `root`. A claim on no folder would be a finding.
    pub(crate) fn make_claimed_folders(&self, root: &str) {
        for folder in ["services/billing", "services/search"] {
            fs::create_dir_all(self.root.join(root).join(folder)).unwrap();
        }
    }

    /// A real Git repository with one commit on `main`.
    pub(crate) fn committed(files: &[(&str, &str)]) -> Repo {
        let repo = Repo::new(files);
        repo.git("init -q -b main");
        repo.commit();
        repo
    }

    /// A clone of this repository, made with these flags.
    pub(crate) fn cloned(&self, flags: &str) -> Repo {
        let clone = Repo::new(&[]);
        clone.remove(".git");
        self.git("config uploadpack.allowFilter true");
        clone.git(&format!("clone -q {flags} file://{} .", slashed(&self.root)));
        clone
    }

    /// A copy of `examples/acme`.
    pub(crate) fn example() -> Repo {
        let repo = Repo::new(&[]);
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/acme");
        for path in files_below(&example) {
            repo.write(&path, fs::read(example.join(&path)).unwrap());
        }
        repo
    }

    /// A folder beside the repository.
    pub(crate) fn outside(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.place(path), content).unwrap();
    }

    /// The home folder of every program that runs here.
    pub(crate) fn home(&self) -> PathBuf {
        self.root.with_file_name("home")
    }

    pub(crate) fn write_home(&self, path: &str, content: &str) {
        self.write(self.home().join(path).to_str().unwrap(), content);
    }

    pub(crate) fn append(&self, path: &str, content: &str) {
        self.write(path, self.read(path) + content);
    }

    pub(crate) fn link(&self, path: &str, target: &str) {
        symlink(target, self.place(path)).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        let path = self.root.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }

    /// Empty if there is no such file.
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_default()
    }

    /// Each file's bytes, or for a link where it points.
    pub(crate) fn snapshot(&self) -> std::collections::BTreeMap<String, String> {
        let content = |path: &str| {
            fs::read_link(self.root.join(path)).map_or_else(|_| self.read(path), |it| it.display().to_string())
        };
        self.files().into_iter().map(|path| (path.clone(), content(&path))).collect()
    }

    pub(crate) fn files(&self) -> Vec<String> {
        files_below(&self.root)
    }

    /// The absolute path, with its folder made.
    pub(crate) fn place(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments.split_whitespace());
        let output = self.isolate(&mut git).output().unwrap();
        assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub(crate) fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    /// Arguments are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        self.isolate(command.args(arguments.split_whitespace()));
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// The output of a command that can run.
    #[track_caller]
    pub(crate) fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(matches!(output.code, 0 | 2), "`{arguments}` exited {}: {}", output.code, output.stderr);
        output.stdout
    }

    /// The one message of a command that cannot run.
    #[track_caller]
    pub(crate) fn error(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!((output.code, &*output.stdout), (1, ""), "`{arguments}`: {}", output.stderr);
        output.stderr
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --format json"))).unwrap()
    }

    /// The unaccepted findings of `validate`.
    #[track_caller]
    pub(crate) fn findings(&self, flags: &str) -> Vec<Value> {
        let report = self.json(&format!("validate {flags}"));
        items(&report["findings"]).iter().filter(|it| it["accepted"] != true).cloned().collect()
    }

    /// Each as `path CODE`.
    #[track_caller]
    pub(crate) fn codes(&self, flags: &str) -> Vec<String> {
        self.findings(flags).iter().map(|it| format!("{} {}", text(&it["path"]), text(&it["code"]))).collect()
    }

    /// Keeps the machine's own home folder, Git settings and colour choices out.
    pub(crate) fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "NO_COLOR", "CLICOLOR_FORCE", "GITHUB_WORKSPACE"] {
            command.env_remove(name);
        }
        for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"] {
            command.env_remove(name);
        }
        command
            .env_remove("HOME")
            .env(HOME, self.home())
            .current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
    }
}

impl Output {
    pub(crate) fn of(command: &mut Command) -> Output {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

/// Sorted, with links but without `.git`.
fn files_below(root: &Path) -> Vec<String> {
    let walk =
        ignore::WalkBuilder::new(root).standard_filters(false).filter_entry(|it| it.file_name() != ".git").build();
    let files = walk.map(Result::unwrap).filter(|entry| !entry.file_type().unwrap().is_dir());
    let mut paths: Vec<String> = files.map(|entry| slashed(entry.path().strip_prefix(root).unwrap())).collect();
    paths.sort();
    paths
}
