import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from roomsight_core.motion.carried_boxes import CarriedBoxes
from roomsight_core.motion.patch import Pyramid
from roomsight_core.streaming.carrier import Carrier
from roomsight_core.types.detections import Detections


def texture(seed, width, height):
    coarse = np.random.default_rng(seed).integers(0, 255, (height // 8, width // 8, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


def scene(step, thing=1, room=0):
    rgb, x = texture(room, 320, 240), 40 + 6 * step
    rgb[100:148, x : x + 48] = texture(thing, 48, 48)
    return rgb


def truth(step):
    return Detections(
        np.array([40, 100, 88, 148]) + 6 * step * np.array([1, 0, 1, 0]), [0.9], ["a"]
    )


@pytest.mark.parametrize("after", [scene(6, thing=2), scene(6, 3, 4)], ids=["covered", "a cut"])
def test_a_box_follows_its_object_and_does_not_outlive_it(after):
    boxes = CarriedBoxes(Pyramid(scene(0)), truth(0))
    for step in range(1, 6):
        assert boxes.update(Pyramid(scene(step))).boxes == pytest.approx(truth(step).boxes, abs=3)
    assert not boxes.update(Pyramid(after))


def test_a_box_lasts_while_its_object_changes_slowly_but_not_when_it_is_slowly_hidden():
    def picture(turned, hidden):
        rgb = texture(0, 320, 240)
        sides = cv2.addWeighted(texture(1, 48, 48), 1 - turned, texture(2, 48, 48), turned, 0)
        rgb[100:148, 40:88] = sides // [1, 1, 4]
        rgb[90:158, 30 : 30 + hidden] = texture(3, 80, 68)[:, :hidden] // [4, 4, 1]
        return Pyramid(rgb)

    boxes = CarriedBoxes(picture(0, 0), truth(0))
    assert all(boxes.update(picture(turned, 0)) for turned in np.linspace(0, 1, 40))
    assert not any([boxes.update(picture(1, hidden)) for hidden in range(80)][50:])


def test_every_frame_is_answered_in_order_while_the_network_is_busy():
    answers, passes = [], threading.Semaphore(0)

    def submit(step):
        def detect():
            passes.acquire()
            return truth(step)

        carrier.submit(scene(step), detect, lambda found: answers.append((step, found)))
        time.sleep(0.02)

    with closing(Carrier()) as carrier:
        for step in range(8):
            submit(step)
        passes.release()
        while not carrier.values()["passes"]:
            time.sleep(0.01)
        for step in range(8, 16):
            submit(step)
        values = carrier.values()
        passes.release(100)
    assert [step for step, _ in answers] == list(range(16))
    assert not any(found for _, found in answers[:8])
    for step, found in answers[8:]:
        assert found.boxes == pytest.approx(truth(step).boxes, abs=3)
    assert (values["passes"], values["carried"]) == (1, 16) and values["pass_age_ms"] > 200


def test_a_network_that_keeps_up_gives_each_frame_its_own_boxes():
    answers = []
    with closing(Carrier()) as carrier:
        for step in range(5):
            carrier.submit(scene(0), lambda step=step: truth(step), answers.append).result(5)
        assert carrier.values()["carried"] == 0
    assert [found.boxes[0, 0] for found in answers] == [40, 46, 52, 58, 64]


def test_a_glance_between_passes_adds_a_newcomer_and_doubles_nothing():
    answers, passes = [], threading.Semaphore(0)
    newcomer = Detections(np.array([200, 20, 250, 70]), [0.7], ["b"])

    def detect():
        assert passes.acquire(timeout=5)
        return truth(0)

    with closing(Carrier()) as carrier:
        for step in range(12):
            carrier.submit(scene(0), detect, answers.append, lambda: truth(0) + newcomer)
            time.sleep(0.02)
            if step == 3:
                passes.release()
        assert carrier.values()["passes"] == 1
        passes.release(100)
    assert answers[-1].names == ["a", "b"]
