# FunSearch: islands of programs, each continued with a next version
_target_: hardcase.methods.funsearch.search
name: funsearch
ranking: objective
q: 0.9
islands: ${by_budget:{paper:10,quick:4,smoke:2}}
versions: 2
samplers: ${by_budget:{paper:4,quick:3,smoke:2}}
samples: ${by_budget:{paper:4,quick:4,smoke:2}}
temperature: 0.1
period: 30000
resets: ${by_budget:{paper:4,quick:2,smoke:1}}
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
