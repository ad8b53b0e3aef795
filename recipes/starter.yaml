# The starter model: the default recipe with the frame files. Both phases also take --extra data/frames-examples.jsonl.
train:
  frames: data/frames
