"""Programs and environments in, outcomes out: the sandbox and the workers."""
