# As funsearch_style, with a one-sentence idea kept beside each program
defaults: [cvar, _self_]
name: eoh_style
ranking: mean
exemplars: 2
ideas: true
