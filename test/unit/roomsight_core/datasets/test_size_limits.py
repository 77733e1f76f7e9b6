"""Files built to exhaust memory are refused before they can."""

import io
import struct
import zlib

import pytest
from PIL import Image

from roomsight_core.datasets.load import load_dataset
from roomsight_core.datasets.masks import decode_mask
from roomsight_core.io.images import decode_rgb, read_image
from roomsight_core.types.errors import InputError

ENTITIES = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9))


def png_claiming(side):
    stream = io.BytesIO()
    Image.new("1", (8, 8)).save(stream, "png")
    data = stream.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("side", [10_000, 30_000])
def test_a_huge_picture_in_a_file_or_a_message(tmp_path, side):
    (tmp_path / "a.png").write_bytes(png_claiming(side))
    with pytest.raises(InputError, match=r"a\.png.*80 megapixels"):
        read_image(tmp_path / "a.png")
    with pytest.raises(InputError, match="80 megapixels"):
        decode_rgb(png_claiming(side))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'<!DOCTYPE a [<!ENTITY a0 "x">{ENTITIES}]><annotation>&a9;</annotation>', "XML entities"),
        (f"<annotation>{'<a>' * 10**6}{'</a>' * 10**6}</annotation>", "limit of 4 MB"),
    ],
    ids=["entities", "nesting"],
)
def test_xml(tmp_path, text, cause):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg")
    (tmp_path / "a.xml").write_text(text)
    assert cause in load_dataset(tmp_path).problems[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("data.yaml", f"a0: &a0 [x]\n{ALIASES}names: *a9", "must be a list"),
        ("a.json", "[" * 10**6, "recursion"),
    ],
    ids=["aliases", "nesting"],
)
def test_yaml_and_json(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.5 0.5")
    try:
        problems = load_dataset(tmp_path).problems
    except InputError as error:
        problems = [str(error)]
    assert any(cause in problem for problem in problems)


def test_masks():
    with pytest.raises(InputError, match="60000"):
        decode_mask({"size": [60000, 60000], "counts": [60000**2]}, 8, 8)
    assert decode_mask([[0, 0, 4e8, 0, 4e8, 4e8, 0, 4e8]], 8, 8).all()
