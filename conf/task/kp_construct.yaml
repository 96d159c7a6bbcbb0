# @package _global_
# 0-1 knapsack: choose the next item
defaults:
  - override /protocol: refineevo

task:
  _target_: hardcase.tasks.constructive.KnapsackFilling
  name: kp_construct
  starter: classical
  families: ${by_protocol:{refineevo:[uniform],cvar:[uniform,correlated,strongly_correlated]}}
  scales: ${by_protocol:{refineevo:[100],cvar:[75,100,150]}}
  train_scales: [100]
  heldout_scales: [100]
  transfer_scales: [50, 200, 500, 1000]
  train_size: 64
  test_size: 64
  test_part: val  # RefineEvo reports on MCTS-AHD's validation sets
  failure_loss: 100
  loss_cap: null
