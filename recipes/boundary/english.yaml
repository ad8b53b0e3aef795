# The boundary-tag paper's English CoNLL-2009 model.
extends: common.yaml
train:
  vectors: data/glove.6B.100d.txt
  elmo: data/elmo
  elmo_size: 300
