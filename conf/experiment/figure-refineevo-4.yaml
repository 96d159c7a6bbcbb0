title: Progress and token use on the constructive TSP
paper: refineevo
layout: curves
all: {task: tsp_construct}
rows: methods
columns:
  Progress: {figure: progress}
  Result against tokens: {figure: cost, scale: 100, advice: true}
notes:
  - The training set has no known optima, so progress is in tour length. Tokens include prompts.
