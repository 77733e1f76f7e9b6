"""The safety rules: one state machine between every request and the drone.

The priority is: emergency, landing, a critical battery, stale input, sticks, a pattern.
"""

from __future__ import annotations

import math
from enum import Enum
from typing import NamedTuple

from drone_collector_ros.flight import limits
from drone_collector_ros.flight.airborne import AirborneDetector
from drone_collector_ros.flight.patterns import PATTERNS, VisualServo
from drone_collector_ros.flight.state import NEVER, STILL, Motion, VehicleState
from drone_collector_ros.flight.sticks import Sticks, StickScaler
from roomsight_core.types.errors import InputError


class FlightMode(str, Enum):
    GROUNDED = "grounded"
    TAKING_OFF = "taking off"
    HOVERING = "hovering"
    MANUAL = "manual"
    PATTERN = "pattern"
    LANDING = "landing"
    EMERGENCY = "motors cut"


class Command(NamedTuple):
    motion: Motion = STILL
    name: str | None = None
    """An SDK command to send as well, such as `land`."""
    sticks: Sticks = (0, 0, 0, 0)


class Pilot:
    """A request raises `InputError` with the reason if it is refused, and acts at the next step."""

    def __init__(self, vehicle: VehicleState) -> None:
        self.vehicle, self.state = vehicle, FlightMode.GROUNDED
        self.reason = ""
        """Why it came to this state."""
        self._airborne, self._scaler = AirborneDetector(), StickScaler()
        self._since = self._commanded = self._stepped = self._airborne_at = self._landed_at = NEVER

    def _enter(self, now: float, state: FlightMode, reason: str = "") -> None:
        if state != self.state:
            self.state, self.reason, self._since, self._commanded = state, reason, now, NEVER

    def _stale(self, now: float, limit: int) -> str | None:
        """The first input that is too old to fly by (limit 0), or to stay up with (limit 1)."""
        ages = {name: now - getattr(self.vehicle, f"{name}_at") for name in limits.STALE}
        return next((name for name in ages if ages[name] > limits.STALE[name][limit]), None)

    def blockers(self, now: float) -> list[str]:
        """Everything that forbids takeoff."""
        vehicle, telemetry = self.vehicle, self.vehicle.telemetry
        heard = now - vehicle.telemetry_at <= limits.STALE["telemetry"][0]
        seen = now - vehicle.video_at <= limits.STALE["video"][0]
        checks = {
            vehicle.trouble: vehicle.trouble,
            "no telemetry from the drone (join its Wi-Fi)": not heard,
            "no video (open UDP port 11111 in the firewall; close other Tello apps)": not seen,
            f"low battery ({telemetry.battery}%: change it)": heard
            and telemetry.battery < limits.TAKEOFF_BATTERY,
            f"too hot ({telemetry.heat} C: switch it off to cool)": heard
            and telemetry.heat > limits.TAKEOFF_HEAT,
            "not on the ground": heard
            and (self._airborne_at > self._landed_at or telemetry.may_descend),
            "the video is too dark (turn a light on)": seen
            and vehicle.brightness < limits.MIN_BRIGHTNESS,
            "the disk is nearly full (free some space)": vehicle.free_disk < limits.MIN_DISK,
        }
        return [text for text, holds in checks.items() if holds]

    def takeoff(self, now: float) -> None:
        if self.state != FlightMode.GROUNDED:
            raise InputError(f"takeoff refused: the drone's state is {self.state.value}")
        if blockers := self.blockers(now):
            raise InputError(f"takeoff refused: {'; '.join(blockers)}")
        self._enter(now, FlightMode.TAKING_OFF)

    def land(self, now: float, reason: str = "") -> None:
        if self.state != FlightMode.EMERGENCY:
            self._enter(now, FlightMode.LANDING, reason)

    def emergency(self, now: float) -> None:
        self._enter(now, FlightMode.EMERGENCY)

    def start(self, now: float, name: str, clearance: bool = False) -> None:
        if name not in PATTERNS:
            raise InputError(f"there is no pattern {name!r}; the choices are {', '.join(PATTERNS)}")
        if self.state != FlightMode.HOVERING:
            raise InputError(f"a pattern starts from a hover; the state is {self.state.value}")
        if PATTERNS[name].blind and not clearance:
            raise InputError(f"{name} flies blind: confirm in the console that the way is clear")
        if cause := self._stale(now, 0) or self._interruption(now, PATTERNS[name].blind):
            raise InputError(f"{name} refused: {f'no {cause}' if cause in limits.STALE else cause}")
        self._pattern, self._servo = PATTERNS[name], VisualServo(self.vehicle)
        self._motions = self._pattern.motions(self._servo)
        self._enter(now, FlightMode.PATTERN, name)

    def stop(self, now: float, reason: str = "") -> None:
        if self.state == FlightMode.PATTERN:
            self._enter(now, FlightMode.HOVERING, reason)

    def step(self, now: float) -> Command:
        vehicle = self.vehicle
        tick, self._stepped = min(now - self._stepped, limits.STICKS_STALE), now
        if self._airborne.update(vehicle.telemetry, vehicle.telemetry_at):
            self._airborne_at = vehicle.telemetry_at
        else:
            self._landed_at = vehicle.telemetry_at
        command = self._decide(now, tick)
        # The drone measures its speed by a downward camera, which needs light.
        measured = (
            now - vehicle.telemetry_at < limits.SPEED_STALE
            and vehicle.brightness >= limits.MIN_BRIGHTNESS
        )
        sticks = self._scaler.sticks(
            command.motion, vehicle.telemetry.velocity if measured else None, tick
        )
        vehicle.right_stick, vehicle.full_stick = sticks[0] / 100, self._scaler.along.quantile(0.1)
        return command._replace(sticks=sticks)

    def _decide(self, now: float, tick: float) -> Command:
        vehicle = self.vehicle
        if self.state == FlightMode.GROUNDED:
            # Flying unasked: after a restart of this node, or a takeoff that was heard late.
            if self._airborne_at - max(self._landed_at, self._since) > limits.SETTLED:
                self.land(now, "it is in the air, but was not told to take off")
            return Command()
        if self.state in (FlightMode.LANDING, FlightMode.EMERGENCY) and self._has_landed():
            self._enter(now, FlightMode.GROUNDED, self.reason)
            return Command()
        if self.state == FlightMode.EMERGENCY:
            return self._repeat(now, "emergency", limits.REPEAT_EMERGENCY)
        if vehicle.telemetry.battery <= limits.CRITICAL_BATTERY:
            self.land(now, "the battery is critical")
        if missing := self._stale(now, 1):
            self.land(now, f"no {missing}")
        if self.state == FlightMode.TAKING_OFF:
            return self._taking_off(now)
        if self._landed_at - self._airborne_at > limits.SETTLED:
            self.land(now, "it has landed by itself")
        if self.state == FlightMode.LANDING:
            late = now - self._since > limits.LANDING_PATIENCE
            command = self._repeat(now, "land", limits.REPEAT_LAND).name
            return Command(Motion(up=-limits.MAX_SPEED) if late else STILL, command)
        return Command(self._capped(self._flying(now, tick)))

    def _has_landed(self) -> bool:
        return self._landed_at - max(self._airborne_at, self._since) > limits.SETTLED

    def _repeat(self, now: float, command: str, period: float) -> Command:
        if now - self._commanded < period:
            return Command()
        self._commanded = now
        return Command(name=command)

    def _taking_off(self, now: float) -> Command:
        """`takeoff` is sent once, and only telemetry says whether it was heard."""
        # It ignores the sticks until its climb has ended.
        level = self._airborne_at > self._landed_at and not self.vehicle.telemetry.velocity[2]
        if now - self._since > limits.TAKEOFF_TIME and level:
            self._enter(now, FlightMode.HOVERING)
        elif now - self._since > limits.TAKEOFF_TIMEOUT:
            self.land(now, "it did not take off")
        elif self._commanded == NEVER:
            self._commanded = now
            return Command(name="takeoff")
        return Command()

    def _flying(self, now: float, tick: float) -> Motion:
        vehicle = self.vehicle
        if self.reason.removeprefix("no ") in limits.STALE:
            self.reason = ""  # It is given again below, for as long as it holds.
        if missing := self._stale(now, 0):
            self._enter(now, FlightMode.HOVERING)
            self.reason = f"no {missing}"
        elif now - vehicle.sticks_at <= limits.STICKS_STALE and vehicle.sticks.deliberate:
            self._enter(now, FlightMode.MANUAL)
            return vehicle.sticks
        elif self.state != FlightMode.PATTERN:
            self._enter(now, FlightMode.HOVERING)
        elif cause := self._interruption(now, self._pattern.blind):
            self.stop(now, cause)
        elif self._servo.diverged:
            self.stop(now, "the box seems to have left the object")
        elif now - self._since > limits.PATTERN_TIMEOUT:
            self.stop(now, "the pattern took too long")
        elif now - vehicle.target_at <= limits.TARGET_STALE:
            self._servo.advance(tick)
            if (motion := next(self._motions, None)) is not None:
                return motion
            self.stop(now, "the pattern is done")
        return STILL

    def _interruption(self, now: float, blind: bool) -> str | None:
        target = self.vehicle.target
        if target.status != "tracking":
            return (
                "no target is drawn"
                if target.status == "none"
                else f"the target is {target.status}"
            )
        if target.fill > limits.MAX_FILL:
            return "the target is too close"
        if blind and now - self.vehicle.hold_at > limits.HOLD_STALE:
            return "the key is not held"
        return None

    def _capped(self, motion: Motion) -> Motion:
        vehicle, most = self.vehicle, limits.MAX_SPEED
        close = vehicle.target.status == "tracking" and vehicle.target.fill > limits.MAX_FILL
        forward = min(motion.forward, 0) if close else motion.forward
        scale = most / max(most, math.hypot(motion.right, forward))
        highest = most if vehicle.telemetry.height < limits.CEILING else 0
        lowest = -most if vehicle.telemetry.may_descend else 0
        up = min(max(motion.up, lowest), highest)
        turn = min(max(motion.turn, -limits.MAX_TURN), limits.MAX_TURN)
        return Motion(motion.right * scale, forward * scale, up, turn)
