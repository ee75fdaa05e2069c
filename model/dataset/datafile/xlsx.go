package datafile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

func readXLSX(s source) (table *Table, err error) {
	defer survive(&err)
	content, err := s.all()
	if err != nil {
		return nil, err
	}
	limit := min(int64(memory()/4), max(freeExpansion, mostExpansion*int64(len(content))))
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, fmt.Errorf("the workbook is truncated, corrupt or too large: %w", err)
	}
	defer func() { _ = book.Close() }() // only read
	var sheets []sheet
	for _, name := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(name) // the name is the book's own
		sheets = append(sheets, sheet{name, !visible, func() ([]record, error) { return sheetRows(s.ctx, book, name) }})
	}
	if len(sheets) == 0 {
		return nil, errors.New("this zip archive is not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	if err := checkSheetsEnd(book); err != nil {
		return nil, err
	}
	return readSheet(sheets, s.Options)
}

var sheetEnd = regexp.MustCompile(`worksheet>\s*$`)

// checkSheetsEnd finds a sheet that was cut short, which the library would
// read up to the cut without a word.
func checkSheetsEnd(book *excelize.File) (err error) {
	for part, content := range book.Pkg.Range {
		name, _ := part.(string)
		xml, _ := content.([]byte)
		if strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") && !sheetEnd.Match(xml[max(0, len(xml)-100):]) {
			return damaged(fmt.Errorf("%s has no end", name))
		}
	}
	return nil
}

// shownAsText matches a date, a time or a truth value as a sheet displays it.
// The workbook stores these as numbers.
var shownAsText = regexp.MustCompile(`(?i)\d[-/:]\d|\d\.\d+\.\d{2}(\d\d)?$|\d[年月]|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|^(true|false)$`)

// sheetRows walks a sheet twice in step: the stored values have every digit,
// and only the displayed ones tell a date from a number.
func sheetRows(ctx context.Context, book *excelize.File, name string) ([]record, error) {
	stored, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	displayed, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	var rows []record
	size := 0.0
	for line := 1; stored.Next() && displayed.Next(); line++ {
		values, err := stored.Columns(excelize.Options{RawCellValue: true})
		texts, textErr := displayed.Columns(excelize.Options{RawCellValue: false})
		if err := errors.Join(err, textErr, ctx.Err()); err != nil {
			return nil, damaged(err)
		}
		cells := make([][]byte, len(values))
		for j, value := range values {
			if j < len(texts) && texts[j] != value && shownAsText.MatchString(texts[j]) && !IsNumber([]byte(texts[j])) {
				value = texts[j]
			}
			cells[j] = trim([]byte(value))
			size += float64(cellBytes + len(value))
		}
		if cells = filled(cells); len(cells) > 0 {
			rows = append(rows, record{line, cells})
		}
		if err := Fits(size); err != nil {
			return nil, err
		}
	}
	return rows, stored.Error()
}
