# Anthropic's Claude Sonnet 4.6; needs ANTHROPIC_API_KEY
defaults:
  - base/model@_here_
  - _self_

_target_: hardcase.llm.client.LanguageModel
model: anthropic/claude-sonnet-4-6
