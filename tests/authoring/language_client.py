"""An editor's end of the protocol, which shares no code with the server."""

import json
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import url2pathname


class Editor:
    """It counts UTF-16 units, and applies edits to its buffers as a real one would."""

    def __init__(self, root):
        self.root, self.buffers, self.diagnostics, self.messages = root, {}, {}, []
        self._inbox, self._requests = queue.Queue(), 0
        command = [sys.executable, "-P", "-m", "gameplay_tags", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._read, daemon=True).start()
        self.ask("initialize", processId=None, rootUri=root.as_uri(), capabilities={})
        self.tell("initialized")

    def close(self):
        try:
            self.ask("shutdown")
            self.tell("exit")
            self.process.stdin.close()
            return self.process.wait(30)
        finally:
            self.process.kill()

    def tell(self, method, **params):
        self._send({"method": method, "params": params})

    def ask(self, method, **params):
        """The result, or an error's message."""
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params or None})
        while (message := self._next()).get("id") != self._requests or "method" in message:
            pass
        return message["error"]["message"] if "error" in message else message["result"]

    def type(self, name, text):
        """Open or replace a buffer. Returns the place of the "¦" in it, for a request."""
        before, _, after = text.partition("¦")
        uri, is_open, self.buffers[name] = self.uri(name), name in self.buffers, before + after
        if is_open:
            change = {"textDocument": {"uri": uri, "version": 2}}
            self.tell("textDocument/didChange", **change, contentChanges=[{"text": before + after}])
        else:
            document = {"uri": uri, "languageId": "", "version": 1, "text": before + after}
            self.tell("textDocument/didOpen", textDocument=document)
        *earlier, line = before.split("\n")
        position = {
            "line": len(earlier),
            "character": len(line.encode("utf-16-le", "replace")) // 2,
        }
        return {"textDocument": {"uri": uri}, "position": position}

    def uri(self, name):
        return (self.root / name).as_uri()

    def name(self, uri):
        return Path(url2pathname(uri.removeprefix("file://"))).relative_to(self.root).as_posix()

    def findings(self, name, is_ready=bool):
        """Wait until a file's findings pass a test. Each is its text and its message."""
        while not is_ready(self.diagnostics.get(name, [])):
            self._next()
        return [(self.cut(name, d["range"])[1], d["message"]) for d in self.diagnostics[name]]

    def cut(self, name, where):
        """A file's text before a range, in it, and after it."""
        path = self.root / name
        text = self.buffers.get(name, path.read_bytes().decode() if path.exists() else "")
        lines = [line.encode("utf-16-le") for line in re.split(r"(?<=\n)", text)]
        start, end = (
            sum(map(len, lines[: at["line"]])) + 2 * at["character"]
            for at in (where["start"], where["end"])
        )
        data = b"".join(lines)
        return [part.decode("utf-16-le") for part in (data[:start], data[start:end], data[end:])]

    def apply(self, edit):
        changes = dict(edit.get("changes", {}))
        for change in edit.get("documentChanges", ()):
            if change.get("kind") == "create":
                (self.root / self.name(change["uri"])).touch(exist_ok=False)
            else:
                changes[change["textDocument"]["uri"]] = change["edits"]
        for uri, edits in changes.items():
            for one in reversed(edits):
                before, _, after = self.cut(self.name(uri), one["range"])
                self.type(self.name(uri), before + one["newText"] + after)

    def save_all(self):
        for name, text in self.buffers.items():
            (self.root / name).write_bytes(text.encode())

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _next(self):
        message = self._inbox.get(timeout=60)
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[self.name(params["uri"])] = params["diagnostics"]
        elif method == "window/showMessage":
            self.messages.append(params["message"])
        elif method == "workspace/applyEdit":
            self.apply(params["edit"])
            self._send({"id": message["id"], "result": {"applied": True}})
        return message

    def _read(self):
        with self.process.stdout as stream:
            while header := b"".join(iter(lambda: stream.readline().strip(), b"")):
                self._inbox.put(json.loads(stream.read(int(re.search(rb"\d+", header)[0]))))
