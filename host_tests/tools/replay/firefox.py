"""A stock Firefox, driven over WebDriver BiDi. Playwright drives only its own build of it."""

import base64
import itertools
import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

_ANSWER_S = 120


@contextmanager
def firefox_tab(program, profile):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            found = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stdout)
            with connect(next(filter(None, found))[0] + "/session", max_size=None, proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    """The few calls that the tests also make of a Playwright page."""

    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count(1)
        self.errors = []
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send("session.subscribe", events=["log.entryAdded"], contexts=[self._context])

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, script):
        expression = f"Promise.resolve({script}).then((value) => JSON.stringify(value ?? null))"
        target = {"context": self._context}
        answer = self._send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def touch(self, *strokes):
        """Each stroke is one finger's places on the screen."""
        fingers = []
        for index, stroke in enumerate(strokes):
            first, *others = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in stroke)
            steps = [first, {"type": "pointerDown", "button": 0}, *others, {"type": "pointerUp", "button": 0}]
            kind = {"type": "pointer", "id": f"finger {index}", "parameters": {"pointerType": "touch"}}
            fingers.append(kind | {"actions": steps})
        self._send("input.performActions", context=self._context, actions=fingers)

    def screenshot(self):
        return base64.b64decode(
            self._send("browsingContext.captureScreenshot", context=self._context)["data"]
        )

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_ANSWER_S))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
