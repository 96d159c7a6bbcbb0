title: CVaR against other risk-aware rankings
paper: cvar
all: {task: [binpack, cvrp, flowshop]}
rows:
  Mean-RMD: {method: mean}
  Mean+Std-RMD: {method: mean_std}
  Quantile-RMD: {method: quantile}
  Hard-Mining-RMD: {method: hard_mining}
  Max-RMD: {method: max}
  CVaR-RMD: {method: cvar}
columns: four_figures
published:
  source: Table 4
  rows:
    Mean-RMD: 6.47 | 10.03 | 15.72 | 2.3
    Mean+Std-RMD: 6.44 | 9.70 | 15.12 | 1.7
    Quantile-RMD: 6.49 | 9.71 | 14.98 | 1.6
    Hard-Mining-RMD: 6.46 | 9.66 | 14.81 | 1.5
    Max-RMD: 6.61 | 9.62 | 14.32 | 1.3
    CVaR-RMD: 6.45 | 9.50 | 14.55 | 1.4
