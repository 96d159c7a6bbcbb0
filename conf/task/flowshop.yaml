# @package _global_
# Flow-shop scheduling: write the whole solver
defaults:
  - override /protocol: cvar

task:
  _target_: hardcase.tasks.flowshop.FlowShopSolver
  name: flowshop
  starter: classical
  families: [uniform, correlated, bottleneck]
  scales: [20, 30, 40, 50]
  transfer_scales: [80, 90, 100, 110, 120]
  train_size: 64
  test_size: 512
  failure_loss: 25
  loss_cap: null
