title: The same programs at other tail levels
paper: cvar
all: {figure: cvar}
rows: pair
columns:
  Bin packing: {task: binpack, each: &levels {CVaR 0.8 ↓: {q: 0.8}, CVaR 0.95 ↓: {q: 0.95}}}
  CVRP: {task: cvrp, each: *levels}
  Flow shop: {task: flowshop, each: *levels}
published:
  source: Table 9
  rows:
    Mean-RMD: 8.71±0.12 | 10.87±0.19 | 9.74±0.14 | 12.29±0.23 | 8.18±0.11 | 10.21±0.17
    CVaR-RMD: 8.29±0.09 | 10.06±0.15 | 9.25±0.12 | 11.47±0.20 | 7.84±0.09 | 9.61±0.14
