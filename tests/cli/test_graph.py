import re

from support import hostile_text
from support.traces import ORDER, traced_change

from goalgate.reports.diagrams import dot, mermaid
from goalgate.reports.diagrams.model import Diagram, Edge, Node

BRANCHING = """
goalgate: 1
nets:
  main:
    goals:
      DOCS: {gate: 10A}
      CODE: {gate: 10A}
      LEFT: {run: "true"}
      RIGHT: {approval: true}
      end: {terminal: success}
    transitions:
      - {to: DOCS, when: {changed: ["docs/**"]}, gate: 10E}
      - {to: CODE}
      - {from: CODE, to: [LEFT, RIGHT]}
      - {from: [LEFT, RIGHT], to: end}
      - {from: DOCS, to: end}
"""


def arrows(flowchart):
    """Each edge, by the first line of its ends' labels."""
    names = dict(re.findall(r'(?m)^ *(?:subgraph )?(\w+) ?[\[(]+"([^"<]*)', flowchart))
    return {(names[a], names[b]) for a, b in re.findall(r"(?m)^ *(\w+) -\.?->(?:\|.*\|)? (\w+)$", flowchart)}


def test_the_net_shows_branches_forks_and_joins_with_no_change_in_progress(repo):
    repo.write({"goalgate.yaml": "workflow: mine\nlayers: {}", "workflows/mine.yaml": BRANCHING, "a.py": ""})
    result = repo.run("graph")
    assert result.code == 0, result
    expected = "start DOCS,start CODE,CODE fork,fork LEFT,fork RIGHT,LEFT join,RIGHT join,join end,DOCS end"
    assert arrows(result.stdout) == {tuple(pair.split()) for pair in expected.split(",")}
    assert '"when changed docs' in result.stdout
    assert "RIGHT<br>approval" in result.stdout


def test_the_marking_and_the_trace(repo):
    net = traced_change(repo).run("graph", "net", "--format", "dot").stdout
    assert '"&#9679; CLEAN\\ngate 10A, met"' in net
    assert '"CONFIGURED\\ngate 10E, active"' in net
    repo.write({ORDER: "TOTAL = 1"}).run("advance")
    edges = re.findall(r"r(\d) --> r(\d)", repo.run("graph", "trace").stdout)
    assert edges == [("1", "2"), ("1", "3"), ("1", "4"), ("4", "5"), ("4", "7")]


def test_only_offending_imports_between_layers_are_marked(repo):
    repo.write({"pyproject.toml": "", "shop/domain/order.py": "import shop.infrastructure.db"})
    drawn = repo.write({"shop/infrastructure/db.py": "import shop.domain.order"}).run("graph", "layers").stdout
    assert 'infrastructure -->|"1 import"| domain' in drawn
    assert 'domain -->|"1 violation<br>shop.domain.order imports shop.infrastructure.db"| infrastructure' in drawn
    assert re.findall(r"linkStyle (\d)", drawn) == ["1"]
    assert "did you mean 'layers'" in repo.run("graph", "layer").stderr


def test_hostile_labels_stay_inside_their_quotes():
    label = [hostile_text.LINES + '"]; click a call x()\\']
    diagram = Diagram("net", [Node("a", label, children=[Node("b", label)]), Node("c", label)], [Edge("a", "c", label)])
    for text, quoted in ((mermaid.render(diagram), r'"[\w ,\'()./#;-]*"'), (dot.render(diagram), r'"(?:[^"\\]|\\.)*"')):
        assert text.replace("\n", "").isprintable()
        assert not re.search(r'"|click|forged|script', re.sub(quoted, "", text))
