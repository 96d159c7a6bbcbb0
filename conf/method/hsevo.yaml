# HSEvo: ReEvo's loop with personas, flash reflection and harmony search on the constants
defaults: [reevo, _self_]
_target_: hardcase.methods.hsevo.search
name: hsevo
experiences: 20
harmony_attempts: 3
memory: ${by_budget:{paper:5,quick:5,smoke:2}}
improvisations: ${by_budget:{paper:5,quick:5,smoke:2}}
memory_rate: 0.7
pitch_rate: 0.5
bandwidth: 0.2
