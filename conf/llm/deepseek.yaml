# DeepSeek Flash; needs DEEPSEEK_API_KEY
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: deepseek/deepseek-flash
