// Package datafile reads data files into tables of named columns: delimited
// text, Excel workbooks, LIBSVM, ARFF and IDX, each plain or compressed.
//
// It works out the format and its dialect from the content. Where the content
// allows two readings, it stops and names the option that settles the matter.
package datafile

// Options settle what a file leaves open. The zero value works it all out.
type Options struct {
	Format        string   `key:"format" choices:"text|xlsx|xls|libsvm|arff|idx" help:"Format of the file. By default told from its content."`
	Delimiter     string   `key:"delimiter" choices:"comma|semicolon|tab|space|bar" help:"What separates the cells of a text file. By default told from its content."`
	Decimal       string   `key:"decimal" choices:"point|comma" help:"Decimal mark; the other one may group thousands. By default told from the numbers."`
	Header        *bool    `key:"header" help:"Whether the first row names the columns. By default told from its content."`
	Skip          *int     `key:"skip" range:"[0,1000000]" help:"Lines or sheet rows above the table. By default titles and comments are recognised."`
	Sheet         string   `key:"sheet" help:"Sheet of a workbook, by name or by number from 1. By default the only one with data."`
	Labels        string   `key:"labels" help:"IDX file with the labels of an IDX file's images. By default the one named like it, with labels-idx1 for images-idx3."`
	Encoding      string   `key:"encoding" help:"Character encoding of a text file, such as windows-1252. By default told from its first bytes."`
	MissingValues []string `key:"missing_values,single" help:"Cells that mean missing, such as -200, besides the empty one, ?, NA and NaN."`
}
