# The default recipe on an encoder for a hundred languages. Set --language too if the model is to label raw text.
train:
  encoder: FacebookAI/xlm-roberta-base
