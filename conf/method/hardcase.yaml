# Hardcase's own: few requests, with contests and tuning on fresh instances
_target_: hardcase.methods.hardcase.search
name: hardcase
ranking: mean
q: 0.9
population: 3
offspring: ${by_budget:{paper:24,quick:24,smoke:10}}
tuning: ${by_budget:{paper:10,quick:5,smoke:2}}
deepening: ${by_budget:{paper:8,quick:4,smoke:2}}
fresh: true
archive: 3
final_selection: ${by_budget:{paper:${by_task:{other:64,binpack_weibull:16}},quick:16,smoke:4}}
final_tuning: ${by_budget:{paper:16,quick:5,smoke:2}}
simplify: true
# Executions grow in proportion to it, so it is smaller where they are dear
trial_size: >-
  ${by_budget:{paper:${by_task:{other:4,cvrp:2,tsp_aco:2,tsp_aco_black_box:2,tsp_construct:2,
  flowshop:1,binpack_weibull:1,bpp_aco:1,bpp_aco_black_box:1}},quick:1,smoke:1}}
prompts: null
