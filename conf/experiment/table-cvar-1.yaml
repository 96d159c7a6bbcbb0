title: Held-out losses of CVaR-RMD and its baselines
paper: cvar
rows:
  - Best fit, savings, NEH: {control: 0}
    First fit, insertion, SPT: {control: 1}
    Direct sampling: {method: sampling}
    FunSearch-style: {method: funsearch_style}
    EoH-style: {method: eoh_style, advice: true}
  - pair
columns:
  Bin packing: {task: binpack, each: mean_and_tail}
  CVRP: {task: cvrp, each: mean_and_tail}
  Flow shop: {task: flowshop, each: mean_and_tail}
notes:
  - The first two rows are the classical heuristics of the three tasks, in order.
published:
  source: Table 1
  rows:
    Handcrafted heuristic: 7.41±0.08 | 11.79±0.24 | 8.12±0.10 | 12.96±0.27 | 6.76±0.09 | 10.84±0.21
    Direct LLM sampling: 7.03±0.13 | 11.18±0.31 | 7.80±0.15 | 12.47±0.35 | 6.49±0.11 | 10.29±0.28
    FunSearch-style: 6.66±0.09 | 10.51±0.23 | 7.37±0.11 | 11.62±0.26 | 6.16±0.08 | 9.78±0.21
    EoH-style: 6.42±0.06 | 10.03±0.18 | 7.18±0.08 | 11.21±0.21 | 5.99±0.05 | 9.39±0.16
    Mean-RMD: 6.56±0.06 | 9.88±0.15 | 7.20±0.06 | 11.04±0.17 | 5.95±0.04 | 9.26±0.13
    CVaR-RMD: 6.31±0.04 | 9.29±0.11 | 7.08±0.05 | 10.41±0.14 | 5.96±0.04 | 8.81±0.11
