package equation

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/formula"
	"github.com/gradus/gradus/model/formula/formulatest"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/solvers/problem"
)

func specOf(t testing.TB, text string) (spec Spec) {
	t.Helper()
	if err := settings.FromJSON([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func networkOf(activation string, hidden ...int) model.Network {
	return model.Network{Hidden: hidden, Activation: []model.Activation{{Function: model.ActivationName(activation)}}, Init: model.Init{Normal: 0.6}}
}

func instanceOf(t testing.TB, spec Spec, n model.Network, l2 float64) *instance {
	t.Helper()
	task, err := spec.prepare(t.Context(), new(model.Loader), n, model.Objective{L2: model.Penalty{Weight: l2}})
	if err != nil {
		t.Fatalf("%s: %v", settings.JSON(spec), err)
	}
	in, err := task.NewInstance()
	if err != nil {
		t.Fatal(err)
	}
	return in.(*instance)
}

func burgersSpec(t testing.TB, inside, edge int) Spec {
	return specOf(t, fmt.Sprintf(`{"domain": {"x": [-1, 1], "t": [0, 1]}, "constants": {"nu": "0.01/pi"}, "holds": ["u_t + u*u_x = nu*u_xx"],
		"conditions": [{"at": {"t": [0]}, "holds": ["u = -sin(pi*x)"]}, {"at": {"x": [-1, 1]}, "holds": ["u = 0"], "weight": 5}],
		"points": {"inside": %d, "edge": %d}}`, inside, edge))
}

// randomInstance draws a system with conditions, and a network. Half of the equations are
// linear in some derivatives, which then share channels.
func randomInstance(t *testing.T, r *rand.Rand) (*instance, Spec) {
	variables, unknowns := []string{"x", "y", "z", "t"}[r.IntN(4):], []string{"u", "v"}[:1+r.IntN(2)]
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	derivative := func() string { return pick(unknowns...) + "_" + pick(variables...) + pick("", pick(variables...)) }
	equation := func(unknown string) string {
		names := slices.Concat(variables, unknowns, []string{derivative(), derivative()})
		if v := pick(variables...); r.IntN(2) == 0 {
			return fmt.Sprintf("%[1]s_%[2]s%[2]s - 0.3*%[1]s_%[3]s = %[4]s + %[1]s", unknown, v, pick("t", "tt"), formulatest.Random(r, 1, append(unknowns, v)...))
		}
		return fmt.Sprintf("%s + %s = 3*%s", formulatest.Random(r, 2, names...), derivative(), unknown)
	}
	spec := Spec{Domain: formula.Domain{}, Unknowns: unknowns, Points: Points{1 + r.IntN(150), 1 + r.IntN(9)}, Weight: 0.7}
	for _, v := range variables {
		spec.Domain[v] = []string{"-0.5", "1"}
	}
	for _, unknown := range unknowns {
		spec.Holds = append(spec.Holds, equation(unknown))
	}
	spec.Conditions = []Condition{{At: map[string][]string{pick(variables...): {"-0.5", "1"}}, Holds: []string{equation("u"), "u = t"}, Weight: 3}}
	if r.IntN(2) == 0 {
		spec.Conditions = append(spec.Conditions, Condition{Periodic: []string{pick(variables...)}})
	}
	for range 3 * r.IntN(2) {
		spec.Features = append(spec.Features, formulatest.Random(r, 1, variables...))
	}
	if r.IntN(2) == 0 {
		spec.Form = settings.Value(fmt.Sprintf(`{"u": "(2 + sin(t))*N + %s"}`, formulatest.Random(r, 1, append(variables, "N")...)))
	}
	if settings.Check(&spec) != nil { // the features lack a variable that is differentiated
		spec.Features = append(spec.Features, variables...)
	}
	n := networkOf(pick("tanh", "tanh", "tanh", "logistic", "sin", "gelu", "silu", "softplus"), []int{9, 8, 3}[r.IntN(3):]...)
	switch r.IntN(6) {
	case 0:
		n.Bias = new(false)
	case 1:
		n.Output = model.Activation{Function: model.Tanh, Slope: 0.5}
	}
	return instanceOf(t, spec, n, 0.01*float64(r.IntN(2))), spec
}

func jacobianOf(p problem.LeastSquares, x []float64) (j *mat.Dense, residuals []float64) {
	j = mat.NewDense(p.Squares().Count, p.Dim(), nil)
	p.Jacobian(x, func(jt *mat.Dense, r []float64) {
		j.Slice(len(residuals), len(residuals)+len(r), 0, p.Dim()).(*mat.Dense).Copy(jt.T())
		residuals = append(residuals, r...)
	})
	return j, residuals
}

func times(a mat.Matrix, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(a, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

func moved(x []float64, h float64, v []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, h, v)
}

// A checker compares numbers relative to the largest of them.
type checker struct {
	*testing.T
	subject string
}

func (c checker) near(what string, tolerance float64, got, want []float64) {
	c.Helper()
	if distance := floats.Distance(got, want, math.Inf(1)); !(distance <= tolerance*max(kernel.MaxAbs(want), 1e-2)) || !kernel.Finite(got) {
		c.Errorf("%s is off by %.2g in %.2g, for %s", what, distance, kernel.MaxAbs(want), c.subject)
	}
}

func TestDerivativesByTheWeights(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 120 {
		in, spec := randomInstance(t, r)
		c, o, x := checker{t, string(settings.JSON(spec))}, in.objective, in.objective.Start(uint64(trial))
		if whole := o.Value(x); trial%3 == 0 {
			o = o.Layer(1+r.IntN(len(o.Layers())), x).(*objective)
			x = x[o.low:o.high]
			c.near("a layer's value", 0, []float64{o.Value(x)}, []float64{whole})
		}
		n, squares := o.Dim(), o.Squares()
		v, g, other := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range v {
			v[i] = r.NormFloat64() / math.Sqrt(float64(n))
		}
		f, residuals := o.Gradient(g, x), make([]float64, squares.Count)
		c.near("the value", 0, []float64{o.Value(x), o.Residuals(residuals, x)}, []float64{f, f})
		c.near("the sum of squares", 1e-13, []float64{squares.Weight*squares.Loss.Sum(residuals) + o.Penalty(o.Weights(x))}, []float64{f})
		c.near("the gradient", 1e-6, []float64{floats.Dot(g, v)}, []float64{formulatest.Slope(func(h float64) float64 { return o.Value(moved(x, h, v)) })})

		j, again := jacobianOf(o, x)
		c.near("the Jacobian's residuals", 0, again, residuals)
		at, differences := map[float64][]float64{}, make([]float64, len(residuals))
		for i := range differences {
			differences[i] = formulatest.Slope(func(h float64) float64 {
				if at[h] == nil {
					at[h] = make([]float64, len(residuals))
					o.Residuals(at[h], moved(x, h, v))
				}
				return at[h][i]
			})
		}
		c.near("the Jacobian", 1e-6, times(j, v), differences)

		want := times(j.T(), times(j, v))
		floats.Scale(squares.Weight, want)
		o.AddPenalty(want, v)
		h := mat.NewDense(n, n, nil)
		o.Curvature(problem.GaussNewtonMatrix, h, other, x)
		c.near("Jᵀr", 1e-12, other, g)
		c.near("JᵀJ", 1e-12, times(h, v), want)
		o.CurvatureProduct(problem.GaussNewtonMatrix, other, v, x)
		c.near("the product with JᵀJ", 1e-12, other, want)

		mean, rows := make([]float64, n+1), r.Perm(o.Sum().Rows)
		for some := range slices.Chunk(rows, 1+r.IntN(40)) {
			var batch []int32
			for _, row := range some {
				batch = append(batch, int32(row), int32(row))
			}
			value := o.BatchGradient(other, x, batch)
			c.near("a batch's value", 0, []float64{o.BatchValue(x, batch)}, []float64{value})
			floats.AddScaled(mean, float64(len(some))/float64(len(rows)), append(other, value))
		}
		o.AddPenalty(mean[:n], x)
		c.near("the mean of the batches", 1e-12, mean, append(g, f-o.Penalty(o.Weights(x))))
	}
}

// The residuals are computed again from their formulas, with differences of the solution
// in place of its derivatives.
func TestDerivativesByTheVariables(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		in, spec := randomInstance(t, r)
		o, w := in.objective, in.objective.Start(uint64(trial))
		residuals := make([]float64, o.points.residuals)
		o.residuals(residuals, o.points, w, func(*region) float64 { return 1 })
		points := in.draw(face{name: "equation"}, spec.Points.Inside, 1, score.Train)

		g, scope, point := formula.NewGraph(), formula.Scope{}, make([]float64, points.Rows)
		declare := func(name string, value float64) { _ = scope.Declare("", name, g.Number(value)) }
		for v, variable := range in.variables {
			point[v] = points.At(v, 0)
			declare(variable.Name, point[v])
		}
		for k, name := range in.names {
			u := func(i int, hi float64, j int, hj float64) float64 {
				var set pointSet
				near := slices.Clone(point)
				near[i] += hi
				near[j] += hj
				_ = set.add(in.system, in.solution, kernel.Shape(near, len(near), 1), 1)
				return o.solution(&set, w).Data[k]
			}
			declare(name, u(0, 0, 0, 0))
			for i, first := range in.variables {
				declare(name+"_"+first.Name, formulatest.Slope(func(h float64) float64 { return u(i, h, 0, 0) }))
				for j, second := range in.variables {
					declare(name+"_"+first.Name+second.Name, formulatest.Slope(func(hi float64) float64 {
						return formulatest.Slope(func(hj float64) float64 { return u(i, hi, j, hj) })
					}))
				}
			}
		}
		for k, text := range spec.Holds {
			e, err := g.ParseEquation("", text, scope)
			if want, _ := g.Value(e); err != nil || !(math.Abs(residuals[k*points.Cols]-want) < 1e-6*(1+math.Abs(want))) {
				t.Errorf("%s: the residual is %v, want %v (%v)", text, residuals[k*points.Cols], want, err)
			}
		}
	}
}

func TestChannels(t *testing.T) {
	for holds, want := range map[string]int{
		"u = x": 1, "u_t + 40*u_x = 0": 2, "u_t + u*u_x = 0": 3, "u_t + u*u_x = u_xx/100": 3, "u_xx + u_yy = 1": 4,
		"u_t = u_xx + u_yy": 4, "exp(u)*(u_xx + 2*u_yy)^2 = u_x": 4, "u_xx + x*u_yy = 0": 5, "u_xx*u_yy = u_xy^2": 6,
	} {
		in := instanceOf(t, specOf(t, `{"domain": {"x": [0, 1], "y": [0, 1], "t": [0, 1]}, "points": 1, "holds": ["`+holds+`"]}`), networkOf("tanh", 2), 0)
		if got := in.objective.points.regions[0].all; len(got) != want {
			t.Errorf("%s has the channels %v, want %d", holds, got, want)
		}
	}
}

func TestPeriodicConditionComparesTheEnds(t *testing.T) {
	for holds, terms := range map[string]int{"u_x = u": 1, "u_xx = u": 2} {
		in := instanceOf(t, specOf(t, `{"domain": {"x": [1, 2]}, "points": 1, "form": "x*N", "features": ["x^2"], "holds": ["`+holds+`"],
			"conditions": [{"periodic": ["x"], "weight": 2}]}`), networkOf("tanh", 1), 0)
		in.objective.Value([]float64{0.3, 0, 1, 0})
		u := func(x float64) float64 { return x * math.Tanh(0.3*x*x) }
		slope := formulatest.Slope(func(h float64) float64 { return u(1+h) - u(2+h) })
		checker{t, holds}.near("the terms", 1e-9, in.objective.terms[1:], []float64{math.Pow(u(1)-u(2), 2), slope * slope}[:terms])
	}
}

// The hash is the same on every processor and tier, and for any number of threads. A change
// to it calls for a new solvers.NumericsVersion.
func TestBitsArePinned(t *testing.T) {
	const want = "5893c038bdc6a557"
	for _, threads := range []int{1, 3} {
		hash, r := sha256.New(), rand.New(rand.NewPCG(9, 9))
		instances := []*instance{instanceOf(t, burgersSpec(t, 1500, 10), networkOf("tanh", 14, 14), 0)}
		for range 12 {
			in, _ := randomInstance(t, r)
			instances = append(instances, in)
		}
		for _, in := range instances {
			w, _ := in.Start(1, func() int { return threads })
			o, n := in.objective, len(w)
			g, jr, hv, h := make([]float64, n), make([]float64, n), make([]float64, n), mat.NewDense(n, n, nil)
			f := o.Gradient(g, w)
			o.Curvature(problem.GaussNewtonMatrix, h, jr, w)
			o.CurvatureProduct(problem.GaussNewtonMatrix, hv, g, w)
			writeNumbers(hash, slices.Concat([]float64{f, coleHopf(0.1, 0.7, 0.01)}, g, jr, hv, h.RawMatrix().Data))
			hash.Write(in.hash)
		}
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("on %d threads the hash is %s, want %s", threads, got, want)
		}
	}
}

func TestJacobianComesInBlocks(t *testing.T) {
	o := instanceOf(t, burgersSpec(t, 1000, 10), networkOf("tanh", 3), 0).objective
	o.Jacobian(o.Start(1), func(_ *mat.Dense, r []float64) {
		if len(r) > jacobianRows {
			t.Errorf("a block has %d rows", len(r))
		}
	})
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		holds   string
		network model.Network
		want    string
	}{
		{"u_xx = 1", networkOf("relu", 3), "second derivative of the relu"},
		{"u_xx = 1", networkOf("leaky_relu", 3), "second derivative of the leaky_relu"},
		{"u_x = 1", networkOf("relu", 3), ""},
		{"u_x = 1", networkOf("sign", 3), "first derivative of the sign"},
		{"u_x = 1", networkOf("rbf", 3), "rbf"},
		{"u_xx = 1", networkOf("linear", 3), "linear network"},
	} {
		task, err := specOf(t, `{"domain": {"x": [0, 1]}, "holds": ["`+c.holds+`"]}`).Prepare(t.Context(), nil, model.Split{}, c.network, model.Objective{})
		if err == nil {
			_, err = task.NewInstance()
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %v: %v; want %q", c.holds, c.network, err, c.want)
		}
	}
}

// Basdevant and others (1986) give the steepest slope at x = 0 as 152.00516, at πt = 1.6037.
func TestColeHopf(t *testing.T) {
	const nu, h = 0.01 / math.Pi, 1e-6
	if slope := -coleHopf(h, 1.6037/math.Pi, nu) / h; math.Abs(slope-152.00516) > 1e-4 {
		t.Errorf("the steepest slope is %v", slope)
	}
	for _, p := range [][3]float64{{0.3, 0.2, nu}, {-0.05, 0.9, nu}, {0.6, 3, 0.05}, {0.4, 0.1, 1}} {
		u := func(dx, dt float64) float64 { return coleHopf(p[0]+dx, p[1]+dt, p[2]) }
		ux := func(dx float64) float64 { return formulatest.Slope(func(h float64) float64 { return u(dx+h, 0) }) }
		residual := formulatest.Slope(func(h float64) float64 { return u(0, h) }) + u(0, 0)*ux(0) - p[2]*formulatest.Slope(ux)
		if start := coleHopf(p[0], 0, p[2]); !(math.Abs(residual) < 1e-6 && math.Abs(start+math.Sin(math.Pi*p[0])) < 1e-14) {
			t.Errorf("at %v the residual is %v, and the start %v", p, residual, start)
		}
	}
}

func BenchmarkBurgers(b *testing.B) {
	for _, inside := range []int{8000, 80000} {
		o := instanceOf(b, burgersSpec(b, inside, inside/32), model.Network{Hidden: []int{20, 20, 20, 20}}, 0).objective
		w, g, h := o.Start(1), make([]float64, o.Dim()), mat.NewDense(o.Dim(), o.Dim(), nil)
		run := func(name string, work func()) {
			b.Run(fmt.Sprint(name, "/", inside), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
		run("value", func() { o.Value(w) })
		run("gradient", func() { o.Gradient(g, w) })
		run("product", func() { o.CurvatureProduct(problem.GaussNewtonMatrix, g, w, w) })
		run("normal", func() { o.Curvature(problem.GaussNewtonMatrix, h, g, w) })
	}
}
