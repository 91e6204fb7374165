"""Who is asked what, and which answers count."""

import time
import unittest

from harness import SYSTEMS, Listener, LiveTest, identity, prefrank


class Rules(LiveTest):
    def test_the_export_is_what_was_heard_and_rank_reads_it(self):
        server = self.serve("--trials", 5)
        people = [Listener(server, name) for name in ("one", "two")]
        codes = [person.finish() for person in people]
        self.assertEqual([row["code"] for row in self.export("--listeners")], codes)
        self.assertNotEqual(*codes)
        self.assertEqual(people[0].finish(), codes[0])
        self.assertEqual(
            [(r["listener"], r["system_a"], r["system_b"], r["utterance"]) for r in self.export()],
            [
                (person.name, SYSTEMS[a[0]], SYSTEMS[b[0]], f"sentence{a[1]}")
                for person in people
                for a, b in person.heard
            ],
        )
        self.assertEqual([s["name"] for s in self.ranking()["systems"]], list(SYSTEMS[::-1]))
        exported = (self.folder / "export.csv").read_bytes()
        self.assertEqual(server.send(server.owner + "votes.csv").body, exported)
        self.assertIn("10 votes", server.page())

    def test_train_reads_the_export(self):
        self.make_audio(utterances=6, seconds=0.04)
        Listener(self.serve(), "one").finish()
        self.export()
        flags = [
            "--audio",
            self.audio,
            "--out",
            self.folder / "judge",
            "--steps",
            2,
            "--threads",
            1,
        ]
        done = prefrank("train", self.folder / "export.csv", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_nobody_hears_a_trial_twice_under_any_selector(self):
        prior = self.folder / "prior.csv"
        prior.write_text("system,score\nbest-system,3\nworst-system,1\n")
        for selector in (
            "adaptive",
            "balanced",
            "merge-random",
            "merge-sorted",
            "bias-equalization",
        ):
            with self.subTest(selector):
                self.database = self.folder / selector
                server = self.serve("--selector", selector, "--prior", prior, "--code", "THANKS")
                person = Listener(server, selector)
                self.assertEqual(person.finish(), "THANKS")
                self.assertEqual(len(person.heard), 12)
                self.assertEqual(len({frozenset(clips) for clips in person.heard}), 12)
                server.stop()

    def test_a_budget_ends_the_test_and_everyone_gets_a_code(self):
        server = self.serve("--budget", 7, "--trials", 5, "--code", "PAID")
        codes = [Listener(server, name).finish() for name in ("one", "two", "late")]
        self.assertEqual((codes[0], codes[1], codes[2][0]), ("PAID", "PAID", "T"))
        self.assertEqual([row["votes"] for row in self.export("--listeners")], ["5", "2", "0"])
        self.assertIn("the budget is spent", server.page())
        server.stop()
        self.assertEqual(Listener(self.serve("--budget", 9), "late").finish(), "PAID")

    def test_a_precision_ends_the_test(self):
        server = self.serve("--precision", 1.5)
        for k in range(30):
            Listener(server, f"p{k}").finish()
        self.assertIn("met its aim", server.page())
        self.assertEqual(self.export("--listeners")[-1]["votes"], "0")

    def test_an_abandoned_trial_is_asked_again(self):
        server = self.serve("--budget", 1, "--expire", 1)
        gone, other = Listener(server, "gone"), Listener(server, "other")
        turn = gone.post("next")
        gone.play(turn)
        other.finish()
        self.assertEqual(gone.vote(turn, "a")["status"], 410)
        self.assertEqual(gone.post("next")["state"], "done")
        self.assertEqual([row["listener"] for row in self.export()], ["other"])

    def test_a_late_vote_counts_while_there_is_room(self):
        server = self.serve("--expire", 0.1)
        slow = Listener(server, "slow")
        turn = slow.post("next")
        time.sleep(0.2)
        self.assertIn("0 trials out", server.page())
        self.assertEqual(slow.answer(turn)["status"], 200)
        self.assertEqual(len(self.export()), 1)

    def test_idle_listeners_hold_no_place_in_the_budget(self):
        server = self.serve("--budget", 4)
        for k in range(10):
            idle = Listener(server, f"idle{k}")
            idle.play(idle.post("next"))
        honest = Listener(server, "honest")
        turn = honest.post("next")
        for _ in range(4):
            turn = honest.answer(turn)
        self.assertEqual(turn["outcome"], "completed")
        self.assertEqual(idle.post("next")["outcome"], "too_late")

    def test_a_closed_tab_does_not_stall_a_duel(self):
        self.make_audio(SYSTEMS[:2], utterances=9)
        server = self.serve("--selector", "merge-random", "--epsilon", 0.5, "--patience", 1000)
        states = [Listener(server, f"gone{k}").post("next")["state"] for k in range(9)]
        self.assertEqual(states[-1], "wait")
        Listener(server, "honest").finish()
        self.assertIn("best first: middle-system", server.page())

    def test_a_wait_ends_with_a_code(self):
        self.make_audio(SYSTEMS[:2], seconds=5, utterances=1, rate=8000)
        server = self.serve("--selector", "merge-random", "--epsilon", 0.5, "--patience", 0.2)
        for k in range(9):
            Listener(server, f"listening{k}").post("next")
        waiter = Listener(server, "waiter")
        self.assertEqual((waiter.finish()[0], waiter.outcome), ("T", "too_late"))

    def test_one_trial_does_not_reveal_the_sides_of_the_next(self):
        self.make_audio(SYSTEMS[:2], utterances=80)
        person = Listener(self.serve("--trials", 80), "one")
        person.finish()
        first = [a[0] for a, _ in person.heard]
        self.assertIn(
            sum(x == y for x, y in zip(first[::2], first[1::2], strict=True)), range(3, 38)
        )
        self.assertEqual(self.ranking()["preferences"][0]["wins"], 80)

    def test_a_baseline_test_ends_by_its_verdicts(self):
        self.make_audio(utterances=10)
        flags = ["--aim", "baseline", "--baseline", "middle-system", "--win-chance", 0.7]
        server = self.serve(*flags, "--trials", 6)
        Listener(server, "first").finish()
        self.assertRegex(server.page(), r"Still needed.*about \d+ votes, from \d+ listeners")
        for k in range(20):
            Listener(server, f"p{k}").finish()
        self.assertIn(
            "best-system is better, worst-system is worse", server.stop() + self.serve().page()
        )
        verdicts = {s["name"]: s["verdict"] for s in self.ranking()["systems"]}
        self.assertEqual(verdicts, dict(zip(SYSTEMS, ("worse", None, "better"), strict=True)))
        self.assertEqual(self.export("--listeners")[-1]["outcome"], "too_late")

    def test_the_owner_can_set_a_listener_aside(self):
        server = self.serve("--trials", 3)
        Listener(server, "one").finish()
        for action, flagged in (("set-aside", "true"), ("restore", "false")):
            self.assertIn(f"action={action}/0", server.page())
            self.assertEqual(server.send(f"{server.owner}{action}/0", "").status, 303)
            self.assertEqual({row["flagged"] for row in self.export()}, {flagged})
        self.assertEqual(server.send(server.owner + "set-aside/1", "").status, 404)
        self.assertEqual(server.send("/owner/x/set-aside/0", "").status, 403)

    def test_a_vote_needs_both_clips_and_the_time_to_hear_them(self):
        self.make_audio(utterances=1, seconds=30)
        person = Listener(self.serve(), "hasty")
        trial = person.post("next")["trial"]
        for side in "ab":
            self.assertEqual(person.post("vote", trial=trial, winner="a")["status"], 422)
            person.server.send(f"/audio/{trial}/{side}")
        self.assertEqual(person.post("vote", trial=trial, winner="a")["status"], 425)
        self.assertEqual(self.export(), [])

    def test_a_tie_is_optional(self):
        for flags, status in (((), 400), (("--ties",), 200)):
            person = Listener(self.serve(*flags), "unsure")
            turn = person.post("next")
            person.play(turn)
            self.assertEqual(person.vote(turn, "tie")["status"], status)
            person.server.stop()
        self.assertEqual([row["winner"] for row in self.export()], ["tie"])

    def test_a_missed_check_flags_every_vote_of_the_listener(self):
        server = self.serve("--trials", 6, "--checks", 2, "--budget", 15)
        people = [Listener(server, name) for name in ("careless", "careful", "last")]
        for person in people:
            person.finish(careful=person.name != "careless")
            self.assertEqual(sum(None in clips for clips in person.heard), 2)
        self.assertEqual(
            [(row["listener"], row["flagged"]) for row in self.export()],
            [("careless", "true")] * 6 + [("careful", "false")] * 6 + [("last", "false")] * 3,
        )
        self.assertEqual([p.outcome for p in people], ["failed_checks", "completed", "completed"])
        self.assertIn("6 rows marked as flagged", " ".join(self.ranking()["notes"]))
        flagged = server.page().split("Flagged listeners")[1].split("<h2>")[0]
        self.assertIn("careless", flagged)
        self.assertNotIn("careful", flagged)

    def test_the_first_check_comes_early(self):
        self.make_audio(utterances=9)
        server = self.serve("--trials", 25, "--checks", 1)
        for k in range(5):
            person = Listener(server, f"p{k}")
            person.finish()
            self.assertTrue(any(None in clips for clips in person.heard[:5]))

    def test_flagged_votes_do_not_end_a_duel(self):
        self.make_audio(SYSTEMS[:2], utterances=9)
        server = self.serve("--selector", "merge-random", "--rule", "wald", "--checks", 1)
        Listener(server, "careless").finish(careful=False)
        self.assertIn("wants more votes", server.page())
        Listener(server, "careful").finish()
        self.assertIn("best first: middle-system, worst-system", server.page())

    def test_a_preview_records_nothing(self):
        server = self.serve("--trials", 3, "--checks", 1)
        before = self.database.read_bytes()
        person = Listener(server, "owner", server.owner + "preview/")
        self.assertEqual(person.finish(), "PREVIEW")
        self.assertEqual(len(person.heard), 4)
        self.assertIsNotNone(identity(server.send(person.root + "audio/volume").body))
        self.assertIn("0 listeners", server.page())
        self.assertEqual(self.database.read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
