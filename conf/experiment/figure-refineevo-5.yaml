title: How many of each operator's offspring survive
paper: refineevo
needs_model: true
layout: survival
all:
  task: tsp_construct
  method: refineevo
  method.selection: all
  method.experience: none
  figure: operators
rows:
  Without refinement: {method.refinement: none}
  With refinement only: {}
columns: {TSP: {}}
notes:
  - >-
    One run each on the constructive TSP, with every operator in every generation and no experience pool. A
    ring marks a radical rewrite. An empty square is an operator that did not run.
