package kernel

import "math"

// productLanes is the number of partial sums behind an entry of A·Bᵀ.
const productLanes = 8

func gemmPortable(p *product) {
	if p.cols == 0 {
		return
	}
	for i := range p.rows {
		c := p.c[i*p.cRow:][:p.cols]
		if p.update == Assign {
			clear(c)
		}
		// C − A·B is −(−C + A·B), which lets the other tiers keep one inner loop.
		if p.update == Minus {
			scalePortable(c, c, -1)
		}
		for k := range p.depth {
			addScaledPortable(c, c, p.b[k*p.bRow:][:p.cols], p.a[i*p.aRow+k*p.aStep])
		}
		if p.update == Minus {
			scalePortable(c, c, -1)
		}
	}
}

// shortDot is the dot product in those lanes.
func shortDot(x, y []float64) float64 {
	var lanes [productLanes]float64
	for k, v := range x {
		lanes[k%productLanes] = math.FMA(v, y[k], lanes[k%productLanes])
	}
	return fold(lanes[:])
}

func dotsPortable(p *product) {
	for i := range p.rows {
		for j := range p.cols {
			sum := 0.0
			if p.depth > 0 {
				sum = shortDot(p.a[i*p.aRow:][:p.depth], p.b[j*p.bRow:])
			}
			switch c := &p.c[i*p.cRow+j]; p.update {
			case Assign:
				*c = sum
			case Plus:
				*c += sum
			case Minus:
				*c -= sum
			}
		}
	}
}

func transposePortable(dst, a *Matrix) {
	for i := range a.Rows {
		for j := range a.Cols {
			dst.Data[j*dst.Stride+i] = a.Data[i*a.Stride+j]
		}
	}
}

func transposeRowsPortable(dst, a *Matrix, rows []int32) {
	for j := range a.Cols {
		line, column, stride := dst.Row(j), a.Data[j:], a.Stride
		for k, row := range rows {
			line[k] = column[int(row)*stride]
		}
	}
}

func sparseVecMatPortable(a *Matrix, y []float64, index []int32, values []float64) int {
	clear(y)
	for k, i := range index {
		if uint(i) >= uint(a.Rows) {
			return len(index) - k
		}
		addScaledPortable(y, y, a.Row(int(i)), values[k])
	}
	return 0
}

func sparseRankOnePortable(a *Matrix, y []float64, index []int32, values []float64) int {
	for k, i := range index {
		if uint(i) >= uint(a.Rows) {
			return len(index) - k
		}
		addScaledPortable(a.Row(int(i)), a.Row(int(i)), y, values[k])
	}
	return 0
}

func sweepPanelPortable(p *panel) {
	tile := p.entries
	for row := 0; row < p.rows; row += 2 {
		var lanes [2][productLanes]float64
		for column := 0; column <= row && column < p.width; column += productLanes {
			for k := range 2 * productLanes {
				r, lane := k/productLanes, k%productLanes
				i, j := row+r, column+lane
				if j < i {
					tile[k] = math.FMA(p.v[i], p.b[j], math.FMA(p.u[i], p.a[j], tile[k]))
				} else {
					tile[k] = 0
				}
				lanes[r][lane] = math.FMA(tile[k], p.x[j], lanes[r][lane])
				p.y[j] = math.FMA(tile[k], p.x[i], p.y[j])
			}
			tile = tile[2*productLanes:]
		}
		p.sums[row], p.sums[row+1] = fold(lanes[0][:]), fold(lanes[1][:])
	}
}

func outerPortable(w, x, y []float64) {
	for i, factor := range x {
		scalePortable(w[i*len(y):][:len(y)], y, factor)
	}
}
