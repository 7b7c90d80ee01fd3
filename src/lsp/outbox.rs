//! Everything that the server says, in the order in which it says it.

use std::io;
use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use tower_lsp_server::jsonrpc::Id;

#[derive(Clone)]
pub(super) struct Outbox(Arc<Mutex<Pipe>>);

type Writer = BufWriter<Box<dyn Write + Send>>;

struct Pipe {
    writer: Writer,
    is_open: bool,
    last_id: u64,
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
        Outbox(Arc::new(Mutex::new(Pipe {
            writer: BufWriter::with_capacity(1 << 16, Box::new(writer)),
            is_open: true,
            last_id: 0,
        })))
    }

    pub(super) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(&Call { jsonrpc: "2.0", id: None, method, params: Some(params) });
    }

    /// Nothing waits for the answer.
    pub(super) fn ask(&self, method: &str, params: Option<serde_json::Value>) {
        let id = {
            let mut pipe = self.pipe();
            pipe.last_id += 1;
            pipe.last_id
        };
        self.send(&Call { jsonrpc: "2.0", id: Some(id), method, params });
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
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
