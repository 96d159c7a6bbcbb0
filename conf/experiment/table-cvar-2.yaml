title: Transfer to larger instances
paper: cvar
all: {task: [binpack, cvrp, flowshop], split: transfer}
rows: pair
columns: four_figures
published:
  source: Table 2
  rows:
    Mean-RMD: 7.59±0.08 | 12.61±0.24 | 18.34±0.51 | 3.5±0.5
    CVaR-RMD: 7.48±0.06 | 11.63±0.18 | 16.61±0.42 | 2.0±0.3
