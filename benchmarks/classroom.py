"""Thirty users on one server. Each speaks Streamlit's protocol, as thirty browsers would swamp it."""

import asyncio
import gzip
import json
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks import tuning
from benchmarks.common import ms, report
from tests.browser.driver import serving

MOVES = [
    ("iou", lambda: {"op": "change", "id": 1, "box": [random.randint(100, 220), 150, 420, 350]}),
    ("many", lambda: {"op": "adjust", "changes": {"iou": random.randint(1, 99) / 100}}),
    ("steps", lambda: {"op": "look", "changes": {"step": [random.randint(0, 2), 0]}}),
    ("limits", lambda: {"op": "adjust", "changes": {"iou": random.randint(1, 99) / 100}}),
    ("anchors", lambda: {"op": "rule", "changes": {"negative_iou": random.randint(1, 69) / 100}}),
]


class Student:
    def __init__(self, socket, name="learn"):
        self.name = name
        self.socket, self.n, self.data, self.page = socket, 0, {}, ""

    async def ask(self, edit=None):
        """Seconds until the run is over. An error on the page fails the benchmark."""
        message, start = BackMsg(), time.perf_counter()
        rerun = message.rerun_script
        rerun.page_name, rerun.page_script_hash = self.name, self.page
        if edit:
            self.n += 1
            edits, held = (
                [{"n": self.n, "scene": self.data["key"], **edit}],
                [self.data["picture"] or ""],
            )
            state = {
                "message": {
                    "workspace": self.data["workspace"],
                    "edits": edits,
                    "held": held + self.data["backups"],
                }
            }
            rerun.fragment_id = self.fragment
            rerun.widget_states.widgets.add(id=self.widget, json_value=json.dumps(state))
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            element, self.page = (
                reply.delta.new_element,
                reply.navigation.page_script_hash or self.page,
            )
            assert not element.HasField("exception"), element.exception
            if packet := element.bidi_component.bytes:
                self.data = json.loads(packet[8 : 8 + int.from_bytes(packet[:8], "little")])
                self.widget, self.fragment = element.bidi_component.id, reply.delta.fragment_id
            if (
                reply.HasField("script_finished")
                and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                assert (self.data["acknowledged"], self.data["error"]) == (self.n, "")
                return time.perf_counter() - start


def connected(url):
    address = url.replace("http", "ws") + "/_stcore/stream"
    return websockets.connect(address, subprotocols=["streamlit"], max_size=None, compression=None)


async def attend(url, duration, pause):
    times, end = [], time.perf_counter() + duration
    await asyncio.sleep(random.uniform(0, 3 * pause))
    async with connected(url) as socket:
        student = Student(socket)
        await student.ask()
        while time.perf_counter() < end:
            lesson, move = random.choice(MOVES)
            for edit in ({"op": "turn", "lesson": lesson}, *(move() for _ in range(5))):
                await asyncio.sleep(random.uniform(0.5, 1.5) * pause)
                times.append(await student.ask(edit))
    return times


async def session(url, users, duration, pause=2):
    return np.concatenate(
        await asyncio.gather(*(attend(url, duration, pause) for _ in range(users)))
    )


async def beside_a_sweep(url):
    """Others' round trips while one user opens the Tune page, and how long that user waits."""
    async with connected(url) as socket:
        return await asyncio.gather(session(url, 3, 4, 0.1), Student(socket, "tune").ask())


def sweeping():
    results = json.loads(gzip.decompress(tuning.CANDIDATES.read_bytes()))
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(*tuning.copies(folder, results, 27)) as server,
    ):
        asyncio.run(session(server.url, 2, 3, 0.02))
        times, took = asyncio.run(beside_a_sweep(server.url))
    detail = f"the sweep's user waited {ms(took)}"
    report(
        "Others' slowest round trip, beside a sweep of 2.4 million boxes",
        detail,
        times.max() * 1e3,
        unit=" ms",
    )


def main():
    random.seed(0)
    with serving() as server:

        def memory():
            return (
                int(Path(f"/proc/{server.pid}/status").read_text().split("VmRSS:")[1].split()[0])
                / 1e6
            )

        asyncio.run(session(server.url, 2, 4, 0.02))  # compiles
        alone = np.quantile(asyncio.run(session(server.url, 1, 10, 0.1)), 0.95)
        together = np.quantile(asyncio.run(session(server.url, 30, 120)), 0.95)
        detail = f"{ms(together)}; alone {ms(alone)}; no errors"
        report("30 users for two minutes, 95th percentile", detail, together / alone, at_most=3)
        levels = [memory()]
        for _ in range(3):
            asyncio.run(session(server.url, 30, 2, 0.2))
            levels.append(memory())
        detail = "after each 30: " + ", ".join(f"{level:.2f}" for level in levels)
        report("Memory, as 120 users come and go", detail, max(levels), at_most=1.5, unit=" GB")


if __name__ == "__main__":
    main()
    sweeping()
