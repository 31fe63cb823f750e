"""Instrumented functions ask here whether to do nothing, and so leave word of which test reached them."""

from __future__ import annotations

import json
import os

# Read once, since a test may clear the environment.
_GUTTED = os.environ.get("GOALGATE_GUTTED")
_LOG = os.environ.get("GOALGATE_REACHED")
_logged: set[tuple[str, str]] = set()
# Not the built-in `open`, which tests often patch.
_open, _write, _close = os.open, os.write, os.close


def gutted(function: str) -> bool:
    if _LOG:
        # goalgate: ignore[no-test-doubles-in-production] this module runs only inside the checked project's tests
        entry = function, os.environ.get("PYTEST_CURRENT_TEST", "")
        if entry not in _logged:
            _logged.add(entry)
            descriptor = _open(_LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            _write(descriptor, _encode(entry).encode() + b"\n")
            _close(descriptor)
    return function == _GUTTED


_encode = json.JSONEncoder().encode
