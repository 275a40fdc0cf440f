"""A stock Firefox, driven over WebDriver BiDi. Playwright needs commands that the ESR releases lack.

`Tab` has the few methods of Playwright's `Page` that the editing tests use.
"""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.serving import eventually, program

KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "Numpad2": "\ue01c",
}
# With no name resolved, Firefox's own background requests go nowhere.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "fission.autostart": False}


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count(1)
        self.keyboard = self.mouse = self
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(120))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, function, argument=None):
        expression = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def act(self, kind, actions):
        sources = [{"type": kind, "id": kind, "actions": actions}]
        self.send("input.performActions", context=self.context, actions=sources)

    def press(self, chord):
        keys = [KEYS.get(name, name) for name in chord.split("+")]
        steps = [*(("keyDown", key) for key in keys), *(("keyUp", key) for key in reversed(keys))]
        self.act("key", [{"type": step, "value": key} for step, key in steps])

    def type(self, text):
        keys = text.replace("\n", KEYS["Enter"])
        self.act("key", [{"type": step, "value": key} for key in keys for step in ("keyDown", "keyUp")])

    def click(self, x, y, click_count=1):
        clicks = [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")] * click_count
        self.act("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}, *clicks])


@contextmanager
def firefox(profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            address = eventually(lambda: re.search(r"ws://127.0.0.1:\d+(?=\n)", log.read_text()), 300)[0]
            with connect(f"{address}/session", proxy=None, ping_interval=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
