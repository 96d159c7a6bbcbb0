# About a minute: smaller populations and batches, and a quarter of each generated test set
defaults: [paper, _self_]
name: quick
candidates: 156
train_share: 0.5
test_share: 0.25
# A colony on the largest public instances takes minutes.
public_instances: ${by_protocol:{cvar:null,roco:24}}
