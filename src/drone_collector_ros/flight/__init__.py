"""The safety rules and the flight patterns. Nothing here touches a socket or a clock."""
