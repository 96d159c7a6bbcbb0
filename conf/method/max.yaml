# The same loop, ranked by the maximum loss
defaults: [cvar, _self_]
name: max
ranking: max
