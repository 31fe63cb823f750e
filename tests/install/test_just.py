import pytest
from support.harness import BIN, CHECKOUT, GOALGATE, Repo
from support.sample import BAD_IMPORT, PRICES, SHOP

JUST = str(BIN / "just")


@pytest.fixture
def shop(tmp_path):
    return Repo(tmp_path / "it's my shop").write(SHOP).commit()


def test_recipes_take_any_file_name_from_any_folder(shop):
    assert shop.run("install", "just").code == 0
    odd = "-a b'$(touch hit)\".py"
    shop.write({f"src/shop/domain/{odd}": BAD_IMPORT})
    result = shop.call(JUST, "validate-edit", odd, "--format", "json", cwd="src/shop/domain")
    assert result.code == 1 and result.places() == [(f"src/shop/domain/{odd}", 1)]
    assert not list(shop.root.rglob("hit"))
    assert shop.call(JUST, "validate-edit", PRICES).code == 0
    assert shop.call(JUST, "check").code == 1


def test_the_workflow_recipes_give_goalgate_s_own_answers(shop):
    shop.run("install", "just")
    shop.commit().git("switch", "-qc", "topic")
    assert shop.run("start", "topic").code == 0
    assert shop.call(JUST, "status", "--format", "json").data["state"] == shop.json("status").data["state"]
    assert shop.call(JUST, "advance", "--format", "json").blocked_by == {"intent-stated"}
    assert (
        shop.call(JUST, "ci", "--format", "json").data["verdict"] == shop.json("ci", "--base", "main").data["verdict"]
    )
    missing = shop.call(JUST, "ci", "no-such-base")
    assert missing.code == 2 and "no-such-base" in missing.text


def test_the_venv_is_searched(shop):
    shop.run("install", "just")
    (shop.root / ".venv/bin").mkdir(parents=True)
    (shop.root / ".venv/bin/goalgate").symlink_to(GOALGATE)
    assert shop.call(JUST, "check", cwd="src", env={"PATH": "/usr/bin:/bin"}).code == 0


def test_their_recipes_keep_their_names_and_their_place(shop):
    theirs = b"# ours\r\nimport 'more.just'\r\nalias ci := check\r\nadvance := 'x'\r\n\r\ncheck:\r\n\t@echo theirs"
    shop.write({"Justfile": theirs, "more.just": "@status a='b':\n  echo fine\n"})
    assert "goalgate-check" in shop.run("install", "just").stdout
    written = (shop.root / "Justfile").read_bytes()
    assert written.startswith(theirs) and written.count(b"\n") == written.count(b"\r\n")
    recipes = set(shop.call(JUST, "--summary").stdout.split())
    assert recipes == {
        "check",
        "status",
        "advance",
        "validate-edit",
        "goalgate-check",
        "goalgate-status",
        "goalgate-ci",
    }
    assert shop.call(JUST).stdout == "theirs\n" and shop.call(JUST, "goalgate-check").code == 0
    shop.run("install", "just")
    assert (shop.root / "Justfile").read_bytes() == written


def test_our_own_justfile_has_what_install_writes(shop):
    shop.run("install", "just")
    assert shop.read("justfile") in (CHECKOUT / "justfile").read_text(encoding="utf-8")


def test_a_new_justfile_in_a_subproject_hides_none_of_the_recipes_above(tmp_path):
    top = Repo(tmp_path / "top").write({"justfile": "test:\n    @echo tested\ncheck:\n    @echo checked\n"})
    project = Repo(top.root / "shop").write(SHOP)
    top.commit()
    assert project.run("install", "just").code == 0
    assert [project.call(JUST, *recipe).stdout for recipe in ([], ["test"], ["check"])] == [
        "tested\n",
        "tested\n",
        "checked\n",
    ]
    assert project.call(JUST, "goalgate-check").code == 0
