//! The language server. One thread owns the state, and takes one message at a time: apply, publish, reply.

mod advised;
mod backend;
pub(crate) mod buffer;
mod diagnostics;
mod editor;
mod edits;
mod features;
pub(crate) mod frames;
mod moves;
mod outbox;
mod process;
mod progress;
mod server;
pub(crate) mod uri;
mod view;
mod watch;
mod workspace;

use std::io;
use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::thread::JoinHandle;

use futures::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use self::advised::Typing;
use self::backend::Backend;
use self::features::requests;
use self::frames::Frame;
use self::outbox::Outbox;
use self::server::Server;
use crate::config::Overrides;

const CHANGE: &str = "textDocument/didChange";

/// What the main loop wakes for.
enum Event {
    Frame(Frame),
    /// The sequel of an answer has begun. The loop waits for it, so that no later reply overtakes it.
    Sequel(JoinHandle<()>),
    /// A watcher has dirty paths.
    Disk,
    EditorGone,
}

pub(crate) fn serve(defaults: Overrides, editor_process: Option<u32>) -> ExitCode {
    let level = std::env::var("EXPOSURE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::WARN);
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level).log_internal_errors(false).init();
    if let Some(id) = editor_process {
        process::exit_with(id);
    }
    ExitCode::from(run(BufReader::new(io::stdin()), Outbox::new(io::stdout()), defaults))
}

/// The library's own loop lets a reply overtake the diagnostics before it, and ends at the first bad frame.
fn run(input: impl BufRead + Send + 'static, outbox: Outbox, defaults: Overrides) -> u8 {
    let (sender, events) = mpsc::unbounded_channel();
    let server = Server::new(outbox.clone(), sender.clone(), defaults);
    let (for_reader, typing) = (outbox.clone(), server.typing.clone());
    let service = Backend::service(server);
    std::thread::spawn(move || listen(input, &for_reader, &typing, &sender));
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_time().build() else { return 1 };
    // The process ends next, which frees a large project much sooner than dropping it would.
    let main_loop = Box::leak(Box::new(MainLoop { service, outbox, events, stage: Stage::New }));
    runtime.block_on(main_loop.run())
}

fn listen(mut input: impl BufRead, outbox: &Outbox, typing: &Typing, events: &mpsc::UnboundedSender<Event>) {
    while let Some(frame) = frames::read(&mut input) {
        if matches!(&frame, Frame::Call(call) if call.method() == CHANGE) {
            typing.hear_change();
        }
        let event = match frame {
            Frame::Answer(Some(id), result) => outbox.hear_answer(id, result).map(Event::Sequel),
            frame => Some(Event::Frame(frame)),
        };
        if event.is_some_and(|event| events.send(event).is_err()) {
            return;
        }
    }
    _ = events.send(Event::EditorGone);
}

struct MainLoop {
    service: LspService<Backend>,
    outbox: Outbox,
    events: mpsc::UnboundedReceiver<Event>,
    stage: Stage,
}

#[derive(PartialEq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

impl MainLoop {
    async fn run(&mut self) -> u8 {
        while self.outbox.flush() {
            let deadline = self.service.inner().server().next_deadline();
            let event = match deadline {
                Some(deadline) => tokio::time::timeout_at(deadline.into(), self.events.recv()).await.ok(),
                None => Some(self.events.recv().await),
            };
            match event {
                Some(None | Some(Event::EditorGone)) => break,
                Some(Some(Event::Frame(Frame::Call(call)))) if call.method() == "exit" => {
                    return u8::from(self.stage != Stage::ShutDown);
                }
                Some(Some(Event::Frame(Frame::Call(call)))) => self.call(call).await,
                Some(Some(Event::Frame(Frame::Refused(response)))) => self.outbox.send(&response),
                Some(Some(Event::Disk)) => self.service.inner().server().hear_of_disk(),
                Some(Some(Event::Sequel(sequel))) => _ = sequel.join(),
                Some(Some(Event::Frame(Frame::Answer(..)))) | None => {}
            }
            self.outbox.flush();
            self.guarded(Server::do_what_is_due);
            if self.events.is_empty() {
                self.guarded(Server::publish_backlog);
            }
        }
        0
    }

    async fn call(&mut self, call: Request) {
        let id = call.id().cloned();
        tracing::debug!(method = call.method(), "received");
        if call.method() == CHANGE {
            self.service.inner().server().typing.take_change();
        }
        if id.is_some() {
            self.guarded(Server::catch_up);
            self.guarded(Server::publish_backlog);
        }
        if AssertUnwindSafe(self.answer(call)).catch_unwind().await.is_ok() {
            return;
        }
        self.rebuild();
        if let Some(id) = id {
            let message = "exposure failed on this request, and has read the repository anew".into();
            self.outbox.send(&Response::from_error(id, Error { message, ..Error::internal_error() }));
        }
    }

    async fn answer(&mut self, call: Request) {
        let (id, method) = (call.id().cloned(), call.method().to_owned());
        #[cfg(test)]
        if method == "exposure/panic" {
            // Only a rebuild from the buffers undoes this.
            self.service.inner().server().workspaces[0]
                .project
                .set_buffer(&crate::text::RelPath::new("CLAUDE.md"), None);
            panic!("the test asked for it");
        }
        if let (Stage::Running, Some(id), Some(own)) = (&self.stage, id.clone(), method.strip_prefix("exposure/")) {
            let mut server = self.service.inner().server();
            return match requests::answer(&mut server, own, call.params().unwrap_or(&Value::Null)) {
                Ok(result) => self.outbox.reply(&id, &result),
                Err(error) => self.outbox.send(&Response::from_error(id, error)),
            };
        }
        let response = self.service.call(call).await.ok().flatten();
        let Some(response) = response.or_else(|| Some(Response::from_error(id?, Error::method_not_found()))) else {
            return;
        };
        match &*method {
            "initialize" if response.is_ok() => self.stage = Stage::Running,
            "shutdown" if response.is_ok() => self.stage = Stage::ShutDown,
            _ => {}
        }
        self.outbox.send(&response);
    }

    fn guarded(&self, work: fn(&mut Server)) {
        if catch_unwind(AssertUnwindSafe(|| work(&mut self.service.inner().server()))).is_err() {
            self.rebuild();
        }
    }

    /// After a panic, only the buffers can be trusted.
    fn rebuild(&self) {
        tracing::error!("reading the repository anew after a panic");
        _ = catch_unwind(AssertUnwindSafe(|| self.service.inner().server().rebuild()));
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, pipe};

    use serde_json::json;

    use super::*;

    #[test]
    fn a_panic_costs_one_error_and_keeps_the_buffers() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join(".git")).unwrap();
        let document = json!({ "uri": uri::of_path(&root.path().join("CLAUDE.md")), "languageId": "", "version": 1, "text": "x".repeat(39) });
        let calls = [
            json!({ "id": 1, "method": "initialize", "params": { "rootUri": uri::of_path(root.path()), "initializationOptions": { "tokenizer": "bytes" } } }),
            json!({ "method": "initialized" }),
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
            json!({ "id": 2, "method": "exposure/panic" }),
            json!({ "id": 3, "method": "exposure/report" }),
        ];
        let input = calls.map(|call| format!("Content-Length: {}\r\n\r\n{call}", call.to_string().len())).concat();
        let (output, writer) = pipe().unwrap();
        assert_eq!(run(Cursor::new(input), Outbox::new(writer), Overrides::default()), 0);

        let mut output = BufReader::new(output);
        let messages =
            std::iter::from_fn(|| serde_json::from_slice::<Value>(&frames::read_body(&mut output)?.ok()?).ok());
        let answers: Vec<Value> = messages.filter(|message| message.get("id").is_some()).take(3).collect();
        assert_eq!(answers[1]["error"]["code"], -32603);
        assert_eq!(answers[2]["result"]["start_tokens"], 10);
    }
}
