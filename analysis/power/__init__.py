"""How many participants a design needs to detect an effect, found by simulating it."""
