package solvers_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/solvers"
)

// A nistFile is one of NIST's Statistical Reference Datasets for regression.
type nistFile struct {
	parameters [][]float64 // the numbers on each parameter's line
	rows       [][]float64 // y, then the predictors
}

func readNIST(t *testing.T, name string) (file nistFile) {
	text, err := os.ReadFile(dataFile(t, "nist/"+name+".dat"))
	if err != nil {
		t.Fatal(err)
	}
	numbers := func(line string) (values []float64) {
		for _, field := range strings.Fields(line) {
			if value, err := strconv.ParseFloat(field, 64); err == nil {
				values = append(values, value)
			}
		}
		return values
	}
	const headerLines = 60
	parameter := regexp.MustCompile(`^\s*(b\d+ +=|B\d+) `)
	for i, line := range strings.Split(string(text), "\n") {
		if values := numbers(line); i >= headerLines && values != nil {
			file.rows = append(file.rows, values)
		} else if parameter.MatchString(line) {
			file.parameters = append(file.parameters, values)
		}
	}
	return file
}

func (f nistFile) column(k int) (values []float64) {
	for _, line := range f.parameters {
		values = append(values, line[k])
	}
	return values
}

// correctDigits returns the fewest among the entries of x.
func correctDigits(x, certified []float64) float64 {
	worst := 0.0
	for j, want := range certified {
		worst = max(worst, math.Abs(x[j]/want-1))
	}
	return -math.Log10(worst)
}

// A nistModel takes complex parameters, so that a complex step gives its derivatives.
type nistModel func(b []complex128, x, x2 complex128) complex128

func nistModels() map[string]nistModel {
	type c = complex128
	exp, pow := cmplx.Exp, cmplx.Pow
	bell := func(u c) c { return exp(-u * u) }
	wave := func(cos, sin, turns c) c { return cos*cmplx.Cos(2*math.Pi*turns) + sin*cmplx.Sin(2*math.Pi*turns) }
	atan := func(u c) c { return complex(math.Atan(real(u)), imag(u)/(1+real(u)*real(u))) }
	polynomial := func(b []c, x c) (sum c) {
		for j := range b {
			sum = sum*x + b[len(b)-1-j]
		}
		return sum
	}
	models := map[string]nistModel{}
	for names, f := range map[string]nistModel{
		"Bennett5":          func(b []c, x, _ c) c { return b[0] * pow(b[1]+x, -1/b[2]) },
		"BoxBOD Misra1a":    func(b []c, x, _ c) c { return b[0] * (1 - exp(-b[1]*x)) },
		"Chwirut1 Chwirut2": func(b []c, x, _ c) c { return exp(-b[0]*x) / (b[1] + b[2]*x) },
		"DanWood":           func(b []c, x, _ c) c { return b[0] * pow(x, b[1]) },
		"Eckerle4":          func(b []c, x, _ c) c { return b[0] / b[1] * bell((x-b[2])/b[1]/math.Sqrt2) },
		"MGH09":             func(b []c, x, _ c) c { return b[0] * x * (x + b[1]) / (x*(x+b[2]) + b[3]) },
		"MGH10":             func(b []c, x, _ c) c { return b[0] * exp(b[1]/(x+b[2])) },
		"MGH17":             func(b []c, x, _ c) c { return b[0] + b[1]*exp(-x*b[3]) + b[2]*exp(-x*b[4]) },
		"Misra1b":           func(b []c, x, _ c) c { return b[0] * (1 - pow(1+b[1]*x/2, -2)) },
		"Misra1c":           func(b []c, x, _ c) c { return b[0] * (1 - pow(1+2*b[1]*x, -0.5)) },
		"Misra1d":           func(b []c, x, _ c) c { return b[0] * b[1] * x / (1 + b[1]*x) },
		"Nelson":            func(b []c, x, x2 c) c { return b[0] - b[1]*x*exp(-b[2]*x2) },
		"Rat42":             func(b []c, x, _ c) c { return b[0] / (1 + exp(b[1]-b[2]*x)) },
		"Rat43":             func(b []c, x, _ c) c { return b[0] / pow(1+exp(b[1]-b[2]*x), 1/b[3]) },
		"Roszman1":          func(b []c, x, _ c) c { return b[0] - b[1]*x - atan(b[2]/(x-b[3]))/math.Pi },
		"ENSO": func(b []c, x, _ c) c {
			return b[0] + wave(b[1], b[2], x/12) + wave(b[4], b[5], x/b[3]) + wave(b[7], b[8], x/b[6])
		},
		"Gauss1 Gauss2 Gauss3": func(b []c, x, _ c) c {
			return b[0]*exp(-b[1]*x) + b[2]*bell((x-b[3])/b[4]) + b[5]*bell((x-b[6])/b[7])
		},
		"Hahn1 Kirby2 Thurber": func(b []c, x, _ c) c {
			return polynomial(b[:len(b)/2+1], x) / (1 + x*polynomial(b[len(b)/2+1:], x))
		},
		"Lanczos1 Lanczos2 Lanczos3": func(b []c, x, _ c) c {
			return b[0]*exp(-b[1]*x) + b[2]*exp(-b[3]*x) + b[4]*exp(-b[5]*x)
		},
	} {
		for _, name := range strings.Fields(names) {
			models[name] = f
		}
	}
	return models
}

func (f nistFile) fit(curve nistModel) *solvers.Fit {
	const step = 1e-40
	b := make([]complex128, len(f.parameters))
	evaluate := func(x []float64, along int, store func(i int, residual complex128)) {
		for j := range b {
			if b[j] = complex(x[j], 0); j == along {
				b[j] += step * 1i
			}
		}
		for i, row := range f.rows {
			store(i, curve(b, complex(row[1], 0), complex(row[len(row)-1], 0))-complex(row[0], 0))
		}
	}
	return &solvers.Fit{Variables: len(b), Count: len(f.rows),
		R: func(r, x []float64) { evaluate(x, -1, func(i int, v complex128) { r[i] = real(v) }) },
		Jac: func(jac *mat.Dense, x []float64) {
			for j := range b {
				evaluate(x, j, func(i int, v complex128) { jac.Set(i, j, imag(v)/step) })
			}
		}}
}

// The least scores are SciPy's, with the same tolerances.
func TestNISTNonlinear(t *testing.T) {
	tight := solvers.FitTolerances{FTol: 1e-15, XTol: 1e-15, GTol: 1e-15}
	scaled := solvers.Linearization{Scaling: solvers.JacobianScaling}
	for _, c := range []struct {
		name   string
		solver solvers.Solver
		least  int
	}{
		{"trf", &solvers.TRF{FitTolerances: tight}, 54},
		{"trf without tolerances", &solvers.TRF{}, 54},
		{"lm", &solvers.LM{FitTolerances: tight}, 53},
		{"lm without tolerances", &solvers.LM{}, 53},
		{"lm scaled", &solvers.LM{FitTolerances: tight, Linearization: scaled}, 53},
		{"dogbox", &solvers.Dogbox{FitTolerances: tight}, 51},
		{"dogbox without tolerances", &solvers.Dogbox{}, 51},
	} {
		solved, missed := 0, []string{}
		for name, curve := range nistModels() {
			file := readNIST(t, name)
			for i := 0; name == "Nelson" && i < len(file.rows); i++ {
				file.rows[i][0] = math.Log(file.rows[i][0])
			}
			for start := range 2 {
				result := minimize(t, file.fit(curve), file.column(start), c.solver, solvers.Stop{MaxEvals: 10_000})
				if digits := correctDigits(result.X, file.column(2)); digits >= 6 {
					solved++
				} else {
					missed = append(missed, fmt.Sprintf("%s from start %d: %.1f digits, %s (%s)", name, start+1, digits, result.Status, result.Reason))
				}
			}
		}
		t.Logf("%s: %d of 54 %q", c.name, solved, missed)
		if solved < c.least {
			t.Errorf("%s has six digits on %d problems, want %d", c.name, solved, c.least)
		}
	}
}

// designFile writes the predictors, or the powers of the only one, and y as CSV.
func (f nistFile) designFile(t *testing.T, columns int) string {
	var csv strings.Builder
	for j := range columns {
		fmt.Fprintf(&csv, "x%d,", j+1)
	}
	csv.WriteString("y\n")
	for _, row := range f.rows {
		for j := 1; j <= columns; j++ {
			if len(row) > 2 {
				fmt.Fprint(&csv, row[j], ",")
			} else {
				fmt.Fprint(&csv, math.Pow(row[1], float64(j)), ",")
			}
		}
		fmt.Fprintln(&csv, row[0])
	}
	path := filepath.Join(t.TempDir(), "design.csv")
	if err := os.WriteFile(path, []byte(csv.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNISTLinear(t *testing.T) {
	for _, name := range strings.Fields("Filip Longley NoInt1 NoInt2 Norris Pontius Wampler1 Wampler2 Wampler3 Wampler4 Wampler5") {
		file, bias, least := readNIST(t, "linear/"+name), !strings.HasPrefix(name, "NoInt"), 6.0
		certified, columns := file.column(0), len(file.parameters)
		if bias {
			certified, columns = append(certified[1:], certified[0]), columns-1
		}
		if name == "Wampler5" {
			least = 5
		}
		rows := loadRows(t, file.designFile(t, columns), false)
		for _, factorization := range []solvers.Factorization{solvers.QR, solvers.SVD} {
			problem := networkOn(t, model.Network{Hidden: []int{}, Bias: &bias}, model.Objective{}, rows)
			result := minimize(t, problem, problem.Start(1), &solvers.LinearFit{Factorization: factorization}, solvers.Stop{})
			digits := correctDigits(result.X, certified)
			t.Logf("%s by %s: %.1f digits", name, factorization, digits)
			if full := fmt.Sprintf("solved, rank %d of %[1]d", len(certified)); digits < least || result.Status != solvers.Converged || result.Reason != full {
				t.Errorf("%s by %s: %.1f digits, %s (%s)", name, factorization, digits, result.Status, result.Reason)
			}
		}
	}
}
