"""Stand-ins for Pybricks 4.1, for posthunt's firmware and for a team's own program alike.

`prime` and `ev3` put the modules together. Under them, `brick` is what the hub keeps for itself, and `servo`,
`base`, `control` and `trajectory` are its controllers. The classes that a program gets are made anew for each
run, and reach all that by closure only: a program cannot come at the world, nor leave anything behind.
"""
