title: Held-out losses as the search goes on
paper: cvar
all: {task: [binpack, cvrp, flowshop]}
rows:
  After a quarter of the generations: {stage: 0.25, each: pair}
  After half: {stage: 0.5, each: pair}
  After three quarters: {stage: 0.75, each: pair}
  After the last: {stage: 1, each: pair}
columns: three_figures
notes:
  - >-
    Each is the archive's best at that generation or, while the archive is empty, the provisional leader.
    The paper's budget has 40 generations.
  - The frozen program is chosen later, once the best members have all their losses, and can be another.
published:
  source: Table 10
  rows:
    Generation 10, Mean-RMD: 6.78±0.08 | 10.71±0.19 | 3.0±0.4
    Generation 10, CVaR-RMD: 6.72±0.07 | 10.29±0.17 | 2.5±0.4
    Generation 20, Mean-RMD: 6.59±0.06 | 10.32±0.17 | 2.6±0.4
    Generation 20, CVaR-RMD: 6.54±0.06 | 9.83±0.14 | 1.9±0.3
    Generation 30, Mean-RMD: 6.51±0.05 | 10.12±0.16 | 2.4±0.3
    Generation 30, CVaR-RMD: 6.46±0.05 | 9.60±0.12 | 1.6±0.3
    Generation 40, Mean-RMD: 6.47±0.05 | 10.03±0.15 | 2.3±0.3
    Generation 40, CVaR-RMD: 6.42±0.04 | 9.48±0.11 | 1.4±0.2
