"""The typed values that every other part passes around. Whoever makes one has checked it."""
