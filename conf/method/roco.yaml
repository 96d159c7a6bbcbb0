# RoCo: EoH with an explorer, an exploiter, a critic and an integrator, and their memory
_target_: hardcase.methods.roco.search
name: roco
ranking: objective
q: 0.9
initial: ${by_budget:{paper:30,quick:12,smoke:6}}
population: ${by_budget:{paper:10,quick:6,smoke:3}}
operators: [e1, e2, m1, m2]
offspring: ${by_budget:{paper:${.population},quick:3,smoke:1}}
parents: 2
parents_compete: true
elite_power: 3
team: [explorer, exploiter, integrator]
collaboration: true
rounds: ${by_budget:{paper:3,smoke:1}}
mutated_elites: ${by_budget:{paper:2,smoke:1}}
history: 5
# null: that of `llm`
explorer: {temperature: 1.3, model: null}
exploiter: {temperature: 0.8, model: null}
integrator: {temperature: null, model: null}
critic: {temperature: null, model: null}
archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
