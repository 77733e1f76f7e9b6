import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from bags import compressed, stamped
from roomsight import InputError
from roomsight_core.datasets.sources import read_frames
from roomsight_core.io.images import read_image
from roomsight_core.messages.images import image_message, to_rgb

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


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed.jpg"])
def test_a_tiled_and_turned_heic_photo_is_read_whole_and_upright(tmp_path, name):
    import pillow_heif

    stored, exif = np.zeros((600, 1100, 3), np.uint8), Image.Exif()
    stored[:100, :100], exif[ExifTags.Base.Orientation] = 255, 6
    photo = pillow_heif.from_bytes("RGB", (1100, 600), stored.tobytes())
    photo.save(
        tmp_path / name, exif=exif.tobytes(), tile_size=512, enc_params={"preset": "ultrafast"}
    )
    for path in (tmp_path, tmp_path / name):
        (frame,) = read_frames(path)
        assert frame.size == (600, 1100) and frame.rgb[:90, -90:].min() > 200


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("shape", [(24, 40), (24, 40, 3)], ids=["grey", "colour"])
def test_a_16_bit_picture_is_as_bright_whatever_bits_it_uses(tmp_path, bits, shape):
    levels = np.random.default_rng(0).integers(0, 230, shape, np.uint16)
    rgb = levels[..., ::-1] if len(shape) == 3 else np.dstack([levels] * 3)
    cv2.imwrite(str(tmp_path / "a.png"), levels << (bits - 8))
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), rgb)
    raw = image_message(stamped(0), levels << (bits - 8), "bgr16" if len(shape) == 3 else "mono16")
    for message in (raw, compressed(0, "png", (tmp_path / "a.png").read_bytes())):
        np.testing.assert_array_equal(to_rgb(message), rgb)
