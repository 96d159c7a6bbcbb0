title: Each operator's first and last instruction
paper: refineevo
needs_model: true
layout: operators
stub: Operator
all: {task: tsp_construct, figure: operators}
rows: {RefineEvo: {method: refineevo}}
columns: {TSP: {}}
notes:
  - One run on the constructive TSP. The rewritten instructions are the backbone's words.
