# The boundary-tag paper's Chinese CoNLL-2009 model. It trained its 100-dimensional word2vec on Wikipedia.
extends: common.yaml
train:
  vectors: data/word2vec-zh.100d.txt
  language: zh
