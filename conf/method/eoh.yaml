# EoH: ideas and their code, evolved by prompt operators in turn
_target_: hardcase.methods.eoh.search
name: eoh
ranking: objective
q: 0.9
initial: ${by_budget:{paper:${by_protocol:{refineevo:20,roco:10}},quick:12,smoke:4}}
# RefineEvo gives it twice the population on online bin packing, and its counts imply m3
population: ${by_budget:{paper:${by_protocol:{roco:10,refineevo:${by_task:{other:10,binpack_weibull:20}}}},quick:6,smoke:2}}
operators: ${by_protocol:{roco:[e1,e2,m1,m2],refineevo:[e1,e2,m1,m2,m3]}}
offspring: ${.population}
parents: 2
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
