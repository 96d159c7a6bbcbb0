title: Where RefineEvo's waiting time goes
paper: refineevo
needs_model: true
stub: Step
all: {task: tsp_construct, method: refineevo}
rows:
  Planning and rewriting: {roles: [planner, improvement_checker, operator_refiner]}
  Writing programs: {roles: [evolver]}
  Embedding: {roles: [embedding]}
  Reflection: {roles: [reflector]}
columns:
  Seconds: {figure: seconds}
  Share %: {figure: time_share}
notes:
  - >-
    Seconds for each candidate on the constructive TSP, summed over calls that may have overlapped. Running
    the programs is left out.
published:
  source: Table 24
  rows:
    Operator selection (Planner): 2.41 | 10.35
    Heuristic generation (LLM): 11.49 | 49.33
    Semantic retrieval: 0.36 | 1.55
    Reflection (LLM): 9.03 | 38.77
  notes:
    - The published seconds are for an iteration, which the paper does not define, on other servers.
