title: Mean gap on TSPLIB, in %
paper: refineevo
layout: bars
all:
  task: tsp_construct
  suite: tsplib-refineevo
  test: {task.suite: tsplib-refineevo}
  figure: to_best
  best_run: true
rows: [greedy, methods]
columns:
  TSPLIB: {}
notes:
  - >-
    A method's program is that of its seed with the best training fitness. A gap is the mean from start
    nodes 0, 1 and 2.
