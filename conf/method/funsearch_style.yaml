# Mean-RMD whose prompts show two of the best programs
defaults: [cvar, _self_]
name: funsearch_style
ranking: mean
exemplars: 2
