"""Random histories of commands, edits by other tools, kills, and two commands at once."""

import os
import random
import re
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import roomsight
from drone_collector_ros.store import review
from drone_collector_ros.store.edits import remove_samples
from roomsight_core.types.errors import InputError
from squares import BOXES, edit_files, labels, renumber, stringify, strip

NAMES = {"red": ["mug", "cup"], "green": ["jar", "tin"]}
CAPTURED = re.compile(r"(\w+)-\w+-(\d{7})\.jpg")
life = threading.local()


class Killed(BaseException):
    pass


def count_writes(event, arguments):
    """After its last allowed write, a thread can change nothing more, not even to tidy up."""
    changes = event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.rmtree")
    if getattr(life, "writes", None) is not None and (
        changes or (event == "open" and arguments[2] & os.O_CREAT)
    ):
        life.writes -= 1
        if life.writes < 0:
            raise Killed


sys.addaudithook(count_writes)


def attempt(action, writes):
    life.writes = writes
    try:
        action()
    except InputError as error:
        assert re.search("in use by another|no sample|not a dataset", str(error))
    except Killed:
        pass
    finally:
        life.writes = None


def pictures(root):
    """How many files hold each captured frame, wherever they are."""
    found = (path for path in root.rglob("*.jpg") if ".staging" not in str(path))
    return Counter(match.groups() for path in found if (match := CAPTURED.fullmatch(path.name)))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 6))))
def test_no_picture_is_lost_or_doubled_and_no_box_changes_class(label, tmp_path, seed):
    rng, seen = random.Random(seed), set()

    def remove(place):
        if listed := review.samples(tmp_path):
            remove_samples(tmp_path, [listed[place % len(listed)].file])

    def any_command():
        colour = rng.choice(list(BOXES))
        name = rng.choice(NAMES[colour])
        options = {
            "shift": rng.randrange(2),
            "every": rng.choice([1, 2, 3]),
            "refine": rng.random() < 0.7,
        }
        labelling = partial(
            label, colour, name, rng.randrange(2), filters="flip,shadow,none", **options
        )
        action = rng.choice(
            [labelling] * 3
            + [partial(roomsight.refine, tmp_path), partial(remove, rng.randrange(99))]
        )
        return action, rng.choice([None, None, rng.randrange(30), rng.randrange(400)])

    for _ in range(8):
        commands = [any_command() for _ in range(rng.choice([1, 1, 2]))]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: attempt(*each), commands))
        if rng.random() < 0.4:
            edit_files(
                tmp_path,
                rng.choice([renumber, strip, stringify]),
                rng.sample(["train", "val", "test", "spare"], 2),
            )
        assert pictures(tmp_path).keys() >= seen
        seen |= pictures(tmp_path).keys()

    label("red", "mug", every=4)
    roomsight.refine(tmp_path)
    after, rows = pictures(tmp_path), labels(tmp_path)
    assert after.keys() >= seen and set(after.values()) == {1}
    assert len({row[:2] for row in rows}) == len(rows)
    for _, _, pairs in rows:
        assert len(dict(pairs)) == len(pairs)
        assert all(name in NAMES[colour] for colour, name in pairs)
    assert not list(tmp_path.glob("pending/*"))
