"""The playhead, and the threads that compute ahead of it."""
