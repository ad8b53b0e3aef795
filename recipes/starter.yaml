# The starter model: it tunes the encoder under a head that was first trained over the frozen one (--start-from).
train:
  frames: data/frames
  tuning: lora
  lora_rank: 32
  encoder_learning_rate: 5e-4
  learning_rate: 1e-3
  extra_parts: 7
  epochs: 7
