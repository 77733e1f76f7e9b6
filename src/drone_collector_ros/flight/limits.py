"""Every limit and timeout of flight. Metres, seconds and degrees."""

MAX_SPEED = 0.3  # along the floor, and up or down
FULL_STICK_SPEEDS = (0.5, 4.0)  # the range in which the speed of full stick is taken to lie
MAX_TURN = 45.0  # degrees a second
CEILING = 2.0  # above the place of takeoff
FLOOR = 0.35  # above whatever is below
DEAD_ZONE = 0.1  # of the most speed or turn
MAX_FILL = 0.6  # of the picture's width or height: a larger box allows no closer flight

STICKS_STALE = 0.3  # older sticks are centred
SPEED_STALE = 0.35  # an older speed says nothing of the present sticks
TARGET_STALE = 0.5  # a pattern pauses on an older box
HOLD_STALE = 0.5  # of the key that is held through an orbit or a retreat
# How old each may be before the drone hovers, and before it lands.
STALE = {"telemetry": (1.0, 4.0), "video": (1.0, 6.0), "operator": (1.5, 30.0)}
TAKEOFF_TIME, TAKEOFF_TIMEOUT = 4.0, 10.0  # to reach a hover; and to give up
SETTLED = 0.5  # on the ground this long, it has landed
REPEAT_LAND, REPEAT_EMERGENCY = 0.5, 0.2  # a command may be lost, so it is repeated
LANDING_PATIENCE = 8.0  # then the sticks bring it down, in case `land` is being refused
PATTERN_TIMEOUT = 80.0  # the widest orbit takes about 65 s

TAKEOFF_BATTERY, CRITICAL_BATTERY = 25, 12  # percent
TAKEOFF_HEAT = 85  # Celsius
MIN_BRIGHTNESS = 25  # the picture's mean, of 255
MIN_DISK = 500 * 10**6  # bytes
