"""The lengths that the planner's parts share, in metres."""

SAME_THING = 0.3  # points closer than this belong together
NEARBY = 2.0  # within which it is too late for a better look
SIGHT = 3.0  # within which a camera's ranges can be relied on
LOOKAHEAD = 4.0  # within which things are steered round
