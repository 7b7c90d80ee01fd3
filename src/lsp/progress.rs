//! Shows that work is under way, once the editor has agreed to. The work does not wait for that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::outbox::{Outbox, unique_number};

/// The work and the wait for the editor's answer share it, so it ends when both are over.
pub(super) struct Progress {
    outbox: Outbox,
    token: String,
    has_begun: AtomicBool,
}

impl Progress {
    pub(super) fn start(outbox: &Outbox, title: &'static str) -> Arc<Progress> {
        // A token may be used only once.
        let token = format!("exposure/scan/{}", unique_number());
        let progress = Arc::new(Progress { outbox: outbox.clone(), token, has_begun: AtomicBool::new(false) });
        let asked = progress.clone();
        outbox.ask_then("window/workDoneProgress/create", json!({ "token": progress.token }), move |result| {
            if result.is_some() {
                asked.has_begun.store(true, Ordering::Relaxed);
                asked.report(&json!({ "kind": "begin", "title": title }));
            }
        });
        outbox.flush();
        progress
    }

    fn report(&self, value: &Value) {
        self.outbox.notify("$/progress", json!({ "token": self.token, "value": value }));
        self.outbox.flush();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.has_begun.get_mut() {
            self.report(&json!({ "kind": "end" }));
        }
    }
}
