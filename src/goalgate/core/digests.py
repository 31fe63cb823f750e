"""Short names for content, to tell whether it has changed."""

from blake3 import blake3

_DIGEST_BYTES = 16


def digest(*parts: object) -> str:
    """For the cache, which every edit reads: hashlib would add a twentieth to its time, by loading OpenSSL."""
    return blake3(_joined(parts)).hexdigest(_DIGEST_BYTES)


def lasting_digest(*parts: object) -> str:
    """For what is kept in a trace or a report. It is part of their formats, so it never changes."""
    from hashlib import blake2b

    return blake2b(_joined(parts), digest_size=_DIGEST_BYTES).hexdigest()


def _joined(parts: tuple[object, ...]) -> bytes:
    return b"\0".join(part if isinstance(part, bytes) else ascii(part).encode() for part in parts)
