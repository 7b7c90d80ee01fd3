//! One server's process, and the ending of it with all that it started.

use std::io::{self, ErrorKind};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{sleep, timeout};

use super::Start;

/// How long a server gets for each step of its ending.
const GRACE: Duration = Duration::from_secs(1);

pub(super) type Pipes = (ChildStdout, ChildStdin);

pub(super) struct Process {
    child: Child,
    /// Also that of its process group.
    id: u32,
}

impl Process {
    /// The error names no word of the command, since a placeholder may have put a secret there.
    pub(super) fn spawn(start: &Start) -> Result<(Process, Pipes), String> {
        let program = start.words.first().filter(|word| !word.is_empty()).ok_or("its entry has no command")?;
        if !start.folder.is_dir() {
            return Err("the folder in which it runs does not exist".into());
        }
        let mut child = match spawn(program, start) {
            // `npx` and its like are scripts there.
            Err(error) if cfg!(windows) && error.kind() == ErrorKind::NotFound => {
                spawn(&format!("{program}.cmd"), start)
            }
            other => other,
        }
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => "its program was not found".to_owned(),
            other => other.to_string(),
        })?;
        let pipes = child.stdout.take().zip(child.stdin.take());
        let (id, pipes) = child.id().zip(pipes).ok_or("it has no pipes")?;
        Ok((Process { child, id }, pipes))
    }

    /// Returns once it has ended, and what it wrote has had time to be read.
    pub(super) async fn is_long_gone(&mut self) {
        _ = self.child.wait().await;
        sleep(GRACE).await;
    }

    /// Its input is closed by now, which asks it to end. Gives its status if it did.
    #[cfg(unix)]
    pub(super) async fn stop(mut self) -> Option<ExitStatus> {
        use rustix::process::{Pid, Signal, kill_process_group};
        let status = timeout(GRACE, self.child.wait()).await.ok().and_then(Result::ok);
        let group = Pid::from_raw(self.id.try_into().ok()?)?;
        for signal in [Signal::TERM, Signal::KILL] {
            _ = kill_process_group(group, signal);
            _ = timeout(GRACE, self.child.wait()).await;
        }
        status
    }

    /// The tree is ended at once, as it can be found only while its root lives. Gives its status if it had ended.
    #[cfg(windows)]
    pub(super) async fn stop(mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().ok().flatten();
        if status.is_none() {
            _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.id.to_string()]).output().await;
            _ = timeout(GRACE, self.child.wait()).await;
        }
        status
    }
}

fn spawn(program: &str, start: &Start) -> io::Result<Child> {
    // Whether a relative path counts from the new working folder differs by platform.
    let mut command = Command::new(if program.contains('/') { start.folder.join(program) } else { program.into() });
    command.args(&start.words[1..]).envs(start.env.iter().cloned()).current_dir(&start.folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    command.spawn()
}
