"""A small blocking LSP client over stdio, for the benchmark."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]

CAPABILITIES: Json = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "applyEdit": True,
        "workspaceFolders": True,
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}}},
    },
}
LANGUAGES = {".toml": "toml", ".json": "json", ".yaml": "yaml"}


class ServerError(Exception):
    """The server exited, timed out or answered with an error."""


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


class Client:
    """Offers no file watching and no pull diagnostics, so the server must watch and push by itself."""

    def __init__(self, command: Sequence[str], root: Path, timeout: float = 30) -> None:
        self.root = root.resolve()
        self.timeout = timeout
        self.diagnostics: dict[Path, list[Json]] = {}
        self._versions: dict[str, int] = {}
        self._buffer = b""
        self._next_id = 0
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        )
        uri = self.root.as_uri()
        try:
            self.capabilities: Json = self.request(
                "initialize",
                {
                    "processId": os.getpid(),
                    "rootUri": uri,
                    "workspaceFolders": [{"uri": uri, "name": self.root.name}],
                    "capabilities": CAPABILITIES,
                },
            )["capabilities"]
            self.notify("initialized", {})
        except ServerError:
            self.close()
            raise

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    def call(self, method: str, params: Json) -> Json:
        """Sends a request and returns the whole response, error or not."""
        self._next_id += 1
        request_id = self._next_id
        self._send({"id": request_id, "method": method, "params": params})
        return self.wait(lambda message: message.get("id") == request_id and "method" not in message)

    def request(self, method: str, params: Json) -> Any:
        response = self.call(method, params)
        if "error" in response:
            raise ServerError(f"{method}: {response['error']}")
        return response.get("result")

    def settle(self) -> Json:
        """Returns the report, by when everything sent earlier has been analysed and published."""
        return dict(self.request("exposure/report", {}))

    def open(self, path: str, text: str | None = None) -> None:
        file = self.root / path
        self._versions[path] = 1
        document = {
            "uri": self.uri(path),
            "languageId": LANGUAGES.get(file.suffix, "markdown"),
            "version": 1,
            "text": file.read_bytes().decode() if text is None else text,
        }
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, path: str, change: Json) -> None:
        self._versions[path] += 1
        document = {"uri": self.uri(path), "version": self._versions[path]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def wait_for_diagnostics(self, path: str, accept: Callable[[list[Json]], bool] = lambda _: True) -> list[Json]:
        file = self.root / path
        self.wait(
            lambda message: (
                message.get("method") == "textDocument/publishDiagnostics"
                and path_of(message["params"]["uri"]) == file
                and accept(message["params"]["diagnostics"])
            )
        )
        return self.diagnostics[file]

    def cpu_seconds(self) -> float:
        """The user and system time of the server so far."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def wait(self, accept: Callable[[Json], bool]) -> Json:
        deadline = time.monotonic() + self.timeout
        while True:
            message = self._read(deadline)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[path_of(message["params"]["uri"])] = message["params"]["diagnostics"]
            elif "method" in message and "id" in message:
                self._send({"id": message["id"], "result": None})
            if accept(message):
                return message

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        pending = memoryview(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        try:
            while pending:
                pending = pending[self.process.stdin.write(pending) :]
        except BrokenPipeError as error:
            raise ServerError("the server exited") from error

    def _read(self, deadline: float) -> Json:
        assert self.process.stdout
        while True:
            head, separator, rest = self._buffer.partition(b"\r\n\r\n")
            if separator:
                headers = dict(line.lower().split(b":", 1) for line in head.split(b"\r\n"))
                length = int(headers[b"content-length"])
                if len(rest) >= length:
                    self._buffer = rest[length:]
                    return dict(json.loads(rest[:length]))
            if not select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                raise ServerError("no answer in time")
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            if not chunk:
                raise ServerError("the server exited")
            self._buffer += chunk
