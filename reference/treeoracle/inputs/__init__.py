"""The door: whatever a caller hands in is checked here, once, and leaves well typed."""
