# Seconds: just enough for every step of a method to run
defaults: [paper, _self_]
name: smoke
candidates: 32
train_share: 0.03
test_share: 0.015
public_instances: 4
