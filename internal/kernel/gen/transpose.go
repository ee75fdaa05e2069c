package main

// defineTranspose emits the transposes of matrices of at least 4 × 4, by blocks of
// that size. The last strip of rows, and the last block of each, overlap the one before.
func defineTranspose() {
	defineNarrow("transpose", "func(dst, a *Matrix)", emitTranspose)
	defineNarrow("transposeRows", "func(dst, a *Matrix, rows []int32)", emitTransposeRows)
}

// emitTranspose takes strips of eight rows, which fill whole cache lines of dst.
func emitTranspose() {
	dst, a := copyOf(argument("dst")), copyOf(argument("a"))
	from, to := newStrided(field(a, "Matrix_Stride")), newStrided(field(dst, "Matrix_Stride"))
	strips := func(height int) {
		cover(field(a, "Matrix_Rows"), height, func(i *register) {
			cover(field(a, "Matrix_Cols"), 4, func(j *register) {
				source, destination := entry(a, from, i, j), entry(dst, to, j, i)
				for block := range height / 4 {
					transposeBlock(to, destination, 32*block, func(row int) memory { return from.row(source, row) })
					from.skip(source)
				}
			})
		})
	}
	ifElse(field(a, "Matrix_Rows"), atLeast, integer(8), func() { strips(8) }, func() { strips(4) })
}

func emitTransposeRows() {
	dst := copyOf(argument("dst"))
	to := newStrided(field(dst, "Matrix_Stride"))
	cover(argument("rows_len"), 4, func(i *register) {
		a, list := copyOf(argument("a")), start("rows")
		var rows [4]*register
		for k := range rows {
			rows[k] = newRegister(integers)
			target.loadInt32(rows[k], memory{base: list, index: i, scale: 4, offset: 4 * k})
			target.calculate(mulInteger, rows[k], field(a, "Matrix_Stride"))
			target.address(rows[k], at(copyOf(field(a, "Matrix_Data")), rows[k]))
		}
		cover(field(a, "Matrix_Cols"), 4, func(j *register) {
			transposeBlock(to, entry(dst, to, j, i), 0, func(row int) memory { return at(rows[row], j) })
		})
	})
}

// cover runs body at 0, step, 2·step, …, and last at size − step.
func cover(size memory, step int, body func(i *register)) {
	i, last := copyOf(integer(0)), computed(size, subInteger, integer(step))
	loop := newLabel("cover")
	mark(loop)
	body(i)
	when(i, less, last, func() {
		increase(i, integer(step))
		target.jumpIf(i, atMost, last, loop)
		target.calculate(assignInteger, i, last)
		jump(loop)
	})
}

// entry returns the address of entry (i, j) of a matrix.
func entry(matrix *register, rows strided, i, j *register) *register {
	row := computed(rows.stride, mulInteger, i)
	increase(row, field(matrix, "Matrix_Data"))
	return address(at(row, j))
}

func transposeBlock(to strided, destination *register, offset int, source func(row int) memory) {
	for half := range 2 {
		// Two columns of rows 0 and 2, and of rows 1 and 3.
		pairs := repeat(2, func(i int) vector {
			return target.loadPairs(source(i).plus(16*half), source(i+2).plus(16*half))
		})
		for j, op := range []vectorOp{evensOp, oddsOp} {
			target.store(apply(op, pairs[:1], pairs[1:])[0], to.row(destination, 2*half+j).plus(offset))
		}
	}
}
