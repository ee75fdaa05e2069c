dataset: {generate: sines}
solvers: [lm]
