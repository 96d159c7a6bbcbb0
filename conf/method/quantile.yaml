# The same loop, ranked by the loss at quantile q (VaR)
defaults: [cvar, _self_]
name: quantile
ranking: quantile
