# Any OpenAI-style server: llm.api_base=URL llm.model=NAME; no key unless llm.api_key_env names one
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
compatible: true
api_base: ???
