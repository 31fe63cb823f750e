"""Reading what goalgate reported."""


def messages_by_symbol(result, severity="error"):
    assert result.code in (0, 1), result
    violations = result.data["violations"]
    return {found["symbol"]: found["message"] for found in violations if found["severity"] == severity}


def assert_says(result, severity="error", /, **expected):
    """These symbols are reported, each with these words, and no others."""
    messages = messages_by_symbol(result, severity)
    assert messages.keys() == expected.keys(), result
    for symbol, words in expected.items():
        assert words in messages[symbol], result


def messages_and_remedies(result):
    lines = []
    for violation in result.data["violations"]:
        lines.append(violation["message"])
        lines.extend(violation["remediation"])
    return "\n".join(lines)


def statuses(goal):
    """Each goal's status by its name, from the tree that the workflow commands give."""
    found = {goal["name"]: goal["status"]}
    for child in goal["children"]:
        found.update(statuses(child))
    return found
