import numpy as np

from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth


def white_box_data():
    rgb = np.zeros((240, 320, 3), np.uint8)
    rgb[100:160, 120:210] = 255
    return TrainingData(
        ["box"], [Example(Frame(rgb, "", GroundTruth([120, 100, 210, 160], ["box"])))], []
    )
