from support.marked import marks_in, reported
from support.overlays import PORTS_AND_ADAPTERS
from support.sample import FLAT_SHOP

SERVICE = """from shop.infrastructure import Smtp
class Checkout:
    def __init__(self, größe, mailer: Smtp):
        self.llm.ask("é", model="gpt-4o")
class ParserFactory:
    def create(self) -> Checkout: ...
"""
SAVED_AS = {
    "bom": SERVICE.encode("utf-8-sig"),
    "crlf": SERVICE.replace("\n", "\r\n").encode(),
    "cr": SERVICE.replace("\n", "\r").encode(),
    "form_feed": SERVICE.replace("class", "\fclass").encode(),
    "tabs": SERVICE.replace("    ", "\t").encode(),
    "latin": b"# -*- coding: latin-1 -*-\n" + SERVICE.encode("latin-1"),
    "separators": SERVICE.replace("Smtp\n", "Smtp  # \u2028 \x85 \x0b\n", 1).encode(),
}
NEWER = {
    "plain": "",
    "alias": "type Pair[T: (int, str) = int] = tuple[T, T]",
    "generic": "def first[\n  T: int,  # é\n  *Ts, **P\n](x: T) -> T: ...\nclass Box[T]: ...\nclass Bag[T](Box): ...",
    "nested": 'text = f"{row["é"]!r:>{width}} {f"{1}"} {"\\n".join(\n    rows  # all\n)}"',
    "template": 'text = t"hello {name}" t"!"',
    "handlers": "try:\n    pass\nexcept ValueError, KeyError:\n    pass",
    "lazy": "lazy import json\nlazy from os import path",
    "unpacking": "flat = [*row for row in rows], {**row for row in rows}",
}


def spans(result, name, lines_before):
    found = [v for v in result.data["violations"] if v["path"] == f"shop/application/{name}.py"]
    return [(v["check"], v["line"] - lines_before, v["excerpt"][v["column"] - 1 :].strip()[:6]) for v in found]


EXPECTED = [
    ("dependency-direction", 1, "from s"),
    ("dependencies-mockable", 3, "mailer"),
    ("no-hard-coded-providers", 4, '"gpt-4'),
    ("factory-names-match-purpose", 6, "def cr"),
]


def test_files_as_people_save_them_give_the_same_findings(repo):
    repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).write(
        {f"shop/application/{name}.py": content for name, content in SAVED_AS.items()}
    )
    result = repo.write({"shop/domain/empty.py": b"", "shop/domain/mark.py": b"\xef\xbb\xbf"}).json("check")
    assert {name: spans(result, name, name == "latin") for name in SAVED_AS} == dict.fromkeys(SAVED_AS, EXPECTED)
    assert "parses" not in result.blocked_by


def test_newer_syntax_moves_no_finding(repo):
    files = {f"shop/application/{name}.py": f"{text}\n{SERVICE}".encode() for name, text in NEWER.items()}
    result = repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).write(files).json("check")
    found = {name: spans(result, name, text.count("\n") + 1) for name, text in NEWER.items()}
    assert found == dict.fromkeys(NEWER, EXPECTED)


def test_newer_syntax_is_judged_too(repo):
    listing = """
        # shop/application/checkout.py
        lazy from shop.infrastructure import Smtp  # error
        type Maybe[T] = Smtp | T
        class Checkout[T]:
            def __init__[U](
                self,
                mailer: Maybe[int],  # error
            ):
                print(f"{ask("é", model="gpt-4o")}")  # error
                print(t"{Smtp()}")  # error
                self.url = f"https://api.openai.com/{row["path"]}"  # error
    """
    assert reported(repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).write(listing).json("check")) == marks_in(listing)


def test_what_does_not_parse_is_located(repo):
    broken = {
        "shop/domain/bytes.py": (b"x = 1\ny = '\xff'\n", 2),
        "shop/domain/coding.py": (b"# coding: nonesuch\n", 1),
        "shop/domain/deep.py": (b"x = " + b"(" * 5000 + b")" * 5000, 1),
        "shop/domain/late.py": (b"type A = int\n\n\n\n\ndef f(:\n    pass\n", 6),
        "shop/domain/merge.py": (b"x = 1\n<<<<<<< HEAD\n", 2),
        "shop/domain/near.py": (b"type A = int\nx = = 1\n", 2),
        "shop/domain/nul.py": (b"\0", 1),
        "shop/domain/old.py": (b"\nprint 'x'\n", 2),
    }
    result = repo.write({path: content for path, (content, _) in broken.items()}).json("check")
    assert (result.code, result.places("parses")) == (1, [(path, line) for path, (_, line) in broken.items()])


def test_samples_and_templates_that_do_not_parse_only_warn_and_only_on_request(repo):
    listing = """
        # tests/fixtures/broken.py
        def (:  # warning
        # tests/test_broken.py
        def (:  # error
        # tools/templates/client.py
        {% for name in names %}  # warning
        # tools/templates/hook.py
        #!/bin/bash
        make all of it  # warning
        # shop/domain/templates/letter.py
        {% for name in names %}  # error
    """
    assert reported(repo.write(listing).json("check", "--check", "parses")) == marks_in(listing)
    assert repo.json("check").places(severity="warning") == []
