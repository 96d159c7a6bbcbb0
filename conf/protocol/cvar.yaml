# CVaR-RMD: 664 candidates, batches of 64, 2 s an execution
name: cvar
candidates: 664
seeds: 15
time_limits:
  train: ${by_budget:{paper:2,quick:0.5,smoke:0.25}}
  heldout: 2
  transfer: 10
  public: 120
sampling: {temperature: 0.7, top_p: 0.95, max_tokens: 2048}
