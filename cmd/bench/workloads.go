package main

// The kinds of workload.
var (
	gradient        = kind{"gradient", "j_evals", regression}
	normalEquations = kind{"lm", "j_evals", regression}
	qr              = kind{"qr", "j_evals", regression}
	bayesian        = kind{"bayesian", "j_evals", regression}
	linear          = kind{"linear", "1", regression}
	bfgs            = kind{"bfgs", "iterations", regression}
	selfScaled      = kind{"ssbroyden", "iterations", regression}
	lbfgs           = kind{"lbfgs", "iterations", regression}
	hessianProduct  = kind{"newton-cg", "hv_evals", regression}
	linearSGD       = kind{"linear-sgd", "passes", logistic}
	sag             = kind{"sag", "passes", logistic}
	saga            = kind{"saga", "passes", logistic}

	equationGradient = kind{"gradient", "j_evals", burgers}
	equationBroyden  = kind{"ssbroyden", "iterations", burgers}
	equationLM       = kind{"lm", "j_evals", burgers}
)

// rule is the kind of an update rule on a network.
func rule(name string) kind { return kind{name, "passes", regression} }

// A group of workloads makes one table.
type group struct {
	title     string
	workloads []workload
}

func shape(widths ...int) []int { return widths }

const (
	fixedStep  = "step: 0.01"
	singleRows = "step: 1e-3, batch: 1, order: random"
	batches    = "step: 1e-3, batch: 32"
)

var groups = []group{
	{"Gradients, Levenberg-Marquardt and stochastic gradients", []workload{
		{kind: normalEquations, widths: shape(3, 10, 1), rows: 200, method: "marquardt", iterations: 2000},
		{kind: normalEquations, widths: shape(3, 10, 1), rows: 200, method: "lm", iterations: 2000, peer: "scipy-lm"},
		{kind: normalEquations, widths: shape(8, 32, 1), rows: 20000, method: "marquardt", iterations: 20},
		{kind: normalEquations, widths: shape(16, 24, 8), rows: 5000, method: "marquardt", iterations: 15},
		{kind: normalEquations, widths: shape(8, 32, 32, 1), rows: 10000, method: "marquardt", iterations: 6},
		{kind: gradient, widths: shape(3, 10, 1), rows: 200, method: "gd", parameters: fixedStep, iterations: 100000},
		{kind: gradient, widths: shape(8, 32, 32, 1), rows: 20000, method: "gd", parameters: fixedStep, iterations: 100},
		{kind: gradient, widths: shape(784, 128, 10), rows: 10000, method: "gd", parameters: fixedStep, iterations: 10},
		{kind: rule("sgd"), widths: shape(8, 32, 1), rows: 20000, method: "sgd", parameters: singleRows, iterations: 150},
		{kind: rule("adam"), widths: shape(64, 64, 10), rows: 20000, method: "adam", parameters: batches, iterations: 30},
		{kind: sag, widths: shape(54, 1), rows: 200000, method: "sag", iterations: 11},
		{kind: sag, widths: shape(47000, 1), rows: 20000, sparse: 75, method: "sag", iterations: 30},
		{kind: saga, widths: shape(47000, 1), rows: 20000, sparse: 75, method: "saga", iterations: 30},
	}},
	{"Those methods on further shapes", []workload{
		{kind: normalEquations, widths: shape(4, 9, 1), rows: 230, method: "marquardt", iterations: 2000},
		{kind: normalEquations, widths: shape(5, 13, 3), rows: 777, method: "marquardt", iterations: 300},
		{kind: normalEquations, widths: shape(11, 7, 9, 5, 2), rows: 3001, method: "marquardt", iterations: 100},
		{kind: normalEquations, widths: shape(30, 90, 1), rows: 600, method: "marquardt", iterations: 10},
		{kind: gradient, widths: shape(13, 47, 3), rows: 5003, method: "gd", parameters: fixedStep, iterations: 500},
		{kind: gradient, widths: shape(101, 257, 129, 7), rows: 3001, method: "gd", parameters: fixedStep, iterations: 20},
		{kind: rule("sgd"), widths: shape(11, 27, 1), rows: 17000, method: "sgd", parameters: singleRows, iterations: 150},
		{kind: rule("sgd"), widths: shape(21, 75, 3), rows: 9001, method: "sgd", parameters: singleRows, iterations: 60},
		{kind: rule("adam"), widths: shape(9, 35, 1), rows: 9000, method: "adam", parameters: batches, iterations: 200},
		{kind: rule("adam"), widths: shape(19, 33, 17, 3), rows: 9001, method: "adam", parameters: batches, iterations: 100},
		{kind: linearSGD, widths: shape(130, 1), rows: 30000, sparse: 14, method: "sgd", parameters: "step: 0.01, batch: 1, order: random", iterations: 100},
		{kind: saga, widths: shape(301, 1), rows: 30011, method: "saga", iterations: 11},
		{kind: sag, widths: shape(5003, 1), rows: 100003, sparse: 11, method: "sag", iterations: 20},
	}},
	{"Factorisations, quasi-Newton updates and Hessian products", []workload{
		{kind: linear, widths: shape(1500, 1), rows: 4000, method: "linear", iterations: 1},
		{kind: linear, widths: shape(1500, 1), rows: 4000, method: "linear", parameters: "factorization: svd", iterations: 1, peer: "numpy-lstsq"},
		{kind: qr, widths: shape(20, 45, 1), rows: 3000, method: "lm", parameters: "factorization: qr", iterations: 5},
		{kind: normalEquations, widths: shape(20, 45, 1), rows: 3000, method: "trf", iterations: 10},
		{kind: normalEquations, widths: shape(20, 45, 1), rows: 3000, method: "trust-exact", iterations: 10},
		{kind: bayesian, widths: shape(4, 9, 1), rows: 230, method: "bayesian", iterations: 200},
		{kind: bayesian, widths: shape(20, 45, 1), rows: 3000, method: "bayesian", iterations: 10},
		{kind: bfgs, widths: shape(30, 60, 1), rows: 300, method: "bfgs", iterations: 200},
		{kind: selfScaled, widths: shape(30, 60, 1), rows: 300, method: "ssbfgs", iterations: 200},
		{kind: selfScaled, widths: shape(30, 60, 1), rows: 300, method: "ssbroyden", iterations: 200},
		{kind: selfScaled, widths: shape(4, 9, 1), rows: 230, method: "ssbroyden", iterations: 500},
		{kind: lbfgs, widths: shape(300, 300, 1), rows: 100, method: "lbfgs", iterations: 60},
		{kind: hessianProduct, widths: shape(9, 35, 29, 1), rows: 9000, method: "newton-cg", parameters: "curvature: exact", iterations: 15},
	}},
	// The peer of scg, oss and gdx is the fastest gradient alone, which no code for them can beat.
	{"Update rules, and MATLAB's gradient methods", []workload{
		{kind: rule("adamw"), widths: shape(19, 33, 17, 3), rows: 9001, method: "adamw", parameters: batches, iterations: 100},
		{kind: rule("rmsprop"), widths: shape(19, 33, 17, 3), rows: 9001, method: "rmsprop", parameters: batches, iterations: 100},
		{kind: rule("adagrad"), widths: shape(19, 33, 17, 3), rows: 9001, method: "adagrad", parameters: batches, iterations: 100},
		{kind: rule("nesterov"), widths: shape(19, 33, 17, 3), rows: 9001, method: "sgd", parameters: batches + ", momentum: 0.9, nesterov: true", iterations: 100},
		{kind: rule("muon"), widths: shape(19, 33, 17, 3), rows: 9001, method: "muon", parameters: "batch: 32", iterations: 20},
		{kind: rule("muon"), widths: shape(64, 64, 10), rows: 20000, method: "muon", parameters: "batch: 32", iterations: 3},
		{kind: rule("soap"), widths: shape(19, 33, 17, 3), rows: 9001, method: "soap", parameters: "batch: 32", iterations: 20},
		{kind: rule("soap"), widths: shape(64, 64, 10), rows: 20000, method: "soap", parameters: "batch: 32", iterations: 3},
		{kind: rule("rprop"), widths: shape(13, 47, 3), rows: 5003, method: "rprop", iterations: 400},
		{kind: gradient, widths: shape(13, 47, 3), rows: 5003, method: "scg", iterations: 200},
		{kind: gradient, widths: shape(13, 47, 3), rows: 5003, method: "oss", iterations: 200},
		{kind: gradient, widths: shape(13, 47, 3), rows: 5003, method: "gdx", iterations: 400},
	}},
	{"Burgers' equation", []workload{
		{kind: equationGradient, widths: shape(2, 20, 20, 20, 20, 1), rows: 8000, method: "gd", parameters: fixedStep, iterations: 100},
		{kind: equationBroyden, widths: shape(2, 20, 20, 20, 20, 1), rows: 8000, method: "ssbroyden", iterations: 100},
		{kind: equationLM, widths: shape(2, 20, 20, 20, 20, 1), rows: 8000, method: "marquardt", iterations: 8},
	}},
}
