import io

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from gp_detector_ros.priors import Priors
from layouts import MUG, coco, voc, write, yolo
from roomsight_core.datasets.class_map import parse_classes
from roomsight_core.datasets.examples import TrainingData, load_examples
from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.sources import sample_frame
from roomsight_core.types.errors import InputError


def png(value, shape=(40, 80), dtype=np.uint16):
    file = io.BytesIO()
    Image.fromarray(np.full(shape, value, dtype)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"rgb/a.png": None, "depth/a.png": png(1500), "xml/a.xml": voc(MUG)},
        {"a.jpg": None, "a_depth.png": png(1500, (20, 40)), "a.xml": voc(MUG)},
        {"1-color.png": None, "1-depth.png": png(1500), "1-color.xml": voc(MUG)},
        {
            **dict.fromkeys(["images/train/a.jpg", "images/val/a.jpg"]),
            **dict.fromkeys(["labels/train/a.txt", "labels/val/a.txt"], yolo(MUG)),
            "depth/train/a.png": png(1500),
            "depth/val/a.png": png(900),
            "classes.txt": "mug",
        },
        {
            "a.jpg": None,
            "range/7.png": png(1500),
            "all.json": coco({"a.jpg": [MUG]}).replace(
                '"width', '"depth_file_name": "C:/range/7.png", "width'
            ),
        },
    ],
)
def test_depth_is_found_beside_any_dataset(tmp_path, files):
    dataset = load_dataset(write(tmp_path, files))
    (sample,) = dataset.splits["train"]
    assert (sample_frame(sample).depth == 1500).all()
    assert not dataset.problems


@pytest.mark.parametrize(
    ("depth", "cause"), [(png(9, dtype=np.uint8), "16-bit"), (png(9, (40, 40)), "not aligned")]
)
def test_bad_depth_is_named_and_the_picture_kept(tmp_path, depth, cause):
    dataset = load_dataset(
        write(tmp_path, {"a.jpg": None, "a.xml": voc(MUG), "depth/a.png": depth})
    )
    assert dataset.usable("train")[0].depth is None
    assert "a.png" in dataset.problems[0] and cause in dataset.problems[0]


def test_sun2012_polygons_and_merged_names(tmp_path):
    def polygon(name, deleted=0):
        points = "".join(
            f"<pt><x>\n{x}\n</x><y>{y}</y></pt>" for x, y in [(8, 9), (30, 4), (40, 20)]
        )
        fields = f"<name>\n{name}\n</name><deleted>{deleted}</deleted><polygon>{points}</polygon>"
        return f"<object>{fields}</object>"

    objects = [
        polygon("Swivel chair"),
        polygon("person sitting crop"),
        polygon("vase"),
        polygon("bed", 1),
    ]
    size = "<imagesize><nrows>40</nrows><ncols>80</ncols></imagesize>"
    files = {
        "Images/b/a.jpg": None,
        "Annotations/b/a.xml": f"<annotation>{size}{''.join(objects)}</annotation>",
    }
    class_map = parse_classes("sun2012")
    dataset = load_dataset(write(tmp_path, files), class_map=class_map)
    assert list(dataset.splits["train"][0].truth) == [
        (MUG[1], "chair", False),
        (MUG[1], "person", False),
    ]
    assert (len(class_map.groups), len(parse_classes("nyuv2").groups)) == (18, 19)


@pytest.mark.parametrize(
    ("text", "cause"), [("a=mug,b=mug", "is given to"), ("cat", "none of cat")]
)
def test_a_bad_class_map_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(
            write(tmp_path, {"a.jpg": None, "a.xml": voc(MUG)}), class_map=parse_classes(text)
        )


def test_nyuv2s_mat_file_with_its_split_and_masks(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    labels, instances = np.zeros((2, 48, 64), np.uint16), np.ones((2, 48, 64), np.uint8)
    labels[:, 4:20, 8:40], labels[:, 30:40, 8:20], labels[1, :3] = 2, 2, 1
    instances[:, 30:40] = 2
    depths = np.where(labels == 2, 2, 6).astype(np.float32)
    depths[0, 4, 8] = 2.5
    images = np.random.default_rng(0).integers(0, 255, (2, 48, 64, 3), np.uint8)
    with h5py.File(tmp_path / "nyu_depth_v2_labeled.mat", "w") as file:
        stacks = {"images": images, "depths": depths, "labels": labels, "instances": instances}
        for name, stack in stacks.items():
            file[name] = np.stack([frame.T for frame in stack])
        texts = [np.array([[ord(c)] for c in name], np.uint16) for name in ("wall", "chair")]
        references = [file.create_dataset(f"#refs#/{i}", data=t).ref for i, t in enumerate(texts)]
        file.create_dataset("names", data=[references], dtype=h5py.ref_dtype)
    with pytest.raises(InputError, match=r"splits\.mat"):
        load_dataset(tmp_path)
    savemat(tmp_path / "splits.mat", {"trainNdxs": [[1]], "testNdxs": [[2]]})

    assert load_dataset(tmp_path).splits["test"][0].truth.names == ["wall", "chair", "chair"]
    samples = load_dataset(tmp_path, class_map=parse_classes("nyuv2")).usable("train")
    assert samples[0].truth.boxes.tolist() == [[8, 4, 40, 20], [8, 30, 20, 40]]
    assert np.array_equal(sample_frame(samples[0]).rgb, images[0])
    priors = Priors.fit(TrainingData(["chair"], load_examples(samples, 64, depth=True), []), 1e-4)
    assert priors.depth_limits.tolist() == [2.5]
