title: Ablations of RoCo on the TSP
paper: roco
stub: Variant
all: {method: roco, scale: 100}
rows:
  No explorer: {method.team: [exploiter, integrator]}
  No exploiter: {method.team: [explorer, integrator]}
  No integrator: {method.team: [explorer, exploiter]}
  No elite mutation: {method.mutated_elites: 0}
  No collaboration: {method.collaboration: false}
  1 round: {method.rounds: 1}
  2 rounds: {method.rounds: 2}
  3 rounds: {method.rounds: 3}
  4 rounds: {method.rounds: 4}
  5 rounds: {method.rounds: 5}
  RoCo, T=${method.rounds}: {}
  EoH: {method: eoh}
columns:
  White box, ${figure}: {task: tsp_aco}
  Black box, ${figure}: {task: tsp_aco_black_box}
notes:
  - Tours of 100 nodes. The full method is the very runs of the row with its T rounds.
published:
  source: Table 3
  rows:
    w/o Explorer: 8.341±0.043 | 8.269±0.005
    w/o Exploiter: 8.286±0.049 | 8.400±0.103
    w/o Integrator: 8.265±0.039 | 8.641±0.428
    w/o Elite Mutation: 8.381±0.080 | 8.266±0.016
    w/o MAS: 8.293±0.062 | 8.263±0.019
    Collaborate Rounds = 1: 8.333±0.079 | 9.341±1.428
    Collaborate Rounds = 2: 8.289±0.067 | 8.608±0.512
    Collaborate Rounds = 3: 8.261±0.010 | 8.254±0.017
    Collaborate Rounds = 4: 8.275±0.039 | 8.277±0.026
    Collaborate Rounds = 5: 8.267±0.036 | 8.280±0.027
    RoCo (full): 8.256±0.023 | 8.256±0.014
    EoH (baseline): 8.257±0.027 | 8.327±0.064
  notes:
    - The paper does not name the size. Its figures fit 100 nodes.
