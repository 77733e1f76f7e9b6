"""What can go wrong with the simulated drone. Each may be changed in flight."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roomsight_core.types.errors import InputError, cause


class Faults(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, allow_inf_nan=False)

    video_delay: float = Field(default=0.2, ge=0, le=5)
    reply_delay: float = Field(default=0.0, ge=0, le=60)
    loss: float = Field(default=0.0, ge=0, le=1)
    """The share of all datagrams that is lost, each way."""
    deaf: bool = False
    no_replies: bool = False
    no_state: bool = False
    no_video: bool = False
    garbled_state: bool = False
    """The next state packet is not ASCII."""
    no_range: bool = False
    no_speed: bool = False
    dim: bool = False
    """The video is dark, the drone drifts more, and it refuses to take off or to land."""
    full_stick: float | None = Field(default=None, ge=0.5, le=4)
    ground_reading: int | None = Field(default=None, ge=0, le=6553)
    """These two replace the simulated drone's own traits."""
    battery: float = Field(default=100, ge=0, le=100)
    heat: float = Field(default=60, ge=0, le=150)


def parse_faults(text: str) -> Faults:
    """`video_delay=0.5,loss=0.03,dim`."""
    items = (item.partition("=") for item in text.split(",") if item.strip())
    try:
        return Faults.model_validate(
            {name.strip(): value.strip() or True for name, _, value in items}
        )
    except ValidationError as error:
        choices = ", ".join(Faults.model_fields)
        raise InputError(f"fault {cause(error)}; the faults are {choices}") from error
