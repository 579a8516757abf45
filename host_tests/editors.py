"""What an editor's two usual engines offer at the end of a file: each completion, with its help."""

import json
import os
import subprocess
import sys

import jedi


def from_jedi(file, text):
    script = jedi.Script(text, path=file, project=jedi.Project(file.parent))
    return {
        each.name: each.docstring(raw=True) for each in script.complete() if not each.name.startswith("_")
    }


class Pyright:
    """Its language server, spoken to as an editor does."""

    def __init__(self, folder, python):
        command = [sys.executable, "-c", "from pyright.langserver import entrypoint; entrypoint()", "--stdio"]
        offline = os.environ | {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}  # or it asks for a newer version
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=offline)
        self._python = python
        self._problems = {}
        folders = [{"uri": folder.as_uri(), "name": "team"}]
        capabilities = {"workspace": {"configuration": True}}
        self._ask("initialize", rootUri=folder.as_uri(), workspaceFolders=folders, capabilities=capabilities)
        self._send(method="initialized", params={})

    def problems(self, file):
        uri = self._open(file, file.read_text())
        while uri not in self._problems:
            self._receive()
        return [each["message"] for each in self._problems[uri]]

    def completions(self, file, text):
        *lines, last = text.split("\n")
        position = {"line": len(lines), "character": len(last)}
        found = self._ask(
            "textDocument/completion", textDocument={"uri": self._open(file, text)}, position=position
        )
        items = [
            self._ask("completionItem/resolve", **each) for each in found["items"] if each["label"][0] != "_"
        ]
        return {each["label"]: each["documentation"]["value"] for each in items}

    def close(self):
        self._send(method="exit")
        self._process.communicate()

    def _open(self, file, text):
        document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        return document["uri"]

    def _ask(self, method, **params):
        self._send(id="ours", method=method, params=params)
        while (message := self._receive()).get("id") != "ours":
            pass
        return message["result"]

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self):
        length = int(self._process.stdout.readline().split()[1])
        self._process.stdout.readline()
        message = json.loads(self._process.stdout.read(length))
        if message.get("method") == "workspace/configuration":
            self._send(
                id=message["id"], result=[{"pythonPath": self._python}] * len(message["params"]["items"])
            )
        elif message.get("method") == "textDocument/publishDiagnostics":
            self._problems[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message
