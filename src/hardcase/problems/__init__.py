"""One file per problem: its instance, generators, feasibility, objective and reference."""
