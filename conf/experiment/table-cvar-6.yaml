title: Ablations of CVaR-RMD
paper: cvar
stub: Variant
all: {task: [binpack, cvrp, flowshop], method: cvar}
rows:
  Full CVaR-RMD: {}
  Mean ranking: {method: mean}
  No accumulated losses: {method.batches: resampled}
  No tail records in prompt: {method.tail_records: 0, advice: true}
  Tail level 0.80: {method.q: 0.8}
  Tail level 0.95: {method.q: 0.95}
columns: three_figures
notes:
  - A tail level acts in the search only. Every row is scored at 0.9.
published:
  source: Table 6
  rows:
    Full CVaR-RMD: 6.45±0.04 | 9.50±0.11 | 1.4±0.2
    Mean ranking: 6.47±0.05 | 10.06±0.15 | 2.3±0.3
    No accumulated losses: 6.53±0.06 | 10.22±0.17 | 2.7±0.4
    No tail records in prompt: 6.48±0.05 | 9.81±0.14 | 1.9±0.3
    Tail level 0.80: 6.48±0.05 | 9.87±0.14 | 1.8±0.3
    Tail level 0.95: 6.57±0.06 | 9.56±0.13 | 1.5±0.2
