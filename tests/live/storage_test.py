"""What the database keeps, whatever happens to the server."""

import contextlib
import http.client
import json
import random
import resource
import shutil
import sqlite3
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import COMMAND, Listener, LiveTest, identity, prefrank


class Voter(Listener):
    """Votes at random, and sends a vote again until it knows its fate, as the page does."""

    def __init__(self, name):
        super().__init__(None, name)
        self.draw = random.Random(name)
        self.unsure = None
        self.counted = []

    def settle(self):
        if self.unsure:
            turn, row = self.unsure
            reply = self.vote(turn, row[-1])
            assert reply["status"] in (200, 409), reply
            self.counted.append(row)
            self.unsure = None

    def vote_until_cut_off(self):
        with contextlib.suppress(OSError, http.client.HTTPException, ValueError):
            while True:
                self.settle()
                turn = self.post("next")
                clips = self.play(turn)
                if not all(clips):
                    return
                (a, u), (b, _) = map(identity, clips)
                self.unsure = turn, (f"s{a}", f"s{b}", f"sentence{u}", self.draw.choice("ab"))


class Storage(LiveTest):
    def rows_of(self, name):
        keys = ("system_a", "system_b", "utterance", "winner")
        return [tuple(row[k] for k in keys) for row in self.export() if row["listener"] == name]

    def edit(self, sql):
        with contextlib.closing(sqlite3.connect(self.database)) as file, file:
            file.execute(sql)

    def test_fifty_kills_lose_no_vote_and_double_none(self):
        self.make_audio([f"s{k}" for k in range(12)], utterances=20)
        voters = [Voter(f"voter{k}") for k in range(6)]
        draw = random.Random(1)
        for _ in range(50):
            server = self.serve("--trials", 100000)
            with ThreadPoolExecutor(len(voters)) as pool:
                for voter in voters:
                    voter.server = server
                running = [pool.submit(voter.vote_until_cut_off) for voter in voters]
                time.sleep(draw.uniform(0, 0.15))
                server.kill()
            for job in running:
                job.result()
        server = self.serve()
        for voter in voters:
            voter.server = server
            voter.settle()
            self.assertTrue(voter.counted)
            self.assertEqual(self.rows_of(voter.name), voter.counted)

    def test_a_full_disk_refuses_votes_until_there_is_room(self):
        server = self.serve()
        person = Listener(server, "one")
        turn = person.answer(person.post("next"))
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2000, unlimited[1]))
        for _ in range(2):
            self.assertEqual(person.answer(turn)["status"], 503)
        self.assertEqual(Listener(server, "two").post("next")["status"], 503)
        self.assertIn("1 vote,", server.page())
        self.assertEqual(len(self.export()), 1)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        self.assertEqual(person.answer(turn)["status"], 200)
        self.assertEqual(len(self.export()), 2)
        self.assertIn("the database cannot be written", server.stop())

    def test_a_second_server_is_refused(self):
        server = self.serve()
        self.assertIn("another server is running", self.refusal())
        (self.folder / "link.db").symlink_to(self.database)
        self.database = self.folder / "link.db"
        self.assertIn("another server is running", self.refusal())
        same_port = prefrank(
            "serve", self.audio, "--db", self.folder / "new", "--port", server.port
        )
        self.assertIn("the port is taken", same_port.stderr)
        self.assertTrue(Listener(server, "one").finish())

    def test_the_file_alone_holds_every_vote_and_is_private(self):
        Listener(self.serve(), "one").finish()
        self.assertEqual(self.database.stat().st_mode & 0o077, 0)
        self.database = shutil.copy(self.database, self.folder / "copy.db")
        self.assertEqual(len(self.export()), 12)

    def test_a_restart_keeps_the_flags(self):
        server = self.serve("--budget", 3, "--question", "Which?", "--precision", 0.1)
        Listener(server, "one").finish()
        server.stop()
        self.assertIn('must stay "Which?"', self.refusal("--question", "Another?"))
        for name, flags, votes in (
            ("two", (), 3),
            ("three", ("--budget", 5, "--selector", "balanced"), 5),
        ):
            server = self.serve(*flags)
            Listener(server, name).finish()
            self.assertIn(b"Which?", server.send("/api/test").body)
            self.assertEqual("--budget has changed" in server.stop(), bool(flags))
            self.assertEqual(len(self.export()), votes)

    def test_a_closed_stream_leaves_the_database_whole(self):
        server = self.serve()
        Listener(server, "first").finish()
        server.stop()
        for starts, closed in enumerate((">&-", "2>&-", "<&- >&- 2>&-"), 2):
            line = [COMMAND, "serve", self.audio, "--db", self.database, "--port", str(server.port)]
            server.process = subprocess.Popen(["sh", "-c", f'exec "$@" {closed}', "sh", *line])
            for _ in range(600):
                with contextlib.suppress(OSError):
                    server.send("/api/test")
                    break
                time.sleep(0.05)
            Listener(server, closed).finish()
            server.stop()
            self.assertEqual(len(self.export()), 12 * starts)

    def test_the_components_of_a_prior_steer_the_test_after_a_restart(self):
        prior = self.folder / "prior.csv"
        prior.write_text("name,score,component\nbest-system,1,1\nworst-system,-1,1\n")
        prior.write_text(prior.read_text() + "middle-system,0,2\n")
        self.serve("--prior", prior).stop()
        self.serve().stop()
        with contextlib.closing(sqlite3.connect(self.database)) as file:
            (settings,) = file.execute("SELECT json FROM settings").fetchone()
        best, middle, worst = json.loads(settings)["prior-components"]
        self.assertTrue(best == worst != middle)

    def test_an_excluded_system_stays_out(self):
        self.serve("--exclude", "system=best-system").stop()
        Listener(self.serve(), "one").finish()
        self.assertEqual(len(self.export()), 4)

    def test_bad_flags_are_refused_before_they_are_stored(self):
        self.make_audio()
        for flag, value in (
            ("--expire", "nan"),
            ("--question", " "),
            ("--host", ""),
            ("--precision", "inf"),
        ):
            self.assertIn(flag, self.refusal(flag, value))
        self.assertIn("--prior", self.refusal("--selector", "merge-sorted"))
        self.assertFalse(self.database.exists())

    def test_other_files_are_refused_and_left_alone(self):
        def check(cause):
            before = self.database.read_bytes()
            self.assertIn(cause, self.refusal())
            self.assertIn(cause, prefrank("export", self.database).stderr)
            self.assertEqual(self.database.read_bytes(), before)
            self.database.unlink()

        for sql, cause in (
            ("PRAGMA user_version = 3", "its format has version 3"),
            ("PRAGMA application_id = 0", "not the database of a prefrank test"),
            ("DELETE FROM entries WHERE id = 3", "entry 3 is missing"),
            ("UPDATE entries SET a = 99", "it is damaged"),
            ("UPDATE entries SET kind = kind + 256", "out of range"),
        ):
            server = self.serve()
            Listener(server, "one").finish()
            server.stop()
            self.edit(sql)
            check(cause)
        for text in ("x", "system_a,system_b,winner\n" * 100):
            self.database.write_text(text)
            check("not")
        self.assertIn("no such file", prefrank("export", self.database).stderr)

    def test_a_clock_that_steps_back_blocks_no_expiry(self):
        server = self.serve()
        Listener(server, "gone").post("next")
        server.stop()
        self.edit("UPDATE entries SET time = time + 86400000")
        self.assertIn("0 trials out", self.serve().page())

    def test_a_withdrawn_listener_leaves_no_byte(self):
        flags = self.study('[[survey]]\nname = "town"\ntext = "Where?"\n')
        server = self.serve(*flags, "--budget", 300, "--trials", 5)
        for k in range(61):
            person = Listener(server, f"person-{k}-id")
            person.post("survey", answers=[f"town-{k}-name"], session=f"session-{k}-id")
            person.finish()
        before = self.export()
        self.assertIn("another server", prefrank("withdraw", self.database, "person-7-id").stderr)
        server.stop()
        done = prefrank("withdraw", self.database, "person-7-id", "nobody")
        self.assertIn("no listener 'nobody', so nothing was deleted", done.stderr)
        for k in (7, 0):
            self.assertIn(f"person-{k}-id".encode(), self.database.read_bytes())
            self.assertEqual(prefrank("withdraw", self.database, f"person-{k}-id").returncode, 0)
            for trace in (f"person-{k}-id", f"town-{k}-name", f"session-{k}-id"):
                self.assertNotIn(trace.encode(), self.database.read_bytes())
        gone = ("person-7-id", "person-0-id")
        self.assertEqual(self.export(), [row for row in before if row["listener"] not in gone])
        self.assertEqual([p.name for p in self.folder.glob("test.db-*")], [])
        person.server = self.serve()
        self.assertEqual(person.post("next")["state"], "trial")


if __name__ == "__main__":
    unittest.main()
