# The starter model. It goes on from an earlier model (--start-from), with text that models labelled (--pseudo-labelled).
train:
  tuning: lora
  lora_rank: 48
  encoder_learning_rate: 5e-4
  learning_rate: 1e-3
  fold_case: true
  other_frames: true
  restyle: 0.2
  pseudo_parts: 3
  extra_parts: 6
  epochs: 6
  patience: 6
