# Base-ELMo, and with adapt.py Base-ELMo+PNMA, for CoNLL-2005, CoNLL-2009 and CoNLL-2012 alike.
extends: common.yaml
train:
  elmo: data/elmo
