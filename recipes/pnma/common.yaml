# What all rows of the PNMA paper share. Where it names three dropout rates, these are the middle ones.
train:
  encoder_depth: 1
  # The paper is given the predicates, and takes their senses from another system.
  predicate_size: 0
  conditioning: indicator
  indicator_size: 50
  standardise: false
  embedding_dropout: 0.5
  stack_size: 300
  residual: false
  stack_dropout: 0.1
  optimizer: adam
  learning_rate: 1.0e-3
  weight_decay: 1.0e-4
  decay: halving
  clip: 0
  epochs: 100
  patience: 100
  batch_size: 32
  batch_unit: predicates
  calibrate: false
adapt:
  memory_kind: states
  memory_fraction: 0.15
  neighbours: 64
  optimizer: adam
  learning_rate: 4.0e-4
  weight_decay: 1.0e-4
  decay: constant
  clip: 0
  epochs: 20
  patience: 20
  batch_size: 32
  batch_unit: predicates
