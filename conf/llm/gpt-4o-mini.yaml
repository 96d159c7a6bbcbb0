# OpenAI's GPT-4o mini, the model of the RoCo paper, until 2027-01-14; needs OPENAI_API_KEY
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: gpt-4o-mini
