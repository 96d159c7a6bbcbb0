# No search: the task's classical heuristics
_target_: hardcase.methods.handcrafted.search
name: handcrafted
ranking: mean
q: 0.9
