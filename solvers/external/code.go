package external

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Code is the files that make up a program, as they were when first read.
type Code struct {
	// Hash covers their names and contents. It does not depend on where the
	// experiment's folder is.
	Hash  string
	files map[string]*file // by the name under which they are hashed
}

type file struct {
	path string
	info fs.FileInfo // from before it was read
	sum  []byte
}

// Names lists the files, relative to the host's folder.
func (c *Code) Names() []string { return slices.Sorted(maps.Keys(c.files)) }

// Check returns an error if a file has been written to since it was hashed. A
// process may read it at any time, so the result of a run that ends after that
// does not belong to the hash.
func (c *Code) Check() error {
	for name, f := range c.files {
		now, err := os.Stat(f.path)
		if err != nil || !os.SameFile(now, f.info) || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
			return fmt.Errorf("%s changed during the launch; run the experiment again", name)
		}
	}
	return nil
}

// A search gathers the files of one program.
type search struct {
	host  *Host
	files map[string]*file
	// roots are the folders from which Python may import local modules.
	roots     []string
	importers []importer
	scanned   map[string]bool // by path
	folders   map[string][]fs.DirEntry
}

// findCode hashes the program, the files that its arguments name, its sources,
// and the local modules that any Python among them imports.
func (h *Host) findCode(s *Solver) (*Code, error) {
	found := &search{host: h, files: map[string]*file{}, scanned: map[string]bool{}, folders: map[string][]fs.DirEntry{}}
	for _, root := range pythonPath() {
		found.addRoot(h.resolve(root))
	}
	if err := found.addCommand(s.Command); err != nil {
		return nil, err
	}
	for _, pattern := range s.Sources {
		if err := found.addSource(pattern); err != nil {
			return nil, err
		}
	}
	if err := found.followImports(); err != nil {
		return nil, err
	}
	code, hash := &Code{files: found.files}, sha256.New()
	for _, name := range code.Names() {
		_, _ = fmt.Fprintf(hash, "%q %x\n", name, code.files[name].sum) // a hash takes everything
	}
	code.Hash = hex.EncodeToString(hash.Sum(nil)[:16])
	return code, nil
}

func (s *search) addCommand(command []string) error {
	program, err := s.host.lookPath(command[0])
	if err != nil {
		return err
	}
	// Python itself is no part of a solver, and differs from machine to machine.
	if !isPython(command[0]) {
		if err := s.addAs(filepath.ToSlash(command[0]), program); err != nil {
			return err
		}
	}
	for i, arg := range command {
		if isPython(arg) {
			if err := s.addPythonCommand(command[i+1:]); err != nil {
				return err
			}
		}
		_, value, _ := strings.Cut(arg, "=") // as in --config=solver.toml
		for _, name := range []string{arg, value} {
			if path := s.host.resolve(name); i > 0 && isFile(path) {
				if err := s.add(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// byProduct matches what lies among sources and is none: hidden files, Python's
// caches, and databases of results.
var byProduct = regexp.MustCompile(`^\.|^__pycache__$|\.db(-wal|-shm|-journal)?$`)

// addSource adds a file, all that a folder holds, or all that a pattern matches.
func (s *search) addSource(pattern string) error {
	paths := []string{s.host.resolve(pattern)}
	if _, err := os.Stat(paths[0]); err != nil {
		literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(s.host.dir)
		if !filepath.IsAbs(pattern) {
			paths[0] = filepath.Join(literal, pattern)
		}
		if paths, _ = filepath.Glob(paths[0]); len(paths) == 0 { // a malformed pattern matches nothing
			return fmt.Errorf("sources: no file matches %q in %s", pattern, s.host.dir)
		}
	}
	for _, top := range paths {
		if isDir(top) {
			top += string(filepath.Separator) // follows a link to a folder
		}
		err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			skip := err == nil && path != top && byProduct.MatchString(entry.Name())
			switch {
			case skip && entry.IsDir():
				return fs.SkipDir
			case err != nil || skip || !isFile(path):
				return err
			}
			return s.add(path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) add(path string) error {
	name, err := filepath.Rel(s.host.dir, path)
	if err != nil {
		name = path // on another drive
	}
	return s.addAs(filepath.ToSlash(name), path)
}

func (s *search) addAs(name, path string) error {
	if s.files[name] != nil {
		return nil
	}
	if s.host.files[path] == nil {
		f, err := hashFile(path)
		if err != nil {
			return err
		}
		s.host.files[path] = f
	}
	s.files[name] = s.host.files[path]
	if looksLikePython(path) {
		return s.scan(path)
	}
	return nil
}

func hashFile(path string) (*file, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return &file{path: path, info: info, sum: hash.Sum(nil)}, err
}

// HashFile returns a hash of one file's contents, in the form of [Code.Hash].
func HashFile(path string) (string, error) {
	f, err := hashFile(path)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(f.sum[:16]), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
