# A model that Ollama serves on this machine: llm.model=NAME; no key
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: llama3.1
compatible: true
api_base: http://127.0.0.1:11434/v1
concurrency: 4  # Ollama queues what it cannot run, and the wait counts against the timeout
input_price: 0
output_price: 0
