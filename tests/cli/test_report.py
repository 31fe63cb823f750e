import html
import json
import os
import re
import shutil

import pytest
from support import hostile_text
from support.harness import CHECKOUT, Repo
from support.traces import traced_change

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files"
)
# The page's policy lets no other script run in it, so a page around it uses the filters as a person would.
DRIVER = """<iframe src="page.html"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, form = page.getElementById("filters");
  const visible = () => [...page.querySelectorAll("article")].filter((a) => a.offsetHeight).map((a) => a.dataset.check);
  const filtered = (name, value) => {
    form.reset();
    form.elements[name].value = value;
    form.elements[name].dispatchEvent(new Event("input", {bubbles: true}));
    return visible();
  };
  seen.textContent = JSON.stringify({
    all: visible(), byCheck: filtered("check", "dependency-direction"), byWords: filtered("words", "GPT-4o"),
    warnings: filtered("severity", "warning"), title: page.title, text: page.body.textContent,
    scripts: page.scripts.length, fetching: page.querySelectorAll("[src], [href]").length,
    styled: frames[0].getComputedStyle(page.querySelector("section")).borderRadius,
    offending: page.querySelectorAll("#layers polyline.bad").length,
    active: page.querySelectorAll("#net rect.current").length, events: page.querySelectorAll("#timeline li").length,
  });
};
</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
def test_the_page_works_in_a_browser_and_hostile_text_stays_text(repo, tmp_path):
    traced_change(repo).write(hostile_text.PROJECT).run("advance")
    assert repo.run("report", "--output", "../page.html").code == 0
    driver = tmp_path / "driver.html"
    driver.write_text(DRIVER)
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = repo.call(CHROMIUM, *flags, "--dump-dom", driver.as_uri()).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*)</pre>', dom)[1]))
    assert "<script>document.title='owned'</script>" in seen.pop("text")
    assert seen == {
        "all": ["dependency-direction", "no-hard-coded-providers"],
        "byCheck": ["dependency-direction"],
        "byWords": ["no-hard-coded-providers"],
        "warnings": [],
        "title": "goalgate: project",
        "scripts": 1,
        "fetching": 0,
        "styled": "8px",
        "offending": 1,
        "active": 2,
        "events": 6,
    }


def test_the_example_has_the_promised_faults_and_a_page_without_git_or_a_change(tmp_path):
    shop = Repo(shutil.copytree(CHECKOUT / "examples/shop", tmp_path / "shop", ignore=shutil.ignore_patterns(".*")))
    found = shop.json("check")
    assert {violation["gates"][0] for violation in found.errors} >= {"10A", "10B", "10D", "10E", "10F"}
    assert "tests-assert-something" in found.blocked_by
    assert shop.call("pytest", "-q").code == 0
    page = shop.read(shop.json("report").data["path"])
    assert page.count("<article") == len(found.data["violations"])
    assert "READY_TO_MERGE" in page
    assert "No change is in progress" in page
    assert not re.search(r"https?:|src=|href=|@import", page)


def test_no_page_is_written_when_goalgate_could_not_judge(repo):
    result = repo.write({"goalgate.yaml": "layrs: {}"}).run("report", "--output", "page.html")
    assert result.code == 2
    assert not (repo.root / "page.html").exists()
