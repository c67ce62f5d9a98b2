"""Takes clips into a set, from a command or an upload."""
