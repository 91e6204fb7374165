"""The check of the audio at the start, and what listeners can learn from a clip."""

import io
import math
import struct
import unittest
import wave

from harness import SYSTEMS, Listener, LiveTest, write_tone


def level(clip):
    samples = [x for (x,) in struct.iter_unpack("<h", clip[44:])]
    return math.sqrt(sum(x * x for x in samples) / len(samples))


class Audio(LiveTest):
    def test_clips_differ_only_in_their_samples(self):
        write_tone(self.audio / SYSTEMS[0] / "proverb.wav", 0, 0, seconds=0.05, rate=8000)
        tagged = self.audio / SYSTEMS[1] / "proverb.wav"
        write_tone(tagged, 1, 0, seconds=0.05, rate=24000, channels=2)
        plain = tagged.read_bytes()
        tag = b"LIST" + struct.pack("<I", 26) + b"INFOINAM\x0e\0\0\0" + b"middle-system\0"
        tagged.write_bytes(b"RIFF" + struct.pack("<I", len(plain) + 26) + plain[8:] + tag)
        server = self.serve()
        turn = Listener(server, "curious").post("next")
        replies = [server.send(f"/audio/{turn['trial']}/{side}") for side in "ab"]
        self.assertIn(plain, [reply.body for reply in replies])
        for reply in replies:
            with wave.open(io.BytesIO(reply.body)) as clip:
                self.assertEqual(clip.getparams()[:3], (2, 2, 24000))
                self.assertAlmostEqual(clip.getnframes(), 1204, delta=2)
        replies += [server.send(path) for path in ("/", "/api/test", "/audio/volume")]
        seen = str(turn) + str([(reply.getheaders(), reply.body) for reply in replies])
        for word in (*SYSTEMS, "proverb", "Last-Modified", "ETag"):
            self.assertNotIn(word, seen)

    def test_missing_and_loud_clips_are_named(self):
        self.make_audio()
        (self.audio / SYSTEMS[0] / "sentence1.wav").unlink()
        write_tone(self.audio / SYSTEMS[2] / "sentence3.wav", 2, 3, level=12000)
        server = self.serve()
        person = Listener(server, "one")
        person.finish()
        self.assertEqual(len(person.heard), 10)
        notes = server.stop()
        self.assertIn("never asked: worst-system/sentence1\n", notes)
        self.assertIn("out): best-system/sentence3 (+12 dB)\n", notes)

    def test_a_quiet_system_is_named(self):
        self.make_audio()
        for u in range(4):
            write_tone(self.audio / SYSTEMS[0] / f"sentence{u}.wav", 0, u, level=150)
        self.assertRegex(self.serve().stop(), r"much quieter.*worst-system/sentence0 \(-26 dB\)")

    def test_pauses_do_not_count_toward_a_level(self):
        write_tone(self.audio / "plain/u.wav", 0, 0, seconds=4)
        write_tone(self.audio / "pausing/u.wav", 1, 0, seconds=4)
        with wave.open(str(self.audio / "pausing/u.wav")) as clip:
            form, frames = clip.getparams(), clip.readframes(clip.getnframes())
        with wave.open(str(self.audio / "pausing/u.wav"), "wb") as clip:
            clip.setparams(form)
            clip.writeframes(frames + bytes(3 * len(frames)))
        person = Listener(self.serve("--match-levels"), "one")
        a, b = (level(clip[:100_044]) for clip in person.play(person.post("next")))
        self.assertAlmostEqual(a / b, 1, delta=0.03)  # By root mean square, it would be 2.

    def test_levels_can_be_matched(self):
        write_tone(self.audio / "quiet/u.wav", 0, 0, level=2000)
        write_tone(self.audio / "loud/u.wav", 1, 0, level=20000)
        person = Listener(self.serve("--match-levels"), "one")
        a, b = map(level, person.play(person.post("next")))
        self.assertAlmostEqual(a, b, delta=1)
        self.assertLess(a, 2000)

    def test_unreadable_clips_are_all_named_and_nothing_starts(self):
        self.make_audio()
        (self.audio / SYSTEMS[0] / "sentence0.wav").write_text("not audio")
        write_tone(self.audio / SYSTEMS[1] / "sentence1.wav", 0, 0, level=0)
        write_tone(self.audio / SYSTEMS[2] / "sentence2.wav", 0, 0, channels=3)
        message = self.refusal()
        for cause in ("0.wav: is corrupt", "1.wav: is silent", "2.wav: has more than 2 channels"):
            self.assertIn(cause, message)
        self.assertFalse(self.database.exists())

    def test_a_system_with_its_own_file_names_is_refused(self):
        self.make_audio()
        write_tone(self.audio / "odd/odd_sentence0.wav", 3, 0)
        self.assertIn("cannot be compared: odd;", self.refusal())

    def test_a_listener_whose_clip_is_gone_gets_the_code(self):
        person = Listener(self.serve("--patience", 0), "one")
        turn = person.post("next")
        self.audio.rename(self.folder / "moved")
        self.assertEqual(person.server.send(f"/audio/{turn['trial']}/a").status, 500)
        self.assertEqual(person.post("next")["state"], "done")
        self.assertIn("there is no such file", person.server.page())

    def test_a_test_does_not_go_on_with_other_audio(self):
        server = self.serve()
        for system in SYSTEMS:
            for u in range(4):
                write_tone(self.audio / system / f"sentence{u}.wav", 7, u)
        reply = server.send("/audio/volume")
        self.assertEqual(reply.status, 500)
        self.assertNotIn(b"system", reply.body)
        self.assertIn("has changed since the test began", server.stop())
        self.make_audio()
        self.audio = self.audio.rename(self.folder / "moved")
        self.serve().stop()
        write_tone(self.audio / SYSTEMS[0] / "sentence0.wav", 7, 0)
        (self.audio / SYSTEMS[1] / "sentence0.wav").rename(self.audio / SYSTEMS[1] / "other.wav")
        message = self.refusal()
        for change in ("worst-system/sentence0 has changed", "sentence0 is gone", "other is new"):
            self.assertIn(change, message)


if __name__ == "__main__":
    unittest.main()
