title: How the held-out tail loss varies between seeds
paper: cvar
all: {figure: cvar}
rows: pair_by_task
columns:
  ${figure}:
    each:
      Median: {show: median}
      IQR: {show: iqr}
      Worst seed: {show: worst}
      Best seed: {show: best}
notes:
  - Quartiles are interpolated linearly.
published:
  source: Table 11
  rows:
    Bin packing, Mean-RMD: 9.86 | 0.21 | 10.17 | 9.61
    Bin packing, CVaR-RMD: 9.28 | 0.15 | 9.52 | 9.09
    CVRP, Mean-RMD: 11.02 | 0.25 | 11.41 | 10.76
    CVRP, CVaR-RMD: 10.40 | 0.19 | 10.72 | 10.18
    Flow shop, Mean-RMD: 9.25 | 0.18 | 9.52 | 9.06
    Flow shop, CVaR-RMD: 8.80 | 0.15 | 9.05 | 8.63
