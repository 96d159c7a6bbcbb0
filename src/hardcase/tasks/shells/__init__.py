"""The code around a program inside the sandbox. It imports NumPy only, so that forks stay cheap."""
