# Google's Gemini 3.5 Flash; needs GEMINI_API_KEY
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: gemini/gemini-3.5-flash
