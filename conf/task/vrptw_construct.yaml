# @package _global_
# Vehicle routing with time windows: choose the vehicle's next stop
defaults:
  - override /protocol: refineevo

task:
  _target_: hardcase.tasks.constructive.TimedRouteBuilding
  name: vrptw_construct
  starter: classical
  families: ${by_protocol:{refineevo:[uniform],cvar:[uniform,clustered,wide]}}
  scales: ${by_protocol:{refineevo:[50],cvar:[30,50,70]}}
  train_scales: [50]
  heldout_scales: [50]
  transfer_scales: [20, 100, 200]
  train_size: 16
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
