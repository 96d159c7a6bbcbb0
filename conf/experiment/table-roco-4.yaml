title: Guided local search on the TSP
paper: roco
all: {task: tsp_gls, figure: to_best, digits: 3}
rows:
  Plain GLS: {control: 0}
  EoH: {method: eoh}
  ReEvo: {method: reevo}
  MCTS-AHD: {method: mcts_ahd}
  RoCo: {method: roco}
columns:
  TSP, ${figure}: {sizes: [20, 50, 100, 200]}
notes:
  - A gap is the ratio of the mean tour to LKH's.
published:
  source: Table 4
  columns: [TSP 20 gap %, TSP 50 gap %, TSP 100 gap %, TSP 200 gap %]
  rows:
    NeuOpt: 0.000 | 0.000 | 0.027 | 0.403
    GNNGLS: 0.000 | 0.052 | 0.705 | 3.522
    EoH: 0.000 | 0.000 | 0.025 | 0.338
    KGLS: 0.004 | 0.017 | 0.002 | 0.284
    KGLS-ReEvo: 0.000 | 0.000 | 0.000 | 0.216
    KGLS-MCTS-AHD: 0.000 | 0.000 | 0.001 | 0.214
    KGLS-RoCo: 0.000 | 0.018 | 0.001 | 0.188
  notes:
    - >-
      The first three published rows are quoted from the ReEvo paper, and that EoH has a search of its own.
    - >-
      Our guided local search has other moves and is stronger, so compare a heuristic with the plain row of
      its own block.
