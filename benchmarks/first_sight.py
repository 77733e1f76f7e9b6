"""How long a node takes to find an object that comes into view, at 30 fps.

python benchmarks/first_sight.py MODEL BAG: the bag's frames are cut into 1.5 s stretches that
show an object throughout, with a varying wait between them on frames that show none.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import roomsight
from roomsight_core.datasets.sources import read_frames
from roomsight_core.io.bags.reading import Bag
from roomsight_core.io.bags.writing import write_bag
from roomsight_core.ros.player import play
from roomsight_core.types.frame import Frame

FPS, HELD, STRETCH, CUTS = 30, 3, 15, 16  # each picture is held for three frames

if __name__ == "__main__":
    model, rng = sys.argv[1], np.random.default_rng(0)
    detector = roomsight.Detector(model)
    pictures = [frame.rgb for frame in read_frames(Path(sys.argv[2]), None)]
    starts = range(0, len(pictures) - STRETCH, 5)
    counts = {start: len(detector(pictures[start])) for start in starts}
    shown = [each for each in starts if all(counts.get(each + step) for step in (0, 5, 10))]
    empty, frames, cuts = pictures[min(counts, key=counts.get)], [], []
    assert not min(counts.values()), "the bag needs a frame with no object"
    for start in rng.choice(shown, CUTS):
        frames += [empty] * rng.integers(FPS, 2 * FPS)
        cuts.append(len(frames))
        frames += [each for each in pictures[start : start + STRETCH] for _ in range(HELD)]
    with tempfile.TemporaryDirectory() as folder:
        write_bag(map(Frame, frames), bag := Path(folder, "cuts.mcap"), FPS)
        played = play(Bag(bag), "roomsight.node", {"model": model}, None, 1)
    length = STRETCH * HELD
    waits = [
        next((n for n in range(length) if played.frames[at + n].found), length) / FPS for at in cuts
    ]
    in_time = [each.latency is not None and each.latency <= 1 / FPS for each in played.frames]
    stale = sum(bool(played.frames[at + length].found) for at in cuts[:-1])
    print(
        f"found after {np.median(waits):.2f} s at the median, and {max(waits):.2f} s at worst; "
        f"{np.mean(in_time):.1%} of {len(in_time)} frames answered in time; "
        f"{stale} boxes outlived a cut; {played.memory_mb:.0f} MB; {played.cpu_cores:.2f} cores"
    )
