# Base-BERT, and with adapt.py Base-BERT+PNMA, for CoNLL-2005, CoNLL-2009 and CoNLL-2012 alike.
extends: common.yaml
train:
  encoder: google-bert/bert-large-cased
