title: Sensitivity to the batch size and the failure penalty
paper: cvar
stub: Setting
all: {task: [binpack, cvrp, flowshop], method: cvar}
rows:
  Half the batch, ${method.batch}: {method.batch: "${by_budget:{paper:32,quick:16,smoke:2}}"}
  The default batch, ${method.batch}: {}
  Twice the batch, ${method.batch}: {method.batch: "${by_budget:{paper:128,quick:64,smoke:8}}"}
  Failure penalty 20: {task.failure_loss: 20}
  Failure penalty 30: {task.failure_loss: 30}
columns: three_figures
notes:
  - A penalty acts in the search only. Every row is scored on the same held-out loss.
published:
  source: Table 3
  rows:
    Batch size 32: 6.50±0.06 | 9.91±0.17 | 2.0±0.3
    Batch size 64: 6.45±0.04 | 9.50±0.11 | 1.4±0.2
    Batch size 128: 6.43±0.04 | 9.42±0.10 | 1.3±0.2
    Failure penalty 20: 6.44±0.05 | 9.63±0.13 | 1.7±0.3
    Failure penalty 30: 6.47±0.05 | 9.51±0.12 | 1.3±0.2
