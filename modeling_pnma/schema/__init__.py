"""What a valid record is: the checks on frames, and the reading of their dictionaries."""
