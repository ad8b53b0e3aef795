# Base-Rand, and with adapt.py Base-Rand+PNMA, for CoNLL-2005, CoNLL-2009 and CoNLL-2012 alike.
extends: common.yaml
train:
  encoder: none
  word_size: 1024
