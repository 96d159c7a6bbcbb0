title: Every rewrite of each operator
paper: refineevo
needs_model: true
layout: rewrites
stub: Generation
all: {task: tsp_construct, figure: operators}
rows: {RefineEvo: {method: refineevo}}
columns: {TSP: {}}
notes:
  - One run on the constructive TSP. The diagnoses and rewritten instructions are the backbone's words.
