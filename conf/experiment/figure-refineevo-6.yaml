title: Gap on each TSPLIB instance, in %
paper: refineevo
layout: bars
stub: Instance
transposed: true
all:
  task: tsp_construct
  suite: tsplib-refineevo
  test: {task.suite: tsplib-refineevo}
  figure: to_best
  best_run: true
rows: [greedy, methods]
columns: tsplib_instances
notes:
  - >-
    A method's program is that of its seed with the best training fitness. A gap is the mean from start
    nodes 0, 1 and 2.
