"""Takes stimuli into a set, from a command or an upload."""
