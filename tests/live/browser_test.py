"""Both pages in headless Chromium. PREFRANK_SCREENSHOTS names a folder for pictures of them."""

import contextlib
import os
import shutil
import sqlite3
import sys
import unittest

from harness import EXAMPLES, SYSTEMS, Listener, LiveTest, quietest_tone

try:
    from selenium import webdriver
    from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None

DRIVER = shutil.which("chromedriver")


class Browser(LiveTest):
    def setUp(self):
        super().setUp()
        self.make_audio(seconds=0.25)
        options = webdriver.ChromeOptions()
        for flag in (
            "headless",
            "no-sandbox",
            "mute-audio",
            "disable-dev-shm-usage",
            "no-proxy-server",
        ):
            options.add_argument("--" + flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        self.browser = webdriver.Chrome(service=Service(DRIVER), options=options)
        self.addCleanup(self.browser.quit)

    def part(self, name):
        return self.browser.find_element("id", name)

    def until(self, condition):
        WebDriverWait(
            self.browser, 60, 0.05, [StaleElementReferenceException, NoSuchElementException]
        ).until(lambda _: condition())

    def press(self, name):
        self.until(lambda: self.part(name).is_displayed() and self.part(name).is_enabled())
        self.part(name).click()

    def keys(self, text):
        webdriver.ActionChains(self.browser).send_keys(text).perform()

    def begin(self, link):
        self.browser.get(link)
        self.press("play-volume")
        self.press("start")

    def check_layout(self, name):
        for width, height in ((360, 700), (1280, 800)):
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 400}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            self.assertLessEqual(
                self.browser.execute_script("return document.documentElement.scrollWidth"), width
            )
            if folder := os.environ.get("PREFRANK_SCREENSHOTS"):
                size["height"] = self.browser.execute_script(
                    "return document.documentElement.scrollHeight"
                )
                self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
                self.browser.save_screenshot(f"{folder}/{name}-{width}.png")

    def test_from_the_link_to_the_code(self):
        flags = ["--trials", 3, "--ties", "--code", "<i>DONE</i>", "--budget", 20]
        server = self.serve(*flags, "--instructions", "Judge the <b>sound</b>,\nnot the words.")
        self.browser.get(server.links["listener"] + "?PROLIFIC_PID=p%261&STUDY_ID=s")
        self.until(self.part("play-volume").is_enabled)
        self.assertEqual(self.part("instructions").text, "Judge the <b>sound</b>,\nnot the words.")
        self.assertFalse(self.part("start").is_enabled())
        self.check_layout("intro")
        self.press("play-volume")
        self.press("start")
        self.press("vote-a")
        self.until(lambda: "Pair 2 " in self.part("count").text)
        self.browser.refresh()
        self.until(
            lambda: "Pair 2 " in self.part("count").text and self.part("play-a").is_enabled()
        )
        self.keys("a")
        self.until(lambda: self.part("vote-b").is_enabled())
        self.check_layout("trial")
        self.keys("2")
        self.press("vote-tie")
        self.until(lambda: self.part("code").text == "<i>DONE</i>")
        self.check_layout("done")
        self.browser.refresh()
        self.until(lambda: self.part("code").text == "<i>DONE</i>")
        self.assertEqual(
            [entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"], []
        )
        votes = [(row["listener"], row["winner"]) for row in self.export()]
        self.assertEqual(votes, [("p&1", "a"), ("p&1", "b"), ("p&1", "tie")])

        Listener(server, "second").finish()
        self.browser.get(server.links["owner"])
        self.assertIn(
            "6 votes of a budget of 20", self.browser.find_element("tag name", "body").text
        )
        self.check_layout("owner")
        self.browser.find_element("link text", "Preview the test").click()
        self.until(lambda: self.part("preview").is_displayed())

    def last_question(self):
        """Its kind, token and right answer, from the database."""
        with contextlib.closing(sqlite3.connect(self.database)) as file:
            query = "SELECT kind, text, result FROM entries ORDER BY id DESC LIMIT 1"
            return file.execute(query).fetchone()

    def take_study(self, name, keys_for_a, keys_for_b):
        """From the consent to the return link, by keyboard from the first trial on."""
        self.make_audio((*SYSTEMS, "target"), seconds=0.05)
        server = self.serve("--study", EXAMPLES / f"{name}.toml", "--trials", 2)
        self.browser.get(server.links["listener"] + "?PROLIFIC_PID=p1&STUDY_ID=st&SESSION_ID=se")
        self.until(self.part("agree").is_displayed)
        self.check_layout(f"{name}-consent")
        self.keys(Keys.TAB + Keys.ENTER)
        if name == "naturalness":
            self.until(self.part("survey").is_displayed)
            self.keys(Keys.TAB + " " + Keys.TAB + "<b>mine</b>")
            self.check_layout(f"{name}-survey")
            self.keys(Keys.ENTER)
        self.press("play-volume")
        self.press("start")
        answered = set()

        def is_open():
            ready = self.part("trial").is_displayed() and not self.part("answers").get_property(
                "disabled"
            )
            return ready and self.last_question()[1] not in answered | {""}

        while True:
            self.until(lambda: self.part("done").is_displayed() or is_open())
            if self.part("done").is_displayed():
                break
            kind, token, right = self.last_question()
            answered.add(token)
            if kind == 8:
                keys = str(quietest_tone(server.send(f"/audio/{token}/tones").body))
            else:
                keys = keys_for_b if right < 0 else keys_for_a
            self.keys(keys[:-1])
            self.check_layout(f"{name}-{'tones' if kind == 8 else 'trial'}")
            self.keys(keys[-1])
        self.check_layout(f"{name}-done")
        self.assertTrue(self.part("return").get_attribute("href").endswith("?cc=COMPLETED"))
        (row,) = self.export("--listeners")
        found = [row[key] for key in ("outcome", "consent", "study_id", "session_id", "missed")]
        self.assertEqual(found, ["completed", "true", "st", "se", "0"])
        self.assertEqual([e for e in self.browser.get_log("browser") if e["level"] == "SEVERE"], [])
        return server

    def test_the_naturalness_example(self):
        self.take_study("naturalness", "1", "2")
        self.assertEqual(self.export("--listeners")[0]["equipment"], "<b>mine</b>")

    def test_the_cmos_example(self):
        self.take_study("cmos", "1" + Keys.ENTER, "6" + Keys.ENTER)
        self.assertEqual([row["grade"] for row in self.export()], ["3", "3"])

    def test_the_similarity_example_in_spanish(self):
        server = self.take_study("similarity", "22" + Keys.ENTER, "51" + Keys.ENTER)
        self.assertEqual(self.part("outcome").text, "Ha terminado la prueba.")
        answers = [(row["question"], row["grade"]) for row in self.export()]
        self.assertEqual(answers, [("similarity", "1"), ("naturalness", "-1")] * 2)
        self.browser.get(server.links["owner"])
        self.browser.find_element("tag name", "button").click()
        self.until(lambda: "Restore" in self.browser.page_source)

    def test_a_study_from_right_to_left_keeps_its_texts_as_text(self):
        mark = "<img src=x>"
        study = f"""language = "ar"\ntrials = 1\n[consent]\ntext = "{mark}"
            [[question]]\nname = "q"\ntext = "أيهما أفضل؟ {mark}"
            labels = ["الأول {mark}", "الأول قليلاً", "الثاني قليلاً", "الثاني"]
            [texts]\ntitle = "</title>{mark}"\ncompleted = "{mark}"
            needs_javascript = "</noscript>{mark}"
            """
        self.browser.get(self.serve(*self.study(study)).links["listener"])
        self.assertEqual(self.browser.execute_script("return document.dir"), "rtl")
        self.assertEqual(self.browser.title, "</title>" + mark)
        for name in ("agree", "play-volume", "start"):
            self.press(name)
        self.until(
            lambda: self.part("trial").is_displayed()
            and not self.part("answers").get_property("disabled")
        )
        self.assertEqual(self.browser.switch_to.active_element.get_attribute("id"), "count")
        self.assertEqual(self.browser.find_elements("tag name", "img"), [])
        self.keys("3")
        self.check_layout("arabic")
        self.press("send-answers")
        self.until(lambda: self.part("outcome").text == mark)
        self.assertEqual([row["grade"] for row in self.export()], ["-1"])

    def test_no_vote_before_both_clips_have_ended(self):
        shutil.rmtree(self.audio)
        self.make_audio(seconds=60, rate=8000, utterances=1)
        self.begin(self.serve().links["listener"])
        self.press("play-a")
        self.press("play-b")
        self.keys("12")
        self.assertFalse(
            self.part("vote-a").is_enabled() or self.browser.find_elements("id", "vote-tie")
        )
        self.assertTrue(self.export("--listeners")[0]["listener"].startswith("anonymous-"))

    def test_another_person_and_another_test_start_at_the_instructions(self):
        server = self.serve("--trials", 1)
        self.begin(server.links["listener"])
        self.press("vote-a")
        self.press("another")
        self.until(lambda: self.part("start").is_displayed())
        self.begin(server.links["listener"])
        self.until(self.part("trial").is_displayed)
        self.assertEqual([row["votes"] for row in self.export("--listeners")], ["1", "0"])
        server.stop()
        self.database = self.folder / "second.db"
        self.browser.get(self.serve(port=server.port).links["listener"])
        self.until(self.part("start").is_displayed)

    def test_a_vote_outlasts_a_crash_of_the_server(self):
        server = self.serve("--trials", 2)
        self.begin(server.links["listener"] + "?workerId=W1")
        for reloads in (False, True):
            self.until(lambda: self.part("vote-b").is_enabled())
            server.kill()
            self.press("vote-b")
            self.until(lambda: "Trying again" in self.part("problem").text)
            if reloads:
                self.browser.get("about:blank")
            server = self.serve(port=server.port)
        self.browser.get(server.links["listener"] + "?workerId=W1")
        self.until(lambda: self.part("code").text)
        self.assertEqual([row["winner"] for row in self.export()], ["b", "b"])


if __name__ == "__main__":
    if not webdriver or not DRIVER:
        print("skipped: this needs chromium, chromium-driver and python3-selenium")
        sys.exit(77)
    unittest.main()
