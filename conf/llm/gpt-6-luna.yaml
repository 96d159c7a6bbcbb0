# OpenAI's GPT-6 Luna, the successor of both GPT-4o models; needs OPENAI_API_KEY
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: gpt-6-luna
