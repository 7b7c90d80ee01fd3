//! Everything that the server says, in the order in which it says it.

use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

#[derive(Clone)]
pub(super) struct Outbox(Arc<Mutex<Pipe>>);

struct Pipe {
    writer: BufWriter<Box<dyn Write + Send>>,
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

    pub(super) fn warn(&self, message: &str) {
        tracing::warn!("{message}");
        self.notify("window/showMessage", serde_json::json!({ "type": 2, "message": format!("exposure: {message}") }));
    }

    pub(super) fn send(&self, message: &impl Serialize) {
        let Ok(body) = serde_json::to_vec(message) else { return };
        let mut pipe = self.pipe();
        pipe.is_open &= write!(pipe.writer, "Content-Length: {}\r\n\r\n", body.len())
            .and_then(|()| pipe.writer.write_all(&body))
            .is_ok();
    }

    /// Whether the client still reads.
    pub(super) fn flush(&self) -> bool {
        let mut pipe = self.pipe();
        pipe.is_open &= pipe.writer.flush().is_ok();
        pipe.is_open
    }

    fn pipe(&self) -> MutexGuard<'_, Pipe> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
