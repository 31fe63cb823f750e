"""Projects with a workflow of their own."""


def with_workflow(repo, workflow, start=True):
    repo.write(
        {"goalgate.yaml": "layers: {}\nworkflow: own\n", "workflows/own.yaml": workflow, ".gitignore": "*.log\n"}
    )
    repo.commit().git("switch", "-qc", "work")
    if start:
        assert (result := repo.run("start", "work")).code == 0, result
    return repo


def net(goals, transitions):
    lines = ["nets:", "  main:", "    goals:", *(f"      {goal}" for goal in goals), "    transitions:"]
    return "\n".join([*lines, *(f"      - {{{transition}}}" for transition in transitions)]) + "\n"


END = "Z: {terminal: success}"


def needs(name):
    """A goal that holds while the file of its name, in lower case, exists."""
    return f"{name}: {{run: test -f {name.lower()}, reads: [/{name.lower()}], budget: 2}}"
