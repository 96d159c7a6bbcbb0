title: Gaps on CVRPLIB
paper: refineevo
all: {suite: cvrplib, figure: to_best}
rows:
  - Nearest neighbour, plain ACO: {control: 0}
  - five_methods
columns:
  Constructive, ${figure}: {task: cvrp_construct}
  ACO, ${figure}: {task: cvrp_aco}
published:
  source: Table 23
  rows:
    EoH: 40.08 | 33.33
    ReEvo: 35.72 | 31.91
    HSEvo: "| 26.62"
    MCTS-AHD: 40.71 | 34.36
    PartEvo: 34.70 |
    OpenEvolve: 32.62 | 21.13
    RefineEvo: 29.34 | 16.91
  notes:
    - The paper does not say which instances it used, so its gaps are not comparable with ours.
