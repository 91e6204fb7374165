"""Studies that a file describes: their questions, their screening, and who is paid."""

import json
import time
import unittest

from harness import (
    EXAMPLES,
    SYSTEMS,
    Listener,
    LiveTest,
    identity,
    prefrank,
    quietest_tone,
    write_tone,
)

TWO_QUESTIONS = """
trials = 12
[[question]]
name = "pleasant"
text = "Nicer?"
[[question]]
name = "quality"
text = "Better?"
labels = ["AA", "A", "same", "B", "BB"]
steers = true
"""

SCREENING = """
trials = 2
bonus_per_vote = 0.05
[consent]
text = "May we?"
[[survey]]
name = "native"
text = "Native?"
options = ["yes", "no"]
accept = ["yes"]
[checks]
count = 2
[outcomes.completed]
link = "https://example.org/?cc=DONE"
[outcomes.screened_out]
code = "OUT"
bonus = 0.2
"""


class Study(LiveTest):
    def test_questions_are_ranked_apart(self):
        person = Listener(self.serve(*self.study(TWO_QUESTIONS)), "one")
        turn = person.post("next")
        person.play(turn)
        for wrong in ([1], [0, 1], [1, 3], [1, 0.5], [1, "1"], "a"):
            self.assertEqual(person.vote(turn, wrong)["status"], 400, wrong)
        while turn["state"] == "trial":
            (a, _), (b, _) = map(identity, person.play(turn))
            turn = person.vote(turn, [1 if a < b else -1, a - b])
        names = {}
        for system in self.ranking()["systems"]:
            names.setdefault(system["group"], []).append(system["name"])
        self.assertEqual(names, {"pleasant": list(SYSTEMS), "quality": list(SYSTEMS[::-1])})
        grades = [p["mean_grade"] for p in self.ranking()["preferences"] if p["group"] == "quality"]
        self.assertEqual(grades, [1, 2, 1])
        flags = ["--audio", self.audio, "--out", self.folder / "judge"]
        self.assertIn(
            "several questions", prefrank("train", self.folder / "export.csv", *flags).stderr
        )
        self.assertIn("best-system", person.server.page())
        person.server.stop()
        self.assertIn("must stay", self.refusal(*self.study(TWO_QUESTIONS.replace("Nicer", "Odd"))))

    def test_each_listener_ends_with_an_outcome_and_is_paid_by_it(self):
        server = self.serve(*self.study(SCREENING), "--budget", 6)

        def take_part(name, agrees=True, native=0, careful=True):
            person = Listener(server, name)
            self.assertEqual(person.post("next")["state"], "consent")
            self.assertEqual(person.post("survey", answers=[0])["status"], 409)
            if (
                person.post("consent", agrees=agrees, study="S", session=name + "s")["state"]
                == "survey"
            ):
                self.assertEqual(person.post("survey", answers=[2])["status"], 400)
                person.post("survey", answers=[native])
            person.finish(careful)
            self.assertEqual(person.post("consent", agrees=True)["status"], 409)
            return person.post("next")

        Listener(server, "only-looked").post("next")
        self.assertEqual(take_part("good")["link"], "https://example.org/?cc=DONE")
        self.assertEqual(take_part("refuses", agrees=False)["link"], "")
        self.assertEqual(take_part("foreign", native=1)["code"], "OUT")
        take_part("guesser", careful=False)
        take_part("x,500")
        Listener(server, "late").finish()
        rows = self.export("--listeners")
        self.assertEqual(
            [(r["outcome"], r["consent"], r["native"]) for r in rows],
            [
                ("completed", "true", "yes"),
                ("no_consent", "false", ""),
                ("screened_out", "true", "no"),
                ("failed_checks", "true", "yes"),
                ("completed", "true", "yes"),
                ("too_late", "", ""),
            ],
        )
        self.assertEqual((rows[0]["study_id"], rows[0]["session_id"]), ("S", "goods"))
        for which, expected in (("approve", "good\n"), ("bonuses", "good,0.10\nforeign,0.20\n")):
            done = prefrank("export", self.database, "--payments", which)
            self.assertEqual(done.stdout, expected)
            self.assertIn("x,500", done.stderr)
            self.assertEqual(server.send(f"{server.owner}{which}.txt").body.decode(), expected)

    def test_one_missed_check_flags_but_does_not_fail(self):
        for text, flagged in (("", "true"), ("flag_after = 2", "false")):
            self.database = self.folder / flagged
            server = self.serve(*self.study(f"trials = 2\n[checks]\ncount = 2\n{text}"))
            person = Listener(server, "unlucky")
            turn = person.post("next")
            while turn["state"] == "trial":
                turn = person.answer(turn, careful=any(None in clips for clips in person.heard))
            (row,) = self.export("--listeners")
            self.assertEqual(
                (row["missed"], row["flagged"], row["outcome"]), ("1", flagged, "completed")
            )

    def test_the_headphone_check_and_practice_come_first_and_do_not_count(self):
        server = self.serve(*self.study("trials = 1\npractice = 2\n[headphones]\ntrials = 1"))
        people = [Listener(server, name) for name in ("headphones", "loudspeakers")]
        turns = [person.post("next") for person in people]
        tones = [quietest_tone(server.send(f"/audio/{t['trial']}/tones").body) for t in turns]
        time.sleep(3.6)
        self.assertEqual(people[1].vote(turns[1], [tones[1] % 3 + 1])["outcome"], "screened_out")
        turn, stages = people[0].vote(turns[0], [tones[0]]), []
        while turn["state"] == "trial":
            stages.append(turn["stage"])
            turn = people[0].answer(turn)
        self.assertEqual(stages, ["practice", "practice", "test"])
        self.assertEqual(len(self.export()), 1)

    def test_references_sentences_and_gold_pairs(self):
        self.make_audio((*SYSTEMS, "target"))
        for k, name in enumerate(("bad", "good", "voice")):
            write_tone(self.folder / f"{name}.wav", 10 + k, 9)
        (self.folder / "texts.csv").write_text(
            "Utterance;Text\n" + "".join(f"sentence{u};Say {u}\n" for u in range(4))
        )
        study = """reference = "target"\nsentences = "texts.csv"\ntrials = 5\n[checks]\ncount = 2
            [[checks.gold]]\nbetter = "good.wav"\nworse = "bad.wav"
            reference = "voice.wav"\nsentence = "Say 9"
            """
        server = self.serve(*self.study(study))
        person = Listener(server, "one")
        turn = person.post("next")
        while turn["state"] == "trial":
            _, utterance = identity(person.play(turn)[0])
            self.assertEqual((turn["sentence"], turn["stage"]), (f"Say {utterance}", "test"))
            self.assertEqual(person.vote(turn, "a")["status"], 422)
            reference = identity(server.send(f"/audio/{turn['trial']}/reference").body)
            self.assertEqual(reference, (12 if utterance == 9 else 3, utterance))
            turn = person.answer(turn)
        (row,) = self.export("--listeners")
        self.assertEqual((row["votes"], row["checks"], row["missed"]), ("5", "2", "0"))
        self.assertNotIn("target", str(self.export()))
        server.stop()
        self.serve().stop()
        write_tone(self.audio / "target/sentence0.wav", 7, 0)
        self.assertIn("other clips of the reference", self.refusal())

    def test_a_flag_beats_the_file_and_outlasts_a_restart(self):
        flags = self.study("trials = 3\npractice = 1")
        self.serve(*flags, "--trials", 4, "--budget", 2).stop()
        server = self.serve()
        self.assertEqual(json.loads(server.send("/api/test").body)["total"], 4)
        server.stop()
        person = Listener(self.serve(*self.study("trials = 3")), "one")
        person.finish()
        self.assertEqual(len(person.heard), 2)

    def test_a_key_that_leaves_the_file_goes_back_to_its_default(self):
        self.serve(*self.study("trials = 3")).stop()
        server = self.serve(*self.study("practice = 1"))
        self.assertEqual(json.loads(server.send("/api/test").body)["total"], 40)

    def test_a_page_with_old_questions_is_refused_and_consent_is_fixed(self):
        server = self.serve(*self.study(SCREENING))
        old = json.loads(server.send("/api/test").body)["version"]
        self.assertEqual(
            Listener(server, "one").post("consent", agrees=True, version=old)["status"], 200
        )
        server.stop()
        self.assertIn("have agreed", self.refusal(*self.study(SCREENING.replace("May", "Can"))))
        server = self.serve(*self.study(SCREENING.replace("Native?", "Foreign?")))
        self.assertEqual(
            Listener(server, "one").post("survey", answers=[0], version=old)["status"], 412
        )

    def test_the_owner_can_excuse_missed_checks(self):
        server = self.serve("--trials", 2, "--checks", 2)
        Listener(server, "wronged").finish(careful=False)
        server.send(server.owner + "restore/0", "")
        (row,) = self.export("--listeners")
        self.assertEqual((row["flagged"], row["outcome"]), ("false", "completed"))

    def test_a_latecomer_with_a_pending_trial_can_go_on(self):
        self.make_audio(SYSTEMS[:2], utterances=20)
        server = self.serve("--selector", "merge-random", "--rule", "wald")
        first, late = Listener(server, "first"), Listener(server, "late")
        turn = first.post("next")
        for _ in range(8):
            turn = first.answer(turn)
        late.post("next")
        first.finish()
        self.assertEqual(late.post("next")["outcome"], "too_late")
        server.send(server.owner + "set-aside/0", "")
        late.finish()
        self.assertEqual(late.outcome, "completed")

    def test_mistakes_are_named_with_their_line(self):
        self.make_audio()
        question = '[[question]]\nname = "q"\ntext = "Which?"\n'
        for text, line, cause in (
            ("trials = 3\ntrails = 4", 2, "no key 'trails'"),
            ('\ntrials = "3"', 2, "whole number"),
            ("trials = 3\n\nbudget = ", 3, "end-of-file"),
            (question + "trials = 3", 4, "belongs to the last [table]"),
            (question + 'labels = ["a", "b"]', 4, "3 to 11"),
            (question + question, 5, "earlier question"),
            ('[question]\nname = "q"', 1, "[[question]]"),
            ('\n[[question]]\nname = "q"', 2, "'text' is missing"),
            ('[outcomes.completed]\nlink = "javascript:alert(1)"', 2, "https://"),
            ('[outcomes.finished]\ncode = "X"', 1, "too_late"),
            ('[texts]\nplay_c = "C"', 2, "play_a"),
            ('[checks]\ncount = 1\n[[checks.gold]]\nbetter = "none.wav"', 4, "does not exist"),
            ('\nreference = "nobody"', 2, "no system 'nobody'"),
            ('aim = "baseline"\nbaseline = "nobody"', 2, "not one of the systems"),
            ('\nbaseline = "best-system"', 2, "baseline"),
            ('selector = "best"', 1, "not one of balanced"),
            ('language = "Spanish"', 1, "language tag"),
        ):
            with self.subTest(text):
                message = self.refusal(*self.study(text))
                self.assertIn(f"study.toml, line {line}: ", message)
                self.assertIn(cause, message)
        self.assertFalse(self.database.exists())

    def test_the_spanish_example_has_every_text(self):
        self.make_audio((*SYSTEMS, "target"))
        self.assertNotIn("English", self.serve("--study", EXAMPLES / "similarity.toml").stop())
        self.database = self.folder / "other.db"
        self.assertIn("still in English: agree", self.serve(*self.study('language = "de"')).stop())


if __name__ == "__main__":
    unittest.main()
