//! Runs local MCP servers to learn their instructions and tools. Only `exposure mcp --run` comes here.
//!
//! A server knows its secrets and may print them in any form, so no text of a server ever leaves this module in an
//! error: its standard error is dropped, and of its error replies only the code is kept.

mod orphans;
mod process;
mod talk;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, bail};
use futures::future::join_all;
use tokio::runtime::Builder;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use self::orphans::Orphans;
use self::process::Process;
use self::talk::{Failure, Handshake};
use crate::load::server::{Offer, Server, Surroundings};

const AT_ONCE: usize = 8;

/// What a server offers, or why that is not known.
pub(crate) type Answer = Result<Offer, String>;

/// A server's command, with its placeholders filled in.
pub(crate) struct Start {
    words: Vec<String>,
    env: Vec<(String, String)>,
    folder: PathBuf,
}

impl Start {
    /// `None` for a remote server. The session starts in `folder`, and the server's entry lies in `beside`.
    pub(crate) fn new(server: &Server, folder: &Path, beside: &Path) -> Option<Start> {
        let launch = server.launch()?;
        let given = |name: &str| server.given.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone());
        let around = Surroundings {
            variable: &|name| given(name).or_else(|| env::var(name).ok()),
            file: &|path| fs::read_to_string(beside.join(path)).ok(),
        };
        let expand = |text: &String| (server.manner.expand)(text, &around);
        let own = launch.env.iter().map(|(name, value)| (name.clone(), expand(value)));
        Some(Start {
            words: launch.words.iter().map(expand).collect(),
            env: server.given.iter().cloned().chain(own).collect(),
            folder: launch.folder.as_ref().map_or_else(|| folder.to_owned(), |inner| folder.join(expand(inner))),
        })
    }
}

/// The answers, in the same order. Every process is gone when it returns, also if the user interrupts it.
pub(crate) fn ask_all(starts: Vec<Start>, patience: Duration) -> anyhow::Result<Vec<Answer>> {
    let runtime = Builder::new_current_thread().enable_all().max_blocking_threads(AT_ONCE).build()?;
    let _orphans = Orphans::adopt();
    runtime.block_on(async {
        let interruption = interruption().context("cannot listen for an interruption")?;
        let (cancel, cancelled) = watch::channel(false);
        // Each has a thread, so that one which floods does not use up the time of the others.
        let mut answers = join_all(starts.into_iter().map(|start| {
            let cancelled = cancelled.clone();
            spawn_blocking(move || ask_on_this_thread(&start, patience, cancelled))
        }));
        tokio::select! {
            answers = &mut answers => {
                Ok(answers.into_iter().map(|answer| answer.unwrap_or_else(|_| Err("it could not be asked".into()))).collect())
            }
            () = interruption => {
                cancel.send_replace(true);
                answers.await;
                bail!("interrupted; the servers are stopped, and nothing was saved")
            }
        }
    })
}

fn ask_on_this_thread(start: &Start, patience: Duration, mut cancelled: watch::Receiver<bool>) -> Answer {
    let runtime = Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
    let outcome = runtime.block_on(async {
        // Many older servers die of a request that they do not know, so the older handshake comes first.
        match ask(start, Handshake::Initialize, patience, &mut cancelled).await {
            Err(refusal @ Failure::NoHandshake(_)) => {
                ask(start, Handshake::Discover, patience, &mut cancelled).await.or(Err(refusal))
            }
            other => other,
        }
    });
    outcome.map_err(|failure| failure.to_string())
}

async fn ask(
    start: &Start,
    handshake: Handshake,
    patience: Duration,
    cancelled: &mut watch::Receiver<bool>,
) -> Result<Offer, Failure> {
    if *cancelled.borrow() {
        return Err(Failure::Interrupted);
    }
    let (mut process, pipes) = Process::spawn(start).map_err(Failure::NotStarted)?;
    let outcome = tokio::select! {
        outcome = talk::list(pipes, handshake) => outcome,
        // A child of its own may hold the pipe open.
        () = process.is_long_gone() => Err(Failure::Closed),
        () = tokio::time::sleep(patience) => Err(Failure::Silent(patience)),
        _ = cancelled.changed() => Err(Failure::Interrupted),
    };
    match (outcome, process.stop().await) {
        (Err(Failure::Closed), Some(status)) => Err(Failure::Ended(status)),
        (outcome, _) => outcome,
    }
}

/// The servers are in process groups of their own, which the terminal's signals do not reach.
#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut key, mut request) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = key.recv() => {}
            _ = request.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut key = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = key.recv().await })
}
