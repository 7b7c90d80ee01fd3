use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Repo, file_uri, items, slashed, text, uri_path};

/// Only so that a hang fails.
const PATIENCE: Duration = Duration::from_mins(2);

/// An editor that offers no file watching, and counts columns in UTF-16.
pub(crate) struct Client {
    pub(crate) process: Child,
    pub(crate) root: PathBuf,
    /// The answer to `initialize`.
    pub(crate) offer: Value,
    /// By path from the root. No list is empty.
    pub(crate) diagnostics: BTreeMap<String, Vec<Value>>,
    /// The server's other notifications and its requests.
    pub(crate) heard: Vec<Value>,
    /// Each list of diagnostics as it came: the path, and its length.
    pub(crate) lists: Vec<(String, usize)>,
    pub(crate) buffers: BTreeMap<String, String>,
    messages: Receiver<Value>,
    changes: usize,
    last_id: i64,
}

impl Client {
    pub(crate) fn start(repo: &Repo) -> Client {
        Client::with(repo, &json!({}))
    }

    /// `overrides` is merged into the parameters of `initialize`.
    pub(crate) fn with(repo: &Repo, overrides: &Value) -> Client {
        Client::launch(repo, "--stdio", overrides)
    }

    pub(crate) fn launch(repo: &Repo, flags: &str, overrides: &Value) -> Client {
        let mut command = repo.command(&format!("lsp {flags}"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || while read_message(&mut output).is_some_and(|it| sender.send(it).is_ok()) {});
        let (offer, diagnostics, heard, lists, buffers) = Default::default();
        let root = repo.root.clone();
        let mut client =
            Client { process, root, offer, diagnostics, heard, lists, buffers, messages, changes: 0, last_id: 0 };

        let edits = json!({ "documentChanges": true, "resourceOperations": ["create", "rename"] });
        let features = json!({
            "hover": { "contentFormat": ["markdown"] },
            "completion": { "completionItem": { "documentationFormat": ["markdown"] } },
            "publishDiagnostics": { "relatedInformation": true, "versionSupport": true },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
            "rename": { "prepareSupport": true },
        });
        let mut params = json!({
            "rootUri": client.uri(""),
            "capabilities": { "workspace": { "workspaceEdit": edits }, "textDocument": features },
            "initializationOptions": { "notifyChanges": true },
        });
        merge(&mut params, overrides);
        client.offer = client.request("initialize", params);
        client.notify("initialized", json!({}));
        client.settle();
        client
    }

    pub(crate) fn uri(&self, path: &str) -> String {
        file_uri(&self.root.join(path))
    }

    /// From the root; absolute if it lies elsewhere.
    pub(crate) fn path(&self, uri: &Value) -> String {
        let path = uri_path(text(uri));
        slashed(path.strip_prefix(&self.root).unwrap_or(&path))
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn send(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(&call(method, params).to_string());
    }

    /// Answers the server's last request with this method, and gives that request's parameters.
    pub(crate) fn answer(&mut self, method: &str, mut response: Value) -> Value {
        let request = self.heard.iter().rfind(|it| it["method"] == method).expect("the server has asked").clone();
        merge(&mut response, &json!({ "jsonrpc": "2.0", "id": request["id"] }));
        self.send(&response.to_string());
        self.settle();
        request["params"].clone()
    }

    /// The whole response, error or not.
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = call(method, params);
        request["id"] = self.last_id.into();
        self.send(&request.to_string());
        loop {
            let message = self.receive();
            if message["id"] == self.last_id && message.get("method").is_none() {
                return message;
            }
        }
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// Once this returns, all that was sent is analysed and published.
    pub(crate) fn settle(&mut self) -> Value {
        self.request("exposure/status", json!({}))
    }

    /// Tries again each time the server says that its state changed.
    #[track_caller]
    pub(crate) fn wait_until(&mut self, mut check: impl FnMut(&mut Client) -> Result<(), String>) {
        loop {
            let seen = self.changes;
            self.settle();
            let Err(lacking) = check(self) else { return };
            while self.changes == seen {
                let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("in vain: {lacking}"));
                self.take_in(&message);
            }
        }
    }

    #[track_caller]
    pub(crate) fn wait_for_codes(&mut self, wanted: &[&str]) {
        self.wait_until(|it| if it.published() == wanted { Ok(()) } else { Err(format!("{:?}", it.published())) });
    }

    /// Each diagnostic as `path CODE`.
    pub(crate) fn codes(&mut self) -> Vec<String> {
        self.settle();
        self.published()
    }

    pub(crate) fn open(&mut self, path: &str) {
        self.open_as(path, &std::fs::read_to_string(self.root.join(path)).unwrap());
    }

    pub(crate) fn open_as(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.into(), text.into());
        let document = json!({ "uri": self.uri(path), "languageId": "skill", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", self.document(path));
    }

    /// Types `new` over the first `old`.
    pub(crate) fn replace(&mut self, path: &str, old: &str, new: &str) {
        let start = self.buffers[path].find(old).unwrap();
        self.splice(path, start..start + old.len(), new);
    }

    pub(crate) fn splice(&mut self, path: &str, bytes: std::ops::Range<usize>, new: &str) {
        let buffer = self.buffers.get_mut(path).unwrap();
        let range = json!({ "start": position(buffer, bytes.start), "end": position(buffer, bytes.end) });
        buffer.replace_range(bytes, new);
        self.last_id += 1;
        let document = json!({ "uri": self.uri(path), "version": self.last_id });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// Says what changed on the disk, so that the next request need not wait for the watcher.
    pub(crate) fn hint(&mut self, path: &str) {
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": self.uri(path), "type": 2 }] }));
    }

    pub(crate) fn document(&self, path: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(path) } })
    }

    /// The parameters for a cursor at the `|` of `marked`, which is otherwise text of the file.
    pub(crate) fn cursor(&self, path: &str, marked: &str) -> Value {
        let text = self.text(path);
        let start = text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("{marked:?} is not in {path}"));
        json!({ "textDocument": { "uri": self.uri(path) }, "position": position(&text, start + marked.find('|').unwrap()) })
    }

    /// The text that a range of the file covers.
    pub(crate) fn covered(&self, path: &str, range: &Value) -> String {
        let text = self.text(path);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// A location as `path: the text that it covers`.
    pub(crate) fn located(&self, location: &Value) -> String {
        let path = self.path(&location["uri"]);
        format!("{path}: {}", self.covered(&path, &location["range"]))
    }

    /// The quick fixes of the first diagnostic with this code.
    pub(crate) fn fixes(&mut self, path: &str, code: &str) -> Vec<Value> {
        self.settle();
        let diagnostic = self.diagnostics.get(path).and_then(|all| all.iter().find(|it| it["code"] == code)).cloned();
        let diagnostic = diagnostic.unwrap_or_else(|| panic!("no {code} on {path} in {:?}", self.published()));
        let mut params = self.document(path);
        merge(&mut params, &json!({ "range": diagnostic["range"], "context": { "diagnostics": [] } }));
        let actions = self.request("textDocument/codeAction", params);
        items(&actions).iter().filter(|it| items(&it["diagnostics"]).contains(&diagnostic)).cloned().collect()
    }

    pub(crate) fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server answers");
        self.take_in(&message);
        message
    }

    /// Reads on until the server has closed its output.
    pub(crate) fn wait_for_exit(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => panic!("the server lives on"),
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().unwrap().code(),
            }
        }
    }

    fn text(&self, path: &str) -> String {
        self.buffers.get(path).cloned().unwrap_or_else(|| std::fs::read_to_string(self.root.join(path)).unwrap())
    }

    fn published(&self) -> Vec<String> {
        let all = self.diagnostics.iter().flat_map(|(path, all)| all.iter().map(move |it| (path, it)));
        all.map(|(path, it)| format!("{path} {}", it["code"].as_str().unwrap_or("-"))).collect()
    }

    fn take_in(&mut self, message: &Value) {
        match message["method"].as_str() {
            Some("exposure/changed") => self.changes += 1,
            Some("textDocument/publishDiagnostics") => {
                let path = self.path(&message["params"]["uri"]);
                self.lists.push((path.clone(), items(&message["params"]["diagnostics"]).len()));
                self.diagnostics.insert(path, items(&message["params"]["diagnostics"]).to_vec());
                self.diagnostics.retain(|_, all| !all.is_empty());
            }
            Some(_) => self.heard.push(message.clone()),
            None => {}
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub(crate) fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

/// Strict, where an editor would clamp: a position that names no place fails the test.
pub(super) fn offset(text: &str, wanted: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(number(&wanted["line"])).map(str::len).sum();
    let mut places = (start..=text.len()).filter(|at| text.is_char_boundary(*at));
    let found = places.find(|at| text[start..*at].encode_utf16().count() == number(&wanted["character"]));
    found.filter(|at| position(text, *at) == *wanted).unwrap_or_else(|| panic!("{wanted} is no place in {text:?}"))
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap().try_into().unwrap()
}

fn call(method: &str, params: Value) -> Value {
    let mut call = json!({ "jsonrpc": "2.0", "method": method });
    if !params.is_null() {
        call["params"] = params;
    }
    call
}

fn merge(base: &mut Value, over: &Value) {
    match over.as_object().filter(|_| base.is_object()) {
        Some(over) => over.iter().for_each(|(key, value)| merge(&mut base[key], value)),
        None => *base = over.clone(),
    }
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|read| *read > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
