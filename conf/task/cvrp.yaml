# @package _global_
# Vehicle routing: write the whole solver
defaults:
  - override /protocol: cvar

task:
  _target_: hardcase.tasks.cvrp.RoutingSolver
  name: cvrp
  starter: classical
  families: [uniform, clustered]
  scales: [50, 60, 70, 80, 90, 100]
  transfer_scales: [150, 200, 250, 300]
  train_size: 64
  test_size: 512
  failure_loss: 25
  loss_cap: null
