"""Both phases of training, on one Accelerate loop."""
