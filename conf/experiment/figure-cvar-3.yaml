title: Sensitivity of CVaR-RMD to its settings
paper: cvar
layout: lines
all: {task: [binpack, cvrp, flowshop], method: cvar}
rows:
  Mean loss: {figure: mean, each: &full {CVaR-RMD: {}}}
  ${figure}: {figure: cvar, each: *full}
  Failed %: {figure: failures, each: *full}
columns:
  Batch size:
    each:
      - ${method.batch}: {method.batch: "${by_budget:{paper:32,quick:16,smoke:2}}"}
      - ${method.batch}: {}
      - ${method.batch}: {method.batch: "${by_budget:{paper:128,quick:64,smoke:8}}"}
  Failure penalty:
    each: {"20": {task.failure_loss: 20}, "25": {}, "30": {task.failure_loss: 30}}
  Tail level:
    each: {"0.80": {method.q: 0.8}, "0.90": {}, "0.95": {method.q: 0.95}}
notes:
  - A setting acts in the search only. Every point is scored on the same held-out loss.
