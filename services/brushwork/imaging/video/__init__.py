"""Reading and writing videos and animations, a frame at a time. Start at `reading.py` and `writing.py`."""
