# MCTS-AHD: Monte Carlo tree search in which each node is a heuristic
_target_: hardcase.methods.mcts_ahd.search
name: mcts_ahd
ranking: objective
q: 0.9
initial: ${by_budget:{paper:4,smoke:3}}
population: ${by_budget:{paper:10,quick:6,smoke:3}}
exploration: 0.1
widening: 0.5
depth: 10
mutations: ${by_budget:{paper:2,smoke:1}}
tries: ${by_budget:{paper:3,smoke:2}}
describe: true
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
prompts: null
