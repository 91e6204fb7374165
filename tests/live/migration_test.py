"""Databases of format version 1."""

import contextlib
import shutil
import sqlite3
import subprocess
import unittest
from pathlib import Path

from harness import COMMAND, SYSTEMS, Listener, LiveTest


class Migration(LiveTest):
    def setUp(self):
        super().setUp()
        self.make_audio()
        dump = Path(__file__).parent.parent / "fixtures/test_v1.sql"
        with contextlib.closing(sqlite3.connect(self.database)) as file:
            file.executescript(dump.read_text())

    def version(self):
        with contextlib.closing(sqlite3.connect(self.database)) as file:
            return file.execute("PRAGMA user_version").fetchone()[0]

    def add_latecomers(self, count):
        """Each joins, and gets a code with no vote."""
        rows = [
            (19 + 2 * k + step, kind, 1798895985558, 3 + k, text)
            for k in range(count)
            for step, (kind, text) in enumerate(((0, f"late{k}"), (5, "CODE")))
        ]
        with contextlib.closing(sqlite3.connect(self.database)) as file, file:
            file.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, 0, 0, 4294967295, 0, ?)", rows
            )

    def test_it_exports_the_same_votes_and_goes_on(self):
        self.add_latecomers(1)
        rows, listeners = self.export(), self.export("--listeners")
        self.assertEqual(self.version(), 1)
        flags = [(row["trial"], row["listener"], row["flagged"]) for row in rows]
        self.assertEqual(
            flags,
            [(t, "careful", "false") for t in "23"] + [(t, "careless", "true") for t in "45"],
        )
        for row in rows:
            a_is_better = SYSTEMS.index(row["system_a"]) > SYSTEMS.index(row["system_b"])
            self.assertEqual(a_is_better == (row["winner"] == "a"), row["flagged"] == "false")
        outcomes = [row["outcome"] for row in listeners]
        self.assertEqual(outcomes, ["", "completed", "completed", "too_late"])

        server = self.serve()
        self.assertEqual(self.version(), 2)
        self.assertEqual((self.export(), self.export("--listeners")), (rows, listeners))
        self.assertEqual(Listener(server, "careful").finish(), "CDCC0E96780")
        Listener(server, "new").finish()
        self.assertEqual(len(self.export()), 5)

    def test_names_in_the_form_of_macos_keep_their_votes(self):
        # Composed, this name sorts last and no longer first, so every id changes.
        before = self.export()
        (self.audio / "best-system").rename(self.audio / "a\u0301")
        with contextlib.closing(sqlite3.connect(self.database)) as file, file:
            file.execute("UPDATE clips SET system = ? WHERE system = 'best-system'", ["a\u0301"])
        self.serve().stop()
        self.assertEqual(str(self.export()), str(before).replace("best-system", "\u00e1"))

    def test_it_survives_a_kill(self):
        self.add_latecomers(20_000)
        expected = self.export(), self.export("--listeners")
        original = shutil.copy(self.database, self.folder / "original.db")
        journal = Path(f"{self.database}-journal")
        line = [COMMAND, "serve", self.audio, "--db", self.database, "--port", "0"]
        cut_short = 0
        # The migration writes twice. Kill it once the first journal, or the second, has grown.
        for wanted in (1, 2, 1, 2):
            shutil.copy(original, self.database)
            with subprocess.Popen(
                line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as run:
                seen, grown = 0, False
                for _ in range(1_000_000):
                    was, grown = grown, False
                    with contextlib.suppress(FileNotFoundError):
                        grown = journal.stat().st_size > 100_000
                    seen += grown and not was
                    if seen == wanted:
                        break
                run.kill()
            cut_short += journal.exists()
            self.assertEqual((self.export(), self.export("--listeners")), expected)
        self.assertGreater(cut_short, 0)
        self.serve().stop()
        self.assertEqual((self.version(), self.export("--listeners")), (2, expected[1]))


if __name__ == "__main__":
    unittest.main()
