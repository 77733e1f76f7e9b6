"""What every public function has in common."""

import inspect
import os
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from roomsight_core.datasets.class_map import ClassMap, parse_classes
from roomsight_core.types.errors import InputError, argument
from roomsight_core.utils.process import no_telemetry

P = ParamSpec("P")
T = TypeVar("T")
StrPath = str | os.PathLike[str]
Classes = StrPath | Sequence[str] | Mapping[str, str | Sequence[str]]
"""As the command's text; a YAML file; names to keep; or each class with the names for it."""


def library_call(function: Callable[P, T]) -> Callable[P, T]:
    """Checks the arguments against their annotations, and keeps telemetry off meanwhile."""
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        named = signature.bind(*arguments, **keywords).arguments
        try:
            with no_telemetry:
                return checked(**named)  # type: ignore[call-arg]
        except ValidationError as error:
            if error.title != function.__name__:
                raise
            first = error.errors()[0]
            reason = f"{first['msg'].lower()}, not {reprlib.repr(first['input'])}"
            raise InputError(f"{argument(str(first['loc'][0]))}: {reason}") from None

    return call


def as_path(value: StrPath) -> Path:
    return Path(os.path.expanduser(value))


def as_paths(value: StrPath | Sequence[StrPath] | None) -> list[Path]:
    """One or several."""
    return (
        [as_path(value)] if isinstance(value, str | os.PathLike) else [*map(as_path, value or ())]
    )


def as_class_map(classes: Classes | None) -> ClassMap | None:
    if classes is None or isinstance(classes, str | os.PathLike):
        return parse_classes(None if classes is None else os.path.expanduser(classes))
    groups = classes if isinstance(classes, Mapping) else dict.fromkeys(classes, ())
    return ClassMap({name: [v] if isinstance(v, str) else list(v) for name, v in groups.items()})
