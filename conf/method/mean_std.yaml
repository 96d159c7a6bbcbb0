# The same loop, ranked by the mean loss plus its standard deviation
defaults: [cvar, _self_]
name: mean_std
ranking: mean_std
