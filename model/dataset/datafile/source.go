package datafile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gradus/gradus/internal/machine"
)

// Limits that stop a file from expanding without end.
const (
	longestLine   = 32 << 20
	freeExpansion = 256 << 20 // bytes to which any compressed file may unpack
	mostExpansion = 200       // times its size, beyond that
)

var (
	gzipMagic  = []byte{0x1f, 0x8b}
	bzip2Magic = regexp.MustCompile(`^BZh[1-9]`)
)

// source is a file that can be read from its start any number of times.
type source struct {
	ctx  context.Context
	file *io.SectionReader
	Options
}

// open returns the file's content, unpacked.
func (s source) open() (io.Reader, error) {
	file := io.NewSectionReader(s.file, 0, s.file.Size())
	raw := bufio.NewReaderSize(file, int(min(file.Size(), 64<<10)))
	magic, _ := raw.Peek(4) // an error shows again at the next read
	content := &guarded{ctx: s.ctx, reader: raw, packed: file}
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return nil, damaged(err)
		}
		content.reader = unpacked
	case bzip2Magic.Match(magic):
		content.reader = bzip2.NewReader(raw)
	}
	return content, nil
}

// head returns the first bytes of the content.
func (s source) head(size int64) ([]byte, error) {
	content, err := s.open()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(content, size))
}

// all returns the whole content, which is to be expanded in memory.
func (s source) all() ([]byte, error) {
	const expansion = 8
	content, err := s.head(int64(memory()/expansion) + 1)
	if err != nil {
		return nil, err
	}
	return content, Fits(expansion * float64(len(content)))
}

// guarded is a reader that can be cancelled, and that stops as soon as it has
// made too much of the packed bytes behind it.
type guarded struct {
	ctx    context.Context
	reader io.Reader
	packed *io.SectionReader
	read   int64
}

func (g *guarded) Read(p []byte) (int, error) {
	if err := g.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := g.reader.Read(p)
	consumed, _ := g.packed.Seek(0, io.SeekCurrent) // cannot fail
	if g.read += int64(n); g.read > max(freeExpansion, mostExpansion*consumed) {
		return n, fmt.Errorf("it unpacks to more than %s, at over %d times its size; if it is sound, unpack it first",
			machine.Size(freeExpansion), mostExpansion)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(cause error) error { return fmt.Errorf("the file is truncated or corrupt: %w", cause) }

// lines reads text line by line, whatever the line ends. The zero value has none.
type lines struct {
	scanner *bufio.Scanner
	number  int // of the line last read
}

// lines returns the content as lines of UTF-8.
func (s source) lines() (*lines, error) {
	text, err := s.text()
	return newLines(text), err
}

// text returns the content as UTF-8. A byte-order mark overrules the options.
func (s source) text() (io.Reader, error) {
	head, err := s.head(1024)
	if err != nil {
		return nil, err
	}
	// The letter in front makes plain ASCII count as UTF-8.
	encoding, _, _ := charset.DetermineEncoding(append([]byte("é "), head...), "text/plain; charset="+s.Encoding)
	content, err := s.open()
	return transform.NewReader(content, unicode.BOMOverride(encoding.NewDecoder())), err
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(filling{text})
	scanner.Buffer(make([]byte, 16<<10), longestLine)
	scanner.Split(splitLine)
	return &lines{scanner: scanner}
}

// filling reads as much as it is asked for. A scanner searches all of a line
// again after each read, so short reads would make long lines quadratic.
type filling struct{ io.Reader }

func (f filling) Read(p []byte) (n int, err error) {
	for more := 0; n < len(p) && err == nil; n += more {
		more, err = f.Reader.Read(p[n:])
	}
	return n, err
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch end := lineEnd(data); {
	case len(data) == 0 || end+1 >= len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return min(end+1, len(data)), data[:end], nil
	}
}

// lineEnd returns the index of the first CR or LF, or else len(data). It looks
// through a window, so that a file without LFs is not searched to its end.
func lineEnd(data []byte) int {
	const size = 512
	for from := 0; from < len(data); from += size {
		window := data[from:min(from+size, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return from + cr
		}
		if lf >= 0 {
			return from + lf
		}
	}
	return len(data)
}

// next returns the next line, which is valid until the following call.
func (l *lines) next() (line []byte, ok bool) {
	if l.scanner == nil || !l.scanner.Scan() || l.scanner.Err() != nil {
		return nil, false
	}
	l.number++
	return l.scanner.Bytes(), true
}

// err tells why next returned no line, unless the text has ended.
func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s", l.number+1, machine.Size(longestLine))
	}
	return l.scanner.Err()
}

// census bounds the rows of a text by its lines, and the values of a sparse one
// by its colons, so that a table is allocated once. It stops as soon as they
// would not fit in memory, at the given bytes for each.
func (s source) census(rowBytes, valueBytes int) (rows, values int, err error) {
	text, err := s.text()
	buffer := make([]byte, 4<<10)
	for rows = 1; err == nil; {
		var n int
		n, err = text.Read(buffer)
		count := func(what string) int { return bytes.Count(buffer[:n], []byte(what)) }
		rows, values = rows+count("\n")+count("\r")-count("\r\n"), values+count(":")
		if err := Fits(float64(rows*rowBytes + values*valueBytes)); err != nil {
			return 0, 0, err
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, values, err
}
