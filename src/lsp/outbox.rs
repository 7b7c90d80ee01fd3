//! Everything that the server says, in the order in which it says it.

use std::collections::BTreeMap;
use std::io;
use std::io::{BufWriter, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use serde::Serialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::Id;

#[derive(Clone)]
pub(super) struct Outbox {
    pipe: Arc<Mutex<Pipe>>,
    /// By request id. It has its own lock, as the reader must never wait for a full pipe.
    sequels: Arc<Mutex<BTreeMap<u64, Sequel>>>,
}

/// What follows the answer to a request. It gets the result, or `None` for an error.
type Sequel = Box<dyn FnOnce(Option<Value>) + Send>;

type Writer = BufWriter<Box<dyn Write + Send>>;

struct Pipe {
    writer: Writer,
    is_open: bool,
}

#[derive(Serialize)]
struct Call<'a, P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<P>,
}

#[derive(Serialize)]
struct Reply<'a, R> {
    jsonrpc: &'static str,
    id: &'a Id,
    result: R,
}

impl Outbox {
    pub(super) fn new(writer: impl Write + Send + 'static) -> Outbox {
        let pipe = Pipe { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), is_open: true };
        Outbox { pipe: Arc::new(Mutex::new(pipe)), sequels: Arc::default() }
    }

    pub(super) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(&Call { jsonrpc: "2.0", id: None, method, params: Some(params) });
    }

    /// Nothing waits for the answer.
    pub(super) fn ask(&self, method: &str, params: Option<Value>) {
        self.send(&Call { jsonrpc: "2.0", id: Some(unique_number()), method, params });
    }

    pub(super) fn ask_then(&self, method: &str, params: Value, sequel: impl FnOnce(Option<Value>) + Send + 'static) {
        let id = unique_number();
        self.sequels().insert(id, Box::new(sequel));
        self.send(&Call { jsonrpc: "2.0", id: Some(id), method, params: Some(params) });
    }

    /// Starts a request's sequel on a thread of its own, since the main one may be deep in a scan.
    pub(super) fn hear_answer(&self, id: u64, result: Option<Value>) -> Option<JoinHandle<()>> {
        let sequel = self.sequels().remove(&id)?;
        std::thread::Builder::new().spawn(|| sequel(result)).ok()
    }

    /// For a result that may be megabytes: it is measured first, so that it need not be held as text.
    pub(super) fn reply(&self, id: &Id, result: &impl Serialize) {
        let (reply, mut length) = (Reply { jsonrpc: "2.0", id, result }, Length(0));
        if serde_json::to_writer(&mut length, &reply).is_ok() {
            self.frame(length.0, |writer| Ok(serde_json::to_writer(writer, &reply)?));
        }
    }

    pub(super) fn warn(&self, message: &str) {
        tracing::warn!("{message}");
        self.notify("window/showMessage", serde_json::json!({ "type": 2, "message": format!("exposure: {message}") }));
    }

    pub(super) fn send(&self, message: &impl Serialize) {
        if let Ok(body) = serde_json::to_vec(message) {
            self.frame(body.len(), |writer| writer.write_all(&body));
        }
    }

    /// Whether the client still reads.
    pub(super) fn flush(&self) -> bool {
        let mut pipe = self.pipe();
        pipe.is_open &= pipe.writer.flush().is_ok();
        pipe.is_open
    }

    fn frame(&self, length: usize, body: impl FnOnce(&mut Writer) -> io::Result<()>) {
        let mut pipe = self.pipe();
        pipe.is_open &=
            write!(pipe.writer, "Content-Length: {length}\r\n\r\n").and_then(|()| body(&mut pipe.writer)).is_ok();
    }

    fn pipe(&self) -> MutexGuard<'_, Pipe> {
        self.pipe.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sequels(&self) -> MutexGuard<'_, BTreeMap<u64, Sequel>> {
        self.sequels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

struct Length(usize);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
