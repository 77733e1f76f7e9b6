"""Pretrained weights from the Hugging Face hub."""

from __future__ import annotations

from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.process import no_telemetry

WEIGHTS_FILE = "model.safetensors"


@no_telemetry
def hub_file(repository: str, file: str, otherwise: str) -> str:
    """The cache comes first, so that everything works on a drone's Wi-Fi."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, file)
        return cached if isinstance(cached, str) else hf_hub_download(repository, file)
    except Exception as error:  # The hub's client and its HTTP library each have their own kinds.
        raise InputError(
            f"could not download {repository} ({cause(error)[:120]}); connect once, or {otherwise}"
        ) from error
