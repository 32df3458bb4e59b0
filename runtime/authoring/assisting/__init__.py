"""Help with writing an expression: its faults, its value in a stored run, and what may come next."""
