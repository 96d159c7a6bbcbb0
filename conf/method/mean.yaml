# Mean-RMD: the same loop, ranked by the mean loss
defaults: [cvar, _self_]
name: mean
ranking: mean
