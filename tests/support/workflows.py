"""The text and the files of a project's own workflow."""

END = "Z: {terminal: success}"


def net(goals, transitions):
    """A workflow with one goal or transition on each line, so that a test can tell the line of an error."""
    lines = ["nets:", "  main:", "    goals:"]
    lines += [f"      {goal}" for goal in goals]
    lines.append("    transitions:")
    lines += [f"      - {{{transition}}}" for transition in transitions]
    return "\n".join(lines) + "\n"


def needs(name):
    """A goal that holds while the file of its name, in lower case, exists."""
    return f"{name}: {{run: test -f {name.lower()}, reads: [/{name.lower()}], budget: 2}}"


def workflow_files(workflow, config=""):
    """The files that make a project follow this workflow. `config` is the rest of goalgate.yaml."""
    return {"goalgate.yaml": f"workflow: own\n{config}", "workflows/own.yaml": workflow}


def workflow_of_checks(*gates, config="", workflow_keys=""):
    """The files of a workflow that runs only the chosen checks, so that a test pays for no others.

    Each gate is a comma-separated list of checks. The gates lead, in order, to the goals G0, G1 and so on.
    `workflow_keys` is more YAML for the top level of the workflow, such as its `spec:`.
    """
    goals, transitions = [], []
    gates_file = "goalgate: 1\ngates:\n"
    for number, checks in enumerate(gates):
        gates_file += f"  g{number}: {{checks: [{checks}]}}\n"
        if number == len(gates) - 1:
            goals.append(f"G{number}: {{terminal: success}}")
        else:
            goals.append(f"G{number}: {{}}")
        if number == 0:
            transitions.append("to: G0, gate: g0")
        else:
            transitions.append(f"from: G{number - 1}, to: G{number}, gate: g{number}")
    workflow = f"goalgate: 1\ngoal: DONE\nbudget: 50\n{workflow_keys}{net(goals, transitions)}"
    return workflow_files(workflow, config) | {"gates/chosen.yaml": gates_file}
