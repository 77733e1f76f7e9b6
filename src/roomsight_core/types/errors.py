"""The error that users are meant to read."""

from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """Input that cannot be used. The message names the file or value, and the cause."""


def argument(name: str, value: object = None) -> str:
    """An argument as its user would write it: a keyword in Python, an option in a command."""
    if on_command_line.get():
        option = f"--{name.replace('_', '-')}"
        return option if value in (None, True) else f"{option} {value}"
    return f"`{name}`" if value is None else f"`{name}={value}`"


def cause(error: BaseException) -> str:
    """One line on why a library refused its input."""
    from pydantic import ValidationError  # here, so that `--help` does not wait for it

    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        return f"{place}: {first['msg']}" if place else first["msg"]
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return " ".join(str(error).split()) or type(error).__name__
