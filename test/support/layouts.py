"""Small datasets in each tool's layout."""

import json

import numpy as np
from PIL import Image

SIZE = (80, 40)
MUG = ("mug", [8, 4, 40, 20])
PEN = ("blue pén", [20, 10, 60, 30])
NAMES = [MUG[0], PEN[0]]


def write(root, files):
    """Each value is text, bytes, or None for a picture."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            noise = np.random.default_rng(list(name.encode())).integers(0, 255, (*SIZE[::-1], 3))
            Image.fromarray(noise.astype(np.uint8)).save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def voc(*objects, file="old name.jpg", size=SIZE, difficult=()):
    entries = "".join(
        f"<object><name>{name}</name><difficult>{int(name in difficult)}</difficult><bndbox>"
        "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*box)
        + "</bndbox></object>"
        for name, box in objects
    )
    return (
        f"<annotation><filename>{file}</filename><path>C:\\photos\\{file}</path>"
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>{entries}</annotation>"
    )


def yolo(*objects):
    width, height = SIZE
    return "".join(
        f"{NAMES.index(name)} {(x1 + x2) / 2 / width} {(y1 + y2) / 2 / height} "
        f"{(x2 - x1) / width} {(y2 - y1) / height}\n"
        for name, (x1, y1, x2, y2) in objects
    )


def coco(images):
    """`images` maps a file name to its objects."""
    return json.dumps(
        {
            "images": [
                {"id": index, "file_name": file, "width": SIZE[0], "height": SIZE[1]}
                for index, file in enumerate(images)
            ],
            "categories": [{"id": 7 + index, "name": name} for index, name in enumerate(NAMES)],
            "annotations": [
                {
                    "image_id": index,
                    "category_id": 7 + NAMES.index(name),
                    "bbox": [x1, y1, x2 - x1, y2 - y1],
                }
                for index, objects in enumerate(images.values())
                for name, (x1, y1, x2, y2) in objects
            ],
        }
    )
