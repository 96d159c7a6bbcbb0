# RefineEvo: 1,000 candidates, the training sets and shells of its Tables 11 and 26
name: refineevo
candidates: 1000
seeds: 3
time_limits:
  train: ${by_budget:{paper:300,quick:3,smoke:2}}
  heldout: 300
  transfer: 300
  public: 300
sampling: {temperature: 1.0, top_p: null, max_tokens: 4096}
