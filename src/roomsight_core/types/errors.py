"""The error that users are meant to read."""

from pydantic import ValidationError


class InputError(ValueError):
    """Input that cannot be used. The message names the file or value, and the cause."""


def cause(error: Exception) -> str:
    """One line on why a library refused its input."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        return f"{place}: {first['msg']}" if place else first["msg"]
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return " ".join(str(error).split()) or type(error).__name__
