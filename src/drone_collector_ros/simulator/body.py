"""The simulated drone's firmware and physics, stepped by whoever keeps the time."""

from __future__ import annotations

from typing import Literal

import numpy as np

from drone_collector_ros.simulator.faults import Faults
from drone_collector_ros.simulator.traits import Traits
from drone_collector_ros.tello.protocol import (
    CAMERA,
    HEIGHT,
    MIN_RANGE,
    OUT_OF_RANGE,
    WIDTH,
)
from roomsight_core.scene.room import ROOM_SIZE, Room
from roomsight_core.scene.viewpoint import Viewpoint
from roomsight_core.types.camera import PinholeCamera

RADIUS, REST_HEIGHT = 0.09, 0.04  # metres
VERTICAL_LAG, TURN_LAG = 0.3, 0.15  # seconds for a speed to follow its stick
SPIN_UP = 1.0  # seconds on the ground with the motors running, before it rises
CLIMB, FALL = 0.4, 3.0  # metres a second
# M/s; seconds that it lasts; times as much in dim light.
DRIFT, DRIFT_SECONDS, DIM_DRIFT = 0.012, 4.0, 5.0
SILENCE = 15.0  # seconds after which it lands by itself
IDLE_HEAT = 80  # Celsius: a real Tello goes on heating, but this one cannot be switched off to cool
FLIGHT_SECONDS, HEATING, COOLING = 780, 0.125, 0.5  # a battery's; degrees a second
FIELD_OF_VIEW = 2 * np.arctan(WIDTH / 2 / CAMERA.focal[0])

Phase = Literal["ground", "climbing", "flying", "landing", "falling"]


class Body:
    """`yaw` is anticlockwise from the room's x axis, in radians."""

    def __init__(
        self, room: Room, faults: Faults, seed: int = 0, traits: Traits | None = None
    ) -> None:
        self.traits = traits or Traits.drawn(seed)
        self.room, self.faults, self._rng = room, faults, np.random.default_rng(seed)
        self.position, self.yaw = np.array([0, 0, REST_HEIGHT]), 0.0
        self.collisions = self.takeoffs = 0
        self._drift = np.zeros(3)
        self.power_on()

    def power_on(self) -> None:
        self.phase: Phase = "ground"
        self.listening = self.streaming = False
        self._motor_seconds = self._spinning = 0.0
        self._takeoff_height = float(self.position[2])
        self.sticks, self._speeds = np.zeros(4), np.zeros(4)
        self._silence, self._first_yaw, self._touching = 0.0, self.yaw, False

    def hear(self, command: str) -> str | None:
        """The reply, if the command has one."""
        self._silence = 0
        self.listening |= command == "command"
        name, *values = command.split() or [""]
        if not self.listening:
            return None
        if name == "rc" and len(values) == 4:
            self.sticks = np.clip([int(value) for value in values], -100, 100)
            return None
        if name in ("takeoff", "land") and self.faults.dim:
            return "error No valid imu"
        if name == "takeoff" and self.phase == "ground":
            self.phase, self.takeoffs = "climbing", self.takeoffs + 1
            self._spinning, self._takeoff_height = SPIN_UP, float(self.position[2])
        elif name == "land" and self.phase in ("climbing", "flying", "landing"):
            self.phase = "landing"
        elif name == "emergency":
            self.phase = "ground" if self.phase == "ground" else "falling"
        elif name in ("streamon", "streamoff"):
            self.streaming = name == "streamon"
        elif name == "battery?":
            return str(int(self.faults.battery))
        elif name != "command":
            return "error"
        return "ok"

    def step(self, seconds: float) -> None:
        faults = self.faults
        if self.phase == "ground":
            faults.heat += np.clip(IDLE_HEAT - faults.heat, -HEATING * seconds, HEATING * seconds)
            return
        faults.heat = max(55, faults.heat - COOLING * seconds)
        faults.battery = max(0, faults.battery - 100 * seconds / FLIGHT_SECONDS)
        self._silence += seconds
        self._motor_seconds += seconds * (self.phase != "falling")
        self._spinning -= seconds
        if self.phase == "climbing" and self._spinning > 0:
            return
        if self.phase == "flying" and (self._silence > SILENCE or faults.battery < 5):
            self.phase = "landing"
        if (
            self.phase == "climbing"
            and self.position[2] - self._takeoff_height
            > self.traits.hover_height - REST_HEIGHT - CLIMB * VERTICAL_LAG
        ):
            self.phase = "flying"
        vertical = {"climbing": CLIMB, "landing": -CLIMB, "falling": -FALL}.get(self.phase)
        along, upward, turning = self.traits.full_stick
        along, upward = faults.full_stick or along, faults.full_stick or upward
        lags = np.array([self.traits.lag, self.traits.lag, VERTICAL_LAG, TURN_LAG])
        wanted = (
            self.sticks / 100 * [along, along, upward, turning]
            if vertical is None
            else [0, 0, vertical, 0]
        )
        self._speeds += (wanted - self._speeds) * (1 - np.exp(-seconds / lags))
        share = seconds / DRIFT_SECONDS
        self._drift += np.sqrt(2 * share) * self._rng.normal(0, DRIFT, 3) - share * self._drift
        drift = self._drift * [1, 1, 0.2] * (DIM_DRIFT if faults.dim else 1)
        self.yaw -= np.radians(self._speeds[3]) * seconds
        self._move(self.position + (self._speeds[:3] @ self.axes + drift) * seconds)

    @property
    def velocity(self) -> np.ndarray:
        """Right, forward and up, without the drift."""
        return self._speeds[:3]

    @property
    def axes(self) -> np.ndarray:
        """Right, forward and up."""
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return np.array([[sin, -cos, 0], [cos, sin, 0], [0, 0, 1]])

    def _tops(self, point: np.ndarray) -> list[tuple[float, float]]:
        """The bottom and top of each thing that is over or under `point`."""
        spans = []
        for placed in self.room.contents:
            x, y, _ = point - placed.foot
            cos, sin = np.cos(placed.yaw), np.sin(placed.yaw)
            along, across = abs(x * cos + y * sin), abs(y * cos - x * sin)
            width, depth, height = placed.thing.size
            if along < width / 2 + RADIUS and across < depth / 2 + RADIUS:
                spans.append((placed.foot[2], placed.foot[2] + height))
        return spans

    def _ground(self) -> float:
        return max([0, *(top for _, top in self._tops(self.position) if top <= self.position[2])])

    def _move(self, goal: np.ndarray) -> None:
        rest = self._ground() + REST_HEIGHT
        if goal[2] <= rest and self.phase != "climbing":
            self.position[2], self.phase, self._speeds = rest, "ground", np.zeros(4)
            return
        outside = np.abs(goal[:2]).max() > ROOM_SIZE[0] / 2 - RADIUS or goal[2] > ROOM_SIZE[2]
        touching = outside or any(low < goal[2] < high for low, high in self._tops(goal))
        self.collisions += touching and not self._touching
        self._touching = touching
        if touching:
            self._speeds[:2], goal[:2] = 0, self.position[:2]
        self.position = np.minimum(goal, ROOM_SIZE)

    def camera(self, width: int = WIDTH, height: int = HEIGHT) -> Viewpoint:
        right, forward, up = self.axes
        rotation = np.array([right, -up, forward])
        return Viewpoint(
            self.position.copy(),
            rotation,
            PinholeCamera.from_field_of_view(FIELD_OF_VIEW, width, height),
        )

    def _range_reading(self) -> int:
        below = round(100 * (self.position[2] - self._ground()))
        if self.phase == "ground":
            return self.faults.ground_reading or self.traits.ground_reading
        if self.faults.no_range:
            return OUT_OF_RANGE
        return self.traits.near_reading if below < MIN_RANGE else below

    def state(self) -> dict[str, int]:
        """The fields of a state packet. Speeds are in decimetres a second, along the axes that it
        had when it was switched on, and downward."""
        turned = self.yaw - self._first_yaw
        right, forward, up = self.velocity * 10 * (not self.faults.no_speed)
        speeds = [
            forward * np.cos(turned) + right * np.sin(turned),
            right * np.cos(turned) - forward * np.sin(turned),
            -up,
        ]
        whole = (np.round if self.traits.rounds_speed else np.trunc)(speeds).astype(int).tolist()
        return {
            "pitch": 0,
            "roll": 0,
            "yaw": round(180 - np.degrees(turned)) % 360 - 180,
            **dict(zip(("vgx", "vgy", "vgz"), whole, strict=True)),
            "templ": int(self.faults.heat) - 2,
            "temph": int(self.faults.heat),
            "tof": self._range_reading(),
            "h": 10 * round(10 * (self.position[2] - self._takeoff_height)),
            "bat": int(self.faults.battery),
            "time": int(self._motor_seconds),
        }
