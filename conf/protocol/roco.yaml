# RoCo: 400 candidates, the training sets and shells of its Tables 5 to 7
name: roco
candidates: 400
seeds: 3
time_limits:
  train: ${by_budget:{paper:12,quick:3,smoke:2}}
  heldout: 300
  transfer: 300
  public: 300
sampling: {temperature: 1.0, top_p: null, max_tokens: 4096}
