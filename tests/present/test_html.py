import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from exactpma.present import html
from tests.present.examples import NAMES, SCRIPT, verdicts


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def assert_inert(page):
    assert not page.tags & {"script", "img", "link", "i", "iframe"}
    assert all(value.startswith("#") for key, value in page.attributes if key in ("href", "src"))
    assert {*NAMES, SCRIPT, "<b>$a_1$</b>", "</table>", "<i>", "−√(2/3)", "Verdicts"} <= set(page.texts)


def test_text_stays_text_and_nothing_is_fetched():
    page = Page(html.report(verdicts()))
    assert_inert(page)
    assert page.texts.count("(not met)") == 1
    assert any(text.startswith("1 of 2 as expected") for text in page.texts)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser(tmp_path):
    (tmp_path / "report.html").write_text(html.report(verdicts()), "utf-8")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path}/profile"]
    flags += [f"--disable-{feature}" for feature in quiet]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "report.html").as_uri()]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert_inert(Page(page))
    assert "<title>Verdicts</title>" in page
