// Package model turns a feed-forward network, a loss and rows of data into a
// problem for the solvers, with every derivative that they can ask for.
//
// The weights are the layers in order, each an inputs × units matrix stored by
// rows, with the biases, if any, as one more row.
//
// Rows pass through the network in blocks small enough to stay in cache. Within
// a block every quantity is a units × rows matrix, so that the vector kernels
// run along the rows whatever the layers' widths. Blocks and the order in which
// their sums are added depend on the network and the data alone, so results do
// not depend on the processor or on the number of threads.
package model
