# No plane separates the classes of xor, so a single layer fails whatever its rule
# (Minsky and Papert 1969). A hidden layer succeeds.
dataset: {generate: xor, scale: standard}
network: {hidden: [4], activation: tanh, output: logistic}
stop: {target: 1e-3, max_iterations: 2000}
seeds: 1..20
solvers:
  - {label: Perceptron, method: perceptron, network: &unit {hidden: [], output: step}}
  - {label: Adaline, method: adaline, network: *unit}
  - {label: "Hidden layer, backprop", method: backprop, step: 0.5}
  - {label: "Hidden layer, LM", method: lm}
tables:
  - name: main
    caption: Share of the four rows of xor that come out right.
    rows: [solver]
    columns: [train_accuracy, objective, iterations]
