import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from roomsight_core.streaming.transforms import MissingTransform, TransformBuffer, TransformQueue
from roomsight_core.types.poses import Transform, pose_of

SECOND = 10**9
TF2 = Path(__file__).parents[3] / "support/tf2_answers.py"


def random_tree(rng):
    transforms = []
    for child in range(1, 9):
        parent = f"f{rng.integers(child)}" if rng.random() < 0.9 else "apart"
        stamps = rng.integers(100 * SECOND, 108 * SECOND, 12).tolist()
        for stamp in [None] if rng.random() < 0.3 else stamps:
            turn = rng.normal(size=4)
            shift, turn = rng.normal(size=3).tolist(), (turn / np.linalg.norm(turn)).tolist()
            transforms.append((parent, f"f{child}", stamp, shift, turn))
    stamps = [*rng.integers(100 * SECOND, 108 * SECOND, 30).tolist(), *stamps]
    pairs = [rng.choice(9, 2, replace=False) for _ in stamps]
    return transforms, [(f"f{a}", f"f{b}", at) for (a, b), at in zip(pairs, stamps, strict=True)]


def test_random_trees_give_what_tf2_gives():
    trees = [random_tree(np.random.default_rng(seed)) for seed in range(40)]
    done = subprocess.run(
        ["/usr/bin/python3", "-I", TF2], input=json.dumps(trees), capture_output=True, text=True
    )
    if "No module named" in done.stderr and "CI" not in os.environ:
        pytest.skip("needs Debian's python3-tf2")
    assert done.returncode == 0, done.stderr
    answered = []
    for (transforms, questions), answers in zip(trees, json.loads(done.stdout), strict=True):
        buffer = TransformBuffer()
        buffer.add(Transform(*each[:3], *map(np.array, each[3:])) for each in transforms)
        for question, answer in zip(questions, answers, strict=True):
            answered.append(bool(answer))
            if answer:
                expected = pose_of(*map(np.array, answer))
                np.testing.assert_allclose(buffer.lookup(*question), expected, atol=1e-6)
            else:
                with pytest.raises(MissingTransform):
                    buffer.lookup(*question)
    assert 0.3 < np.mean(answered) < 0.9


def test_work_waits_for_its_transform_and_names_one_that_stays_late():
    queue, done = TransformQueue(), []

    def add(second):
        link = Transform("map", "eye", second * SECOND, np.array([second, 0, 0]), np.eye(4)[3])
        queue.buffer.add([link])

    add(1)
    for second in (2, 5):
        queue.submit(lambda s=second: done.append(queue.buffer.lookup("map", "eye", s * SECOND)), 0)
    add(3)
    queue.poll(0.5)
    assert [pose[0, 3] for pose in done] == [2] and not queue.trouble(0.5)
    queue.poll(1.5)
    assert queue.trouble(1.5) == "the transform from 'map' to 'eye' is 2.00 s late"
