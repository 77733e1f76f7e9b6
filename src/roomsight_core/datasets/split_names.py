"""Which folder and file names stand for a split."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

SPLIT_WORDS = {
    **dict.fromkeys(["train", "training", "trainval"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
NEUTRAL_WORD = re.compile(
    "(annotation|data|dataset|file|image|img|instance|label|photo|set|split|xml)s?"
    "|coco|colou?r|depth|dev|dir|folder|json|mini|obj|rgb|txt|v|voc|yolo"
)


class SplitNames:
    """`valid` and `instances_val2017` are splits. `test_tube` is one only beside `train_tube`, and
    `mugs_val` only beside another split."""

    def __init__(self, names: Iterable[str]) -> None:
        parsed = {name: each for name in set(names) if (each := _parsed(name))}
        splits_by_rest: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for split, rest, _ in parsed.values():
            splits_by_rest[rest].add(split)
        plain = splits_by_rest[()]
        self._splits = {
            name: split
            for name, (split, rest, last) in parsed.items()
            if not rest or len(splits_by_rest[rest]) > 1 or (last and plain and split not in plain)
        }

    def __call__(self, names: Sequence[str]) -> str | None:
        """The split of the first of these that is a bare split word, or else any split's name."""
        found = [name for name in map(str.casefold, names) if name in self._splits]
        return self._splits[min(found, key=lambda name: len(_words(name)) > 1)] if found else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name)


def _parsed(name: str) -> tuple[str, tuple[str, ...], bool] | None:
    """The split word in a name, the other words that say something, and whether it is the last."""
    words = [word for word in _words(name) if not NEUTRAL_WORD.fullmatch(word)]
    word = next((word for word in words if word in SPLIT_WORDS), None)
    return (
        (SPLIT_WORDS[word], tuple(each for each in words if each != word), word == words[-1])
        if word
        else None
    )
