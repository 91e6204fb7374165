"""A folder of tones, a server on it, and listeners who can tell the tones apart."""

import csv
import http.client
import io
import json
import math
import os
import struct
import subprocess
import tempfile
import time
import unittest
import wave
from pathlib import Path
from urllib.parse import urlsplit

COMMAND = os.environ.get("PREFRANK_OTHER_COMMAND") or os.environ["PREFRANK_COMMAND"]
EXAMPLES = Path(__file__).parents[2] / "examples/studies"
SYSTEMS = ("worst-system", "middle-system", "best-system")


def write_tone(path, system, utterance, *, seconds=0.002, rate=16000, level=3000, channels=1):
    """Its first two samples say which clip it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = [system, utterance]
    samples += [round(level * math.sin(0.4 * k)) for k in range(round(seconds * rate))]
    with wave.open(str(path), "wb") as out:
        out.setparams((channels, 2, rate, 0, "NONE", ""))
        out.writeframes(b"".join(struct.pack("<h", x) * channels for x in samples))


def identity(clip):
    """(system, utterance), or None for a clip with noise."""
    system, utterance, zero = struct.unpack_from("<3h", clip, 44)
    return (system, utterance) if zero == 0 and min(system, utterance) >= 0 else None


def quietest_tone(clip):
    """Of the headphone check, from 1, as someone with headphones hears it."""
    with wave.open(io.BytesIO(clip)) as sound:
        rate = sound.getframerate()
        left = [x for x, _ in struct.iter_unpack("<2h", sound.readframes(sound.getnframes()))]
    return min((1, 2, 3), key=lambda k: max(left[(k - 1) * rate * 3 // 2 :][:rate]))


def prefrank(*words):
    line = [COMMAND, *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, check=False, timeout=120)


class Server:
    def __init__(self, audio, database, *flags, port=0):
        line = [
            COMMAND,
            "serve",
            audio,
            "--db",
            database,
            "--port",
            port,
            "--format",
            "csv",
            *flags,
        ]
        self.errors = Path(f"{database}.errors")
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                list(map(str, line)), stdout=subprocess.PIPE, stderr=errors, text=True
            )
        with self.process.stdout as out:
            self.links = dict(csv.reader(out.readline() for _ in range(4)))
        self.port = urlsplit(self.links["listener"]).port
        self.owner = urlsplit(self.links["owner"]).path

    def stop(self):
        """Returns what it printed on standard error."""
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(30) == 0, self.errors.read_text()
        return self.errors.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def send(self, path, body=None, headers=None, method=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            headers = {"Content-Type": "application/json", **(headers or {})}
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply
        finally:
            connection.close()

    def page(self):
        return self.send(self.owner).body.decode()


class Listener:
    def __init__(self, server, name, root="/"):
        self.server, self.name, self.root = server, name, root
        self.heard = []

    def post(self, action, **fields):
        body = json.dumps({"listener": self.name, **fields})
        reply = self.server.send(f"{self.root}api/{action}", body)
        return {"status": reply.status, **json.loads(reply.body)}

    def play(self, turn):
        paths = [f"{self.root}audio/{turn['trial']}/{side}" for side in "ab"]
        return [self.server.send(path).body for path in paths]

    def vote(self, turn, winner):
        """`winner` is a side, or a list of grades."""
        given = {"winner" if isinstance(winner, str) else "answers": winner}
        while (reply := self.post("vote", trial=turn["trial"], **given))["status"] == 425:
            time.sleep(0.003)
        return reply

    def answer(self, turn, careful=True):
        """Prefers the higher system, and no noise. A careless listener does the opposite."""
        clips = [identity(clip) for clip in self.play(turn)]
        self.heard.append(clips)
        a, b = (clip or (-1, 0) for clip in clips)
        return self.vote(turn, "a" if (a > b) == careful else "b")

    def finish(self, careful=True):
        turn = self.post("next")
        while turn["state"] != "done":
            turn = self.answer(turn, careful) if turn["state"] == "trial" else self.post("next")
        self.outcome = turn["outcome"]
        return turn["code"]


class LiveTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.audio = self.folder / "audio"
        self.database = self.folder / "test.db"

    def make_audio(self, systems=SYSTEMS, utterances=4, **options):
        for s, system in enumerate(systems):
            for u in range(utterances):
                write_tone(self.audio / system / f"sentence{u}.wav", s, u, **options)

    def serve(self, *flags, **options):
        if not self.audio.exists():
            self.make_audio()
        server = Server(self.audio, self.database, *flags, **options)
        self.addCleanup(server.stop)
        return server

    def study(self, text):
        """The flags for a study file of this text."""
        (self.folder / "study.toml").write_text(text)
        return "--study", self.folder / "study.toml"

    def refusal(self, *flags):
        done = prefrank("serve", self.audio, "--db", self.database, "--port", 0, *flags)
        self.assertEqual(done.returncode, 2, done.stderr)
        return done.stderr

    def export(self, *flags):
        done = prefrank("export", self.database, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        (self.folder / "export.csv").write_text(done.stdout)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def ranking(self):
        self.export()
        return json.loads(prefrank("rank", self.folder / "export.csv", "--format", "json").stdout)
