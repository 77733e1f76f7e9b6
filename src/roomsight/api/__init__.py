"""What the commands, and users' own programs, call. `roomsight` gives each name."""
