"""A picture of any recording: its buffers as they lie, with no knowledge of what it computes."""
