"""The collector's settings, which are its node's parameters."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field

from drone_collector_ros.session.samplers import INTERVAL


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    dataset: str = Field(
        default="", description="The dataset's folder: a new one, or one to add to."
    )
    source: str = Field(
        default="tello",
        pattern="^(tello|sim|topic)$",
        description="tello, sim, or topic for the `image` topic.",
    )
    interval: float = Field(
        default=INTERVAL, ge=0, description="The least seconds between samples."
    )
    filters: str = Field(default="", description="The filters' rates, such as flip=0,rotation=2.")
    pattern: str = Field(default="arc", description="What the `start` service flies, or manual.")
    faults: str = Field(
        default="", description="The simulator's, such as video_delay=0.5,loss=0.03."
    )
    console_host: str = Field(
        default="127.0.0.1", description="The address that the console is on."
    )
    console_port: int = Field(default=0, ge=0, le=65535, description="Its port; 0 is any free one.")
    browser: bool = Field(default=False, description="Open the console in a browser.")
    host: str = Field(default="192.168.10.1", description="The drone's address.")
    control_port: int = Field(default=8889, ge=1, le=65535, description="The drone's UDP port.")
    state_port: int = Field(default=8890, ge=1, le=65535, description="Where its state comes.")
    video_port: int = Field(default=11111, ge=1, le=65535, description="Where its video comes.")
