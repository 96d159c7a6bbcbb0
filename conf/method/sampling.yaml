# No evolution: every program is written from scratch
_target_: hardcase.methods.sampling.search
name: sampling
ranking: mean
q: 0.9
batch: ${by_budget:{paper:64,quick:32,smoke:4}}
min_losses: ${by_budget:{paper:512,quick:128,smoke:8}}
group: ${by_budget:{paper:64,quick:32,smoke:8}}
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: ${.min_losses}
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
