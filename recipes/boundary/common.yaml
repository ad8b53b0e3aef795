# The boundary-tag paper's model without its pretrained embeddings, so it needs no download. For roles on heads.
train:
  encoder: none
  word_size: 100
  lemma_size: 100
  pos_size: 32
  standardise: false
  embedding_dropout: 0
  # The paper is given the predicates, and takes their senses from another system.
  predicate_size: 0
  conditioning: indicator
  indicator_size: 16
  stack: bilstm
  stack_size: 512
  stack_dropout: 0.1
  recurrent_dropout: 0.1
  attention_hops: 10
  decoder: greedy
  boundary_tags: true
  calibrate: false
  optimizer: adam
  learning_rate: 1.0e-3
  weight_decay: 0
  decay: constant
  epochs: 20
  patience: 20
  batch_size: 64
  batch_unit: predicates
