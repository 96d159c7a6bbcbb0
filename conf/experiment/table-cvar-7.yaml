title: Transfer to larger instances, by task
paper: cvar
all: {split: transfer}
rows: pair_by_task
columns: four_figures
published:
  source: Table 7
  rows:
    Bin packing, Mean-RMD: 7.18±0.09 | 11.82±0.27 | 17.41±0.55 | 2.8±0.5
    Bin packing, CVaR-RMD: 7.08±0.07 | 10.96±0.20 | 15.92±0.44 | 1.7±0.3
    CVRP, Mean-RMD: 8.34±0.11 | 13.91±0.31 | 20.46±0.68 | 4.9±0.7
    CVRP, CVaR-RMD: 8.18±0.09 | 12.69±0.24 | 18.12±0.53 | 2.8±0.5
    Flow shop, Mean-RMD: 7.25±0.08 | 12.10±0.24 | 17.16±0.49 | 2.7±0.4
    Flow shop, CVaR-RMD: 7.19±0.07 | 11.25±0.19 | 15.78±0.41 | 1.6±0.3
