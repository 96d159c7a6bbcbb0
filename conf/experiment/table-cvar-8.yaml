title: Held-out losses by instance family
paper: cvar
rows:
  Bin packing, uniform: {task: binpack, family: uniform, each: pair}
  Bin packing, normal: {task: binpack, family: normal, each: pair}
  Bin packing, beta: {task: binpack, family: beta, each: pair}
  CVRP, uniform: {task: cvrp, family: uniform, each: pair}
  CVRP, clustered: {task: cvrp, family: clustered, each: pair}
  Flow shop, uniform: {task: flowshop, family: uniform, each: pair}
  Flow shop, correlated: {task: flowshop, family: correlated, each: pair}
  Flow shop, bottleneck: {task: flowshop, family: bottleneck, each: pair}
columns: three_figures
published:
  source: Table 8
  rows:
    Bin packing, uniform, Mean-RMD: 5.94±0.05 | 8.84±0.14 | 1.3±0.2
    Bin packing, uniform, CVaR-RMD: 5.90±0.04 | 8.42±0.11 | 0.9±0.2
    Bin packing, normal, Mean-RMD: 6.21±0.06 | 9.47±0.16 | 1.7±0.3
    Bin packing, normal, CVaR-RMD: 6.15±0.05 | 8.89±0.13 | 1.1±0.2
    Bin packing, beta, Mean-RMD: 6.92±0.08 | 11.33±0.22 | 2.9±0.4
    Bin packing, beta, CVaR-RMD: 6.87±0.07 | 10.55±0.17 | 1.8±0.3
    CVRP, uniform, Mean-RMD: 6.82±0.07 | 10.38±0.17 | 1.8±0.3
    CVRP, uniform, CVaR-RMD: 6.77±0.06 | 9.84±0.14 | 1.2±0.2
    CVRP, clustered, Mean-RMD: 7.46±0.08 | 11.70±0.22 | 3.1±0.4
    CVRP, clustered, CVaR-RMD: 7.38±0.07 | 10.94±0.18 | 1.9±0.3
    Flow shop, uniform, Mean-RMD: 5.67±0.04 | 8.62±0.12 | 1.0±0.2
    Flow shop, uniform, CVaR-RMD: 5.68±0.04 | 8.28±0.10 | 0.7±0.1
    Flow shop, correlated, Mean-RMD: 5.89±0.05 | 9.14±0.14 | 1.3±0.2
    Flow shop, correlated, CVaR-RMD: 5.90±0.04 | 8.71±0.12 | 0.9±0.2
    Flow shop, bottleneck, Mean-RMD: 6.29±0.06 | 10.02±0.18 | 2.2±0.3
    Flow shop, bottleneck, CVaR-RMD: 6.27±0.05 | 9.44±0.15 | 1.5±0.2
