# The default recipe with a LoRA-tuned encoder, which runs in every step and so wants a GPU.
train:
  tuning: lora
