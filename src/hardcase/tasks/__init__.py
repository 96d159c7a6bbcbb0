"""A task is a problem, the function to write, a starter program and a shell."""
