"""The manual's commands and examples work as they are written."""

import re
import shutil

import pytest
from support.harness import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
IDENTITY = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (CHECKOUT / "docs" / page).read_text())


def test_the_tutorial_runs(repo, tmp_path):
    shutil.copytree(CHECKOUT / "examples", repo.root / "examples")
    script = re.sub(r"(?m)^(.*)  # exits 1$", r"s=0; \1 || s=$?; test $s = 1", "".join(blocks("tutorial.md", "sh")))
    result = repo.call("sh", "-exc", script, env={**IDENTITY, "TMPDIR": str(tmp_path)})
    assert result.code == 0, result.stdout[-3000:] + result.stderr[-1000:]
    assert "CODE_READY_TO_MERGE is met" in result.stdout


@pytest.mark.parametrize("workflow", blocks("workflows.md", "yaml"), ids=["extends", "own"])
def test_the_example_workflows_load(repo, workflow):
    repo.write({"goalgate.yaml": "layers: {}\n", "workflows/sdlc.yaml": workflow}).commit()
    result = repo.run("start", "work")
    assert result.code == 0, result


def test_every_link_leads_somewhere_and_every_page_is_listed():
    links = {page: re.findall(r"\]\((?!http)([\w./-]+)", page.read_text()) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
