title: Tail loss on the public benchmarks
paper: cvar
stub: Benchmark
all: {figure: cvar}
rows:
  OR-Library bin packing: {task: binpack, suite: orlib-binpack}
  CVRPLIB: {task: cvrp, suite: cvrplib}
  Taillard flow shop: {task: flowshop, suite: taillard}
columns:
  - ${figure}: {each: pair}
  - Change: {method: cvar, against: {method: mean}, show: change}
notes:
  - The change is relative to the size of the Mean-RMD figure, and n/a where that is 0.
published:
  source: Table 5
  rows:
    OR-Library bin packing: 12.41 | 11.63 | -6.3%
    CVRPLIB: 14.62 | 13.31 | -9.0%
    Taillard flow shop: 12.78 | 11.94 | -6.6%
  notes:
    - The paper does not say which instances of each library it used.
