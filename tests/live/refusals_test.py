"""Requests that must not work, and text that must stay text."""

import contextlib
import json
import socket
import unittest

from harness import Listener, LiveTest


class Refusals(LiveTest):
    def test_repeated_made_up_and_stolen_trials(self):
        server = self.serve()
        own, other = Listener(server, "own"), Listener(server, "other")
        other.post("next")
        turn = own.post("next")
        own.play(turn)
        self.assertEqual(other.vote(turn, "a")["status"], 403)
        self.assertEqual(own.vote({"trial": "0" * 32}, "a")["status"], 404)
        self.assertEqual(own.vote(turn, "c")["status"], 400)
        self.assertEqual(own.vote(turn, "a")["status"], 200)
        for winner in "ab":
            self.assertEqual(own.vote(turn, winner)["status"], 409)
        self.assertEqual(server.send(f"/audio/{turn['trial']}/a").status, 404)
        self.assertEqual(
            [(row["listener"], row["winner"]) for row in self.export()], [("own", "a")]
        )

    def test_malformed_bodies(self):
        server = self.serve()
        names = ("", " ", "x" * 129, "a\nb", "a\0b", "{{%PROLIFIC_PID%}}", "${workerId}", 7, None)
        bodies = ("", "{", "[]", "[" * 4000, '{"listener":"\\ud800"}', b'{"listener":"\xff"}')
        for body in (*bodies, *(json.dumps({"listener": name}) for name in names)):
            self.assertEqual(server.send("/api/next", body).status, 400, body)
        good = '{"listener":"x"}'
        for header, value in (("Content-Type", "text/plain"), ("Content-Encoding", "gzip")):
            self.assertEqual(server.send("/api/next", good, {header: value}).status, 415)
        self.assertEqual(server.send("/api/next", good, method="PUT").status, 405)
        self.assertEqual(self.export("--listeners"), [])

    def test_oversized_requests(self):
        server = self.serve()
        self.assertEqual(server.send("/api/next", " " * 5000).status, 413)
        self.assertEqual(server.send("/api/next", " " * 5_000_000).status, 413)
        self.assertEqual(server.send("/api/next", "", {"Content-Length": "9" * 30}).status, 413)
        self.assertEqual(server.send("/api/next", "", {"Transfer-Encoding": "chunked"}).status, 411)
        self.assertEqual(server.send("/" + "a" * 5000).status, 414)
        many = server.send("/audio/volume", None, {"Range": "bytes=" + ",".join(["0-"] * 2000)})
        self.assertEqual(many.body, server.send("/audio/volume").body)
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            with contextlib.suppress(OSError):
                connection.sendall(b"GET / HTTP/1.1\r\n" + b"X: y\r\n" * 100_000 + b"\r\n")
            self.assertIn(b" 400 ", connection.recv(100))

    def test_idle_connections_keep_nobody_waiting(self):
        server = self.serve("--trials", 2)
        with contextlib.ExitStack() as stack:
            idle = [
                stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                for _ in range(600)
            ]
            for connection in idle[::2]:
                connection.sendall(b"GET / HT")
            self.assertTrue(Listener(server, "one").finish())
            # The listener did not have to wait until the server gave up on the first of them.
            idle[1].sendall(b"GET /api/test HTTP/1.1\r\n\r\n")
            self.assertIn(b" 200 ", idle[1].recv(100))

    def test_no_path_reaches_a_file(self):
        server = self.serve()
        for path in ("../test.db", "%2e%2e%2ftest.db", "../../../etc/passwd", "best-system/a"):
            for root in ("/", "/audio/", server.owner):
                self.assertEqual(server.send(root + path).status, 404, root + path)
        self.assertEqual(server.send("/audio/best-system/sentence0.wav").status, 404)

    def test_the_owners_pages_need_the_token(self):
        server = self.serve()
        wrong = server.owner[:-2] + "x/"
        for root in ("/owner", "/owner/", "/owner//", wrong, server.owner[:-2] + "/"):
            for page in ("", "votes.csv", "listeners.csv", "preview/"):
                self.assertEqual(server.send(root + page).status, 403, root + page)
        self.assertEqual(server.send(server.owner).status, 200)
        server.stop()
        self.assertEqual(self.serve().send(server.owner).status, 403)

    def test_it_listens_on_loopback_alone(self):
        server = self.serve()
        with open("/proc/net/tcp") as table:
            listening = [row.split()[1] for row in table if row.split()[3] == "0A"]
        own = [address for address in listening if address.endswith(f":{server.port:04X}")]
        self.assertEqual(own, [f"0100007F:{server.port:04X}"])

    def test_names_stay_text(self):
        systems = ("=1+1", "<img src=x onerror=alert(1)>", 'a\', "b"); DROP TABLE clips;--')
        self.make_audio(systems)
        server = self.serve("--question", "<b>Which?</b>", "--trials", 6)
        names = ("<script>alert(1)</script>", "'); DELETE FROM entries;--", "@SUM(A1)", 'é,"x"')
        for name in names:
            Listener(server, name).finish()
        for markup in ("<script", "<img", "<b>"):
            self.assertNotIn(markup, server.page())
        self.assertIn("&#60;script&#62;", server.page())
        rows = self.export()
        self.assertEqual({row["listener"] for row in rows}, {n.replace("@", "'@") for n in names})
        self.assertEqual({row["system_a"] for row in rows}, {"'=1+1", *systems[1:]})
        self.assertEqual([s["name"] for s in self.ranking()["systems"]], list(systems[::-1]))


if __name__ == "__main__":
    unittest.main()
