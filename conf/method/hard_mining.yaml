# Mean-RMD with half of each batch drawn from hard past environments
defaults: [cvar, _self_]
name: hard_mining
ranking: mean
hard_share: 0.5
