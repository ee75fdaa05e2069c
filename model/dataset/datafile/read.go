package datafile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"golang.org/x/net/html/charset"

	"github.com/gradus/gradus/internal/badinput"
)

// Read reads the file at path. If options name the labels of IDX images, they
// become the last column.
func Read(ctx context.Context, path string, options Options) (*Table, error) {
	table, err := readFile(ctx, path, options)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, fs.ErrNotExist), badinput.Is(err):
		return nil, badinput.Mark(err)
	case errors.As(err, new(*fs.PathError)):
		return nil, err
	case err != nil:
		return nil, badinput.Errorf("%s: %w", path, err)
	}
	table.Path = path
	return table, nil
}

func readFile(ctx context.Context, path string, options Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder, not a data file")
	case info.Mode().IsRegular():
		return read(ctx, io.NewSectionReader(file, 0, info.Size()), options)
	}
	piped, err := io.ReadAll(io.LimitReader(file, freeExpansion+1))
	if err != nil {
		return nil, err
	}
	if len(piped) > freeExpansion {
		return nil, errors.New("too much for a pipe; save it as a file")
	}
	return readBytes(ctx, piped, options)
}

func readBytes(ctx context.Context, content []byte, options Options) (*Table, error) {
	return read(ctx, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), options)
}

var readers = map[string]func(source) (*Table, error){
	"text": readText, "libsvm": readLIBSVM, "arff": readARFF, "xlsx": readXLSX, "xls": readXLS,
}

func read(ctx context.Context, file *io.SectionReader, options Options) (table *Table, err error) {
	s := source{ctx, file, options}
	if known, _ := charset.Lookup(s.Encoding); s.Encoding != "" && known == nil {
		return nil, fmt.Errorf("`encoding`: %q is not a known name, such as utf-8, utf-16le or windows-1252", s.Encoding)
	}
	if s.Format == "" {
		if s.Format, err = s.detectFormat(); err != nil {
			return nil, err
		}
	}
	switch {
	case s.Sheet != "" && s.Format != "xlsx" && s.Format != "xls":
		return nil, fmt.Errorf("`sheet` is for workbooks, and this file's format is %s", s.Format)
	case s.Format == "idx":
		table, err = readIDX(s)
	case s.Labels != "":
		return nil, fmt.Errorf("`labels` is for IDX images, and this file's format is %s", s.Format)
	case readers[s.Format] == nil:
		return nil, fmt.Errorf("unknown format %q", s.Format)
	default:
		table, err = readers[s.Format](s)
	}
	if err != nil {
		return nil, err
	}
	if table.Rows == 0 {
		return nil, errNoRows
	}
	table.Format = s.Format
	return table, nil
}

var (
	errNoRows = errors.New("the file has no rows of data")

	arffStart = regexp.MustCompile(`(?i)^\s*@relation\s`)
	libsvmRow = regexp.MustCompile(`^\s*[-+]?[\d.][\d.,eE+-]*(\s+qid:\d+)?\s+\d+:[^\s:]+(\s+\d+:|\s*(#|$))`)
	markup    = regexp.MustCompile(`(?i)^\s*(<!doctype|<html|<\?xml|\{\s*("|$)|\[\s*(\{|\[|$))`)
)

// detectFormat tells the format from the content, since names mislead: UCI's
// .data and LIBSVM's files without any extension are both common.
func (s source) detectFormat() (string, error) {
	head, err := s.head(4)
	switch {
	case err != nil:
		return "", err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return "xlsx", nil
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return "xls", nil
	case len(head) == 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]].size > 0:
		return "idx", nil
	}
	text, err := s.lines()
	if err != nil {
		return "", err
	}
	const enough = 100 // lines without features that may precede LIBSVM's first pair
	seen := 0
	for line, ok := text.next(); ok && seen < enough && text.number < mostPreamble; line, ok = text.next() {
		line = bytes.TrimSpace(line[:min(len(line), 1000)])
		switch {
		case len(line) == 0 || hasCommentMark(line):
			continue
		case arffStart.Match(line):
			return "arff", nil
		case libsvmRow.Match(line):
			return "libsvm", nil
		case seen == 0 && bytes.Count(line, []byte{0}) > 1:
			return "", errors.New("this is not text, nor a workbook or IDX; save it as CSV, or if it is UTF-16, set `encoding: utf-16le`")
		case seen == 0 && markup.Match(line):
			return "", errors.New("this is a web page, XML or JSON, not a table; save it as CSV, or download the raw file")
		case seen == 0 && bytes.HasPrefix(line, []byte("version https://git-lfs")):
			return "", errors.New("this is a Git LFS pointer, not the data; fetch it with git lfs pull")
		case !IsNumber(line):
			return "text", nil
		}
		seen++
	}
	return "text", text.err()
}
