package kernel

func bestTier() tier { return portable }

func dot(x, y []float64) float64                { return dotPortable(x, y) }
func sum(x []float64) float64                   { return sumPortable(x) }
func squaredDistance(x, y []float64) float64    { return squaredDistancePortable(x, y) }
func maxAbs(x []float64) float64                { return maxAbsPortable(x) }
func fill(dst []float64, a float64)             { fillPortable(dst, a) }
func addScaled(dst, x, y []float64, a float64)  { addScaledPortable(dst, x, y, a) }
func combine(dst, x, y []float64, a, b float64) { combinePortable(dst, x, y, a, b) }
func scale(dst, x []float64, a float64)         { scalePortable(dst, x, a) }
func shift(dst, x []float64, a float64)         { shiftPortable(dst, x, a) }
func add(dst, x, y []float64)                   { addPortable(dst, x, y) }
func sub(dst, x, y []float64)                   { subPortable(dst, x, y) }
func mul(dst, x, y []float64)                   { mulPortable(dst, x, y) }
func div(dst, x, y []float64)                   { divPortable(dst, x, y) }
func mulAdd(dst, x, y []float64)                { mulAddPortable(dst, x, y) }
func larger(dst, x, y []float64)                { largerPortable(dst, x, y) }
func clamp(dst, x []float64, low, high float64) { clampPortable(dst, x, low, high) }
func mulQuadratic(dst, x, y []float64, c0, c1, c2 float64) {
	mulQuadraticPortable(dst, x, y, c0, c1, c2)
}
func gate(dst, x, y []float64)      { gatePortable(dst, x, y) }
func sqrtEach(dst, x []float64)     { sqrtEachPortable(dst, x) }
func expEach(dst, x []float64)      { expEachPortable(dst, x) }
func log1pEach(dst, x []float64)    { log1pEachPortable(dst, x) }
func logisticEach(dst, x []float64) { logisticEachPortable(dst, x) }
func tanhEach(dst, x []float64)     { tanhEachPortable(dst, x) }
func chains(p *product)             { chainsPortable(p) }
func dots(p *product)               { dotsPortable(p) }
func transpose(dst, a *Matrix)      { transposePortable(dst, a) }
