# The protocol's own length, populations and test sets
name: paper
candidates: ${oc.select:protocol.candidates,1}
calls: null
tokens: null
usd: null
minutes: null
total_usd: null
train_share: 1
test_share: 1
public_instances: null
