# ReEvo: crossover and elitist mutation, guided by short-term and long-term reflection
_target_: hardcase.methods.reevo.search
name: reevo
ranking: objective
q: 0.9
initial: ${by_budget:{paper:30,quick:30,smoke:6}}
population: ${by_budget:{paper:10,quick:10,smoke:4}}
mutation_rate: 0.5
initial_heat: 0.3
hint: ""
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
