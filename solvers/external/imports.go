package external

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Python's imports are found by reading, because nothing may run before a launch
// knows what to reuse, and because an import inside a function may run late or
// never. In doubt a file is included: that costs a recomputation at worst.

// An importer is a Python file with the modules that it may import.
type importer struct {
	dir     string
	modules []string // dotted; leading dots make a name relative to dir
}

var (
	pythonProgram = regexp.MustCompile(`(?i)^(python|pypy|py)[\d.]*[tw]?(\.exe)?$`)
	pythonShebang = regexp.MustCompile(`^#!.*\b(python|pypy|uv)`)

	stringOrComment = regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|#[^\n]*`)
	importStatement = regexp.MustCompile(`(?:\bfrom\b[ \t]*([.\pL\pN_]+)[ \t]*)?\bimport\b[ \t]*(\([^)]*\)|[^\n;]*)`)
	importCall      = regexp.MustCompile(`\b(?:import_module|__import__)\(\s*["']([.\pL\pN_]+)["']`)
	moduleName      = regexp.MustCompile(`^\s*([.\pL\pN_]+)`)
	lineEnds        = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "\n")
)

func isPython(program string) bool { return pythonProgram.MatchString(filepath.Base(program)) }

func looksLikePython(path string) bool {
	if filepath.Ext(path) == ".py" {
		return true
	}
	content, err := os.Open(path)
	if err != nil {
		return false
	}
	defer content.Close()
	line, _ := bufio.NewReader(content).ReadSlice('\n') // a part of the line will do
	return pythonShebang.Match(line)
}

func pythonPath() []string { return filepath.SplitList(os.Getenv("PYTHONPATH")) }

// addPythonCommand adds what the interpreter runs, given its arguments.
func (s *search) addPythonCommand(args []string) error {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case (arg == "-m" || arg == "-c") && i+1 < len(args):
			source := args[i+1]
			if arg == "-m" {
				source = "import " + source + ".__main__"
			}
			s.addRoot(s.host.dir)
			s.scanText(s.host.dir, source)
			return nil
		case arg == "-X" || arg == "-W":
			i++ // they take a value
		case !strings.HasPrefix(arg, "-"):
			return s.addScript(arg)
		}
	}
	return nil
}

func (s *search) addScript(name string) error {
	path := s.host.resolve(name)
	if isDir(path) {
		path = filepath.Join(path, "__main__.py")
	}
	if !isFile(path) {
		if filepath.Ext(path) == ".py" {
			return fmt.Errorf("there is no script %s", path)
		}
		return nil // the word python was another program's argument
	}
	if err := s.add(path); err != nil {
		return err
	}
	return s.scan(path)
}

// addRoot leaves out the folders of installed packages, which are not the user's code.
func (s *search) addRoot(dir string) {
	if isDir(dir) && !strings.HasSuffix(dir, "-packages") && !slices.Contains(s.roots, dir) {
		s.roots = append(s.roots, dir)
	}
}

// scan notes the imports of a Python file.
func (s *search) scan(path string) error {
	if s.scanned[path] {
		return nil
	}
	s.scanned[path] = true
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	s.scanText(filepath.Dir(path), string(source))
	// Python looks beside the file that a link points to.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			s.scanText(filepath.Dir(target), string(source))
		}
	}
	return nil
}

func (s *search) scanText(dir, source string) {
	s.addRoot(dir)
	s.importers = append(s.importers, importer{dir, importsOf(source)})
	if !strings.Contains(source, "sys.path") {
		return
	}
	// A script that extends its path may mean any folder that it names, or one above it.
	bases := []string{s.host.dir, dir, filepath.Dir(dir), filepath.Dir(filepath.Dir(dir))}
	names := []string{"."}
	for _, literal := range stringOrComment.FindAllString(source, -1) {
		if literal[0] != '#' && !strings.Contains(literal, "\n") {
			names = append(names, strings.Trim(literal, `"'`))
		}
	}
	for i, name := range names {
		if filepath.IsAbs(name) {
			s.addRoot(filepath.Clean(name))
			continue
		}
		for _, base := range bases {
			// Consecutive names may be the parts of one path.
			for _, part := range names[i:] {
				if base = filepath.Join(base, part); !isDir(base) {
					break
				}
				s.addRoot(base)
			}
		}
	}
}

// importsOf lists the modules that Python source may import. In `from a import
// b`, b may be a module too.
func importsOf(source string) []string {
	var modules []string
	for _, call := range importCall.FindAllStringSubmatch(source, -1) {
		modules = append(modules, call[1])
	}
	bare := lineEnds.Replace(stringOrComment.ReplaceAllString(source, " "))
	for _, statement := range importStatement.FindAllStringSubmatch(bare, -1) {
		from := statement[1]
		if from != "" {
			modules = append(modules, from)
		}
		if from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		for item := range strings.SplitSeq(strings.Trim(statement[2], "() \t"), ",") {
			if name := moduleName.FindStringSubmatch(item); name != nil {
				modules = append(modules, from+name[1])
			} else if strings.TrimSpace(item) == "*" {
				modules = append(modules, from+"*")
			}
		}
	}
	return modules
}

// followImports adds the local modules of every importer, and theirs in turn. A
// module may bring a new root, from which earlier imports must be tried again.
func (s *search) followImports() error {
	for tried := -1; tried < len(s.roots); {
		tried = len(s.roots)
		for i := 0; i < len(s.importers); i++ {
			for _, module := range s.importers[i].modules {
				if err := s.addModule(s.importers[i].dir, module); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// addModule adds a module as imported from dir, with the packages that hold it.
func (s *search) addModule(dir, module string) error {
	roots, name := s.roots, strings.TrimLeft(module, ".")
	var paths []string
	if dots := len(module) - len(name); dots > 0 {
		roots = []string{filepath.Join(dir, strings.Repeat("../", dots-1))}
		paths = s.filesOf(roots[0], "__init__")
	}
	for _, folder := range roots {
		for part := range strings.SplitSeq(name, ".") {
			paths = append(paths, s.filesOf(folder, part)...)
			folder = filepath.Join(folder, part)
			paths = append(paths, s.filesOf(folder, "__init__")...)
		}
	}
	for _, path := range paths {
		if err := s.add(path); err != nil {
			return err
		}
	}
	return nil
}

// filesOf lists the files in a folder that are the module of that name, as
// source or compiled, or for * that are any module.
func (s *search) filesOf(folder, module string) (paths []string) {
	entries, listed := s.folders[folder]
	if !listed {
		entries, _ = os.ReadDir(folder) // most are no folder at all
		s.folders[folder] = entries
	}
	for _, entry := range entries {
		stem, ending, _ := strings.Cut(entry.Name(), ".")
		isModule := ending == "py" || slices.Contains([]string{".so", ".pyd"}, filepath.Ext(entry.Name()))
		if path := filepath.Join(folder, entry.Name()); isModule && (stem == module || module == "*") && isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
