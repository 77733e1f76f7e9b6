"""A bag's files, made readable. After a crash its metadata.yaml may be stale or missing."""

from __future__ import annotations

import re
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from natsort import natsorted

from roomsight_core.types.errors import InputError
from roomsight_core.utils.logs import logger

STORAGE_FILE = re.compile(r"(.*?)(_\d+)?(\.bag)?\.(mcap|db3|bag)(\.zstd)?", re.IGNORECASE)
"""The first group is the recording's name, which the parts of a split bag share."""
SIDE_FILE = re.compile(r"\..*|metadata\.yaml.*|.*\.db3-(wal|shm|journal)")
MCAP_MAGIC = b"\x89MCAP0\r\n"
BLOCK = 2**17  # bytes: what a cut-off compressed file can lose besides its missing end


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return bool(STORAGE_FILE.fullmatch(path.name))
    names = [each.name for each in path.iterdir() if not SIDE_FILE.fullmatch(each.name)]
    stored = [name for name in names if STORAGE_FILE.fullmatch(name) and (path / name).is_file()]
    return bool(stored) and (stored == names or (path / "metadata.yaml").is_file())


def readable_files(path: Path, scratch: Callable[[], Path]) -> list[Path]:
    """In playing order. A file that must be unpacked or mended is copied into `scratch()`."""
    files = []
    for file in _parts(path) if path.is_dir() else [path]:
        if file.suffix.lower() == ".zstd":
            file = _unpacked(file, scratch() / file.stem)
        if file.suffix.lower() == ".mcap" and not _is_whole(file):
            file = _recovered(file, scratch() / f"recovered {file.name}", path)
        elif (log := file.with_name(f"{file.name}-wal")).is_file() and log.stat().st_size:
            file = _with_log(file, log, scratch())
        files.append(file)
    return files


def _parts(folder: Path) -> list[Path]:
    recordings: dict[str, list[Path]] = defaultdict(list)
    for file in natsorted(folder.iterdir(), key=lambda each: each.name):
        # A crash can leave a part empty, or both as it is and half compressed.
        is_copy = file.suffix.lower() == ".zstd" and file.with_suffix("").exists()
        if (match := STORAGE_FILE.fullmatch(file.name)) and file.stat().st_size and not is_copy:
            recordings[match[1]].append(file)
    if len(recordings) > 1 and (folder / "metadata.yaml").is_file():
        listing = (folder / "metadata.yaml").read_text(errors="replace")
        recordings = {
            name: files for name, files in recordings.items() if files[0].name in listing
        } or recordings
    if len(recordings) != 1:
        found = ", ".join(files[0].name for files in recordings.values())
        raise InputError(
            f"{folder}: holds several bags; give one of {found}"
            if found
            else f"{folder}: the bag is empty"
        )
    return next(iter(recordings.values()))


def _unpacked(file: Path, copy: Path) -> Path:
    import zstandard

    with file.open("rb") as source, copy.open("wb") as target:
        unpacking = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
        shutil.copyfileobj(unpacking, target, BLOCK)
    return copy


def _is_whole(file: Path) -> bool:
    with file.open("rb") as content:
        content.seek(max(len(MCAP_MAGIC), file.stat().st_size - len(MCAP_MAGIC)))
        return content.read() == MCAP_MAGIC


def _recovered(file: Path, copy: Path, bag: Path) -> Path:
    from mcap import records, stream_reader, writer

    schemas, channels, count = {0: 0}, {}, 0
    with file.open("rb") as source, copy.open("wb") as target:
        mended = writer.Writer(target, compression=writer.CompressionType.NONE)
        mended.start("ros2")
        for each in _until_damage(stream_reader.StreamReader(source).records):
            if isinstance(each, records.Schema) and each.id not in schemas:
                schemas[each.id] = mended.register_schema(each.name, each.encoding, each.data)
            elif isinstance(each, records.Channel) and each.id not in channels:
                schema = schemas[each.schema_id]
                channels[each.id] = mended.register_channel(
                    each.topic, each.message_encoding, schema, each.metadata
                )
            elif isinstance(each, records.Message):
                mended.add_message(
                    channels[each.channel_id], each.log_time, each.data, each.publish_time
                )
                count += 1
        mended.finish()
    logger.warning(f"{bag}: {file.name} is cut off; its {count} messages in whole chunks are used")
    return copy


def _until_damage(records: Iterator[Any]) -> Iterator[Any]:
    with suppress(Exception):  # Where the file ends decides which library's error comes.
        yield from records


def _with_log(file: Path, log: Path, folder: Path) -> Path:
    """sqlite's newest messages are still in its write-ahead log."""
    copy, _ = (Path(shutil.copyfile(each, folder / each.name)) for each in (file, log))
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy
