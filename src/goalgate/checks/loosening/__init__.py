"""The parts of policy-not-weakened. Each compares one kind of thing before and after a change."""
