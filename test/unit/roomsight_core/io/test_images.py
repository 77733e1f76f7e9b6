import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from roomsight import InputError
from roomsight_core.io.images import read_image

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (24, 40, 3), np.uint8))


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_every_kind_of_jpeg_reads_as_pillow_shows_it(tmp_path, mode, orientation):
    path, exif = tmp_path / "photo.jpg", Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    PICTURE.convert(mode).save(path, exif=exif)
    with Image.open(path) as image:
        shown = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    np.testing.assert_allclose(read_image(path), shown.astype(int), atol=2)


def test_a_cut_off_jpeg_is_refused_by_name(tmp_path):
    path = tmp_path / "photo.jpg"
    PICTURE.save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"photo\.jpg: not a readable image"):
        read_image(path)
