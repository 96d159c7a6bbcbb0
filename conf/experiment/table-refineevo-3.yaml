title: Constructive heuristics for vehicle routing
paper: refineevo
rows: [greedy, methods]
columns:
  CVRP, ${figure}: {task: cvrp_construct, sizes: [50, 100, 200, 500]}
  VRPTW, ${figure}: {task: vrptw_construct, sizes: [20, 50, 100, 200]}
notes:
  - We lack the paper's rivals here, PartEvo and OpenEvolve, so our own baselines stand in.
published:
  source: Table 3
  rows:
    PartEvo: 13.393 | 23.226 | 40.307 | 88.096 | 10.828 | 20.471 | 35.157 | 58.489
    OpenEvolve: 12.837 | 22.311 | 39.493 | 88.086 | 10.054 | 19.339 | 33.226 | 56.183
    RefineEvo: 12.385 | 21.630 | 38.041 | 84.601 | 9.862 | 19.018 | 32.628 | 54.746
  notes:
    - >-
      The paper's test instances are unknown. Our VRPTW counts the last way home and has no unserved extra
      node, unlike the field's usual evaluator, so compare within a block only.
