# What every language model's preset starts from
model: ???              # any litellm name, or the server's own name when compatible is true
compatible: false
api_base: null
api_key_env: null       # the name of the variable that holds the key; null: the provider's usual one
temperature: ${protocol.sampling.temperature}
top_p: ${protocol.sampling.top_p}
max_tokens: ${protocol.sampling.max_tokens}
reasoning_tokens: null  # room on top of max_tokens; null: 16,384 for known reasoning models, else none
concurrency: 16
timeout: 600            # seconds for one attempt
patience: 900           # seconds of failed attempts after which the run stops
input_price: null       # dollars per million tokens; null: litellm's price
output_price: null
