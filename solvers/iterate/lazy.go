package iterate

import (
	"github.com/gradus/gradus/solvers/problem"
)

// A lazyPair holds the weights of a linear model and as many numbers again, x
// and y, so that a linear map of every pair (xⱼ, yⱼ) takes constant time. The
// table holds pairs (uⱼ, vⱼ), and (xⱼ, yⱼ) = basis·(uⱼ, vⱼ): a map changes the basis
// alone. This extends the scale factor of Shalev-Shwartz, Singer and Srebro
// (2007) from weight decay to momentum, averages and sums of gradients.
//
// A basis that has shrunk cannot be inverted accurately. It then ends an era, and
// the pairs of a feature are brought into the new one when a row next needs them.
type lazyPair struct {
	table   featureTable // for each feature the u of every output, then the v
	outputs int
	hasY    bool

	basis pairMap
	since []pairMap // since[e] takes pairs from era e to the present one
	era   []int32   // of each feature
	parts []float64
}

// A pairMap is a 2 × 2 matrix.
type pairMap struct{ xx, xy, yx, yy float64 }

var identityPairMap = pairMap{xx: 1, yy: 1}

func (m pairMap) times(x, y float64) (float64, float64) {
	return float64(m.xx*x) + float64(m.xy*y), float64(m.yx*x) + float64(m.yy*y)
}

// after returns the map that applies first and then m.
func (m pairMap) after(first pairMap) (product pairMap) {
	product.xx, product.yx = m.times(first.xx, first.yx)
	product.xy, product.yy = m.times(first.xy, first.yy)
	return product
}

func (m pairMap) determinant() float64 { return float64(m.xx*m.yy) - float64(m.xy*m.yx) }

// solve returns the pair that m takes to (x, y).
func (m pairMap) solve(x, y float64) (u, v float64) {
	scale := 1 / m.determinant()
	return pairMap{m.yy, -m.xy, -m.yx, m.xx}.times(scale*x, scale*y)
}

// start sets x to the weights, and y to zero.
func (p *lazyPair) start(model *problem.LinearModel, weights []float64, hasY bool) {
	p.outputs, p.hasY, p.basis = model.Outputs, hasY, identityPairMap
	width := p.outputs
	if hasY {
		width *= 2
	}
	p.table, p.parts = newFeatureTable(model, width), make([]float64, width)
	for j := range model.Inputs {
		for k := range p.outputs {
			*p.table.at(j, k) = weights[j*p.outputs+k]
		}
	}
}

// transform applies m to every pair.
func (p *lazyPair) transform(m pairMap) {
	p.basis = m.after(p.basis)
	if !wellScaled(p.basis.determinant()) {
		p.endEra()
	}
}

// wellScaled tells whether a basis with that determinant is safe to invert. One that is not
// a number is let be, since no new era would mend it.
func wellScaled(determinant float64) bool {
	const shrinkage = 1e3 // an era loses at most this factor in accuracy
	square := determinant * determinant
	return !(square < 1/(shrinkage*shrinkage) || square > shrinkage*shrinkage)
}

func (p *lazyPair) endEra() {
	// Ending an era costs a step for each earlier one, and settling a step for each
	// feature, so √features eras cost least. A dense row needs every feature anyway.
	model := p.table.model
	if eras := len(p.since); model.Dense != nil || eras*eras >= model.Inputs {
		p.settle()
		return
	}
	if p.era == nil {
		p.era = make([]int32, model.Inputs)
	}
	for e, earlier := range p.since {
		p.since[e] = p.basis.after(earlier)
	}
	p.since, p.basis = append(p.since, p.basis), identityPairMap
}

// settle makes the table hold x and y themselves.
func (p *lazyPair) settle() {
	for j := range p.table.model.Inputs {
		if len(p.since) > 0 {
			p.catchUp(j)
		}
		p.mapFeature(j, p.basis)
	}
	clear(p.era)
	p.since, p.basis = p.since[:0], identityPairMap
}

func (p *lazyPair) catchUp(j int) {
	if era := int(p.era[j]); era < len(p.since) {
		p.mapFeature(j, p.since[era])
		p.era[j] = int32(len(p.since))
	}
}

// catchUpRow brings a row's features into the present era. It is short enough to be inlined.
func (p *lazyPair) catchUpRow(row int32) {
	if len(p.since) > 0 {
		p.catchUpColumns(row)
	}
}

func (p *lazyPair) catchUpColumns(row int32) {
	columns, _ := p.table.model.Row(row)
	for _, j := range columns {
		p.catchUp(int(j))
	}
}

func (p *lazyPair) mapFeature(j int, m pairMap) {
	for k := range p.outputs {
		u := p.table.at(j, k)
		if p.hasY {
			v := p.table.at(j, p.outputs+k)
			*u, *v = m.times(*u, *v)
		} else {
			*u *= m.xx
		}
	}
}

// dot stores in z the row's sums for the weights x.
func (p *lazyPair) dot(z []float64, row int32) {
	p.catchUpRow(row)
	p.table.dot(p.parts, row)
	for k := range z {
		z[k] = float64(p.basis.xx * p.parts[k])
		if p.hasY {
			z[k] += float64(p.basis.xy * p.parts[len(z)+k])
		}
	}
}

// add adds the row times the derivatives to x and to y, with these factors.
func (p *lazyPair) add(row int32, derivatives []float64, intoX, intoY float64) {
	p.catchUpRow(row)
	intoU, intoV := p.basis.solve(intoX, intoY)
	for k, derivative := range derivatives {
		p.parts[k] = intoU * derivative
		if p.hasY {
			p.parts[len(derivatives)+k] = intoV * derivative
		}
	}
	p.table.add(row, p.parts)
}

// read stores x, and y if there is one, in the order of the model's weights.
func (p *lazyPair) read(x, y []float64) {
	p.settle()
	for j := range p.table.model.Inputs {
		for k := range p.outputs {
			x[j*p.outputs+k] = *p.table.at(j, k)
			if p.hasY {
				y[j*p.outputs+k] = *p.table.at(j, p.outputs+k)
			}
		}
	}
}
