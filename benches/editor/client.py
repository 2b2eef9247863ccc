"""Just enough of an editor to drive `tgc lsp`."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Document:
    """A server of its own, with one document open."""

    def __init__(self, tgc: Path, path: Path, text: str) -> None:
        self.server = subprocess.Popen([tgc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri = path.resolve().as_uri()
        self.version = 0
        self.last_id = 0
        self.request("initialize", {"capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        item = {"uri": self.uri, "languageId": path.suffix[1:], "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def replace(self, line: int, start: int, end: int, text: str) -> None:
        self.version += 1
        place = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": place, "text": text}],
        }
        self.send({"method": "textDocument/didChange", "params": params})

    def diagnostics(self) -> list[Message]:
        """Waits for the next diagnostics of the newest version."""
        published = self.receive(lambda message: message.get("params", {}).get("version") == self.version)
        return published["params"]["diagnostics"]

    def finish_run(self) -> None:
        self.request("tgc/launches", {"textDocument": {"uri": self.uri}})

    def hover(self, line: int, column: int) -> Message | None:
        params = {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": column}}
        return self.request("textDocument/hover", params)

    def resident_mib(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.server.pid)])) / 1024

    def close(self) -> None:
        self.request("shutdown", {})
        self.send({"method": "exit"})
        self.server.communicate()

    def request(self, method: str, params: Message) -> Message | None:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        response = self.receive(lambda message: message.get("id") == self.last_id)
        if "error" in response:
            raise RuntimeError(f"{method} failed: {response['error']}")
        return response["result"]

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted: Callable[[Message], bool]) -> Message:
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(int(header.split(b":")[1])))
            if message.get("method") == "window/logMessage":
                raise RuntimeError(message["params"]["message"])
            if is_wanted(message):
                return message
        raise RuntimeError("the server has ended")
