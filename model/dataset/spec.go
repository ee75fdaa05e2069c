// Package dataset turns a file or a generator into the rows that a network is
// trained on. A [Spec] says which columns play which part and how the rows are
// split and scaled, and a [Loader] prepares the [Split] that runs share.
//
// Whatever is learnt from data (categories, means, scales) is learnt from the
// training rows alone and kept in an [Encoding], which is then applied to the
// validation rows, the test rows and any later file.
package dataset

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model/dataset/datafile"
	"github.com/gradus/gradus/model/formula"
)

// Spec is the `dataset` of an experiment file.
type Spec struct {
	Name     string     `key:"name,cosmetic" help:"Name in tables. By default the file's stem or the generator's function."`
	File     string     `key:"file,shorthand" help:"Data file, looked for beside the experiment, then under $GRADUS_DATA, then in the user's cache."`
	URL      string     `key:"url,cosmetic" help:"Address from which a missing file is downloaded to the cache. Needs sha256."`
	SHA256   string     `key:"sha256,cosmetic" help:"SHA-256 that the file must have, in hexadecimal."`
	Generate *Generator `key:"generate" help:"Generated rows, in place of a file."`

	datafile.Options

	Target      []string `key:"target,single" help:"Columns to predict: names, numbers from 1, ranges such as 9..10, or arrays. By default the outputs that the file declares, or else the last column."`
	Features    []string `key:"features,single" help:"Columns to use as inputs. By default all but the target and those ignored."`
	Ignore      []string `key:"ignore,single" help:"Columns to leave out."`
	Categorical []string `key:"categorical,single" help:"Columns whose cells are categories, each its own text, such as numeric codes. A target among them becomes classes."`
	Autoencode  bool     `key:"autoencode" help:"Whether the targets are the inputs. A column of labels is then left out."`
	Missing     Missing  `key:"missing" default:"error" choices:"error|drop|mean" help:"What a missing cell does: stop, drop its row, or take the training rows' mean."`

	Scale       Normalization `key:"scale" default:"none" choices:"none|standard|minmax|symmetric" aka:"zscore=standard" matlab:"processFcns; Nothing is scaled unless asked for. The targets have the key scale_target. | mapminmax=symmetric mapstd=standard" sklearn:"StandardScaler=standard MinMaxScaler=minmax" help:"Scaling of the numeric inputs, fitted on the training rows."`
	ScaleTarget Normalization `key:"scale_target" default:"none" choices:"none|standard|minmax|symmetric" help:"Scaling of numeric targets. RMSE stays in the target's own units."`

	Test       Holdout `key:"test,off,brief" matlab:"testRatio; No rows are held out unless asked for." sklearn:"test_size" help:"Test rows: a share of the rows, a file, or a file with keys of its own. By default none."`
	Validation Holdout `key:"validation,off,brief" matlab:"valRatio; No rows are held out unless asked for." sklearn:"validation_fraction" help:"Validation rows: a share of the rows, a file, or a file with keys of its own. By default none."`
	Folds      int     `key:"folds,off" range:"[2,100000]" sklearn:"cv n_splits" help:"Folds of cross-validation; each in turn is the test rows. By default none."`
	Repeats    int     `key:"repeats,off" range:"[1,100000]" sklearn:"n_repeats" help:"Number of times that the split, or the folds, are drawn. By default once."`
	Split      string  `key:"split" default:"random" choices:"random|ordered" matlab:"divideFcn | dividerand=random; Every seed and solver gets the same split, and repeats draws further ones. | divideblock=ordered" help:"Which rows are held out: random ones, stratified by class, or the last ones, as for a time series."`
	Seed       *uint64 `key:"seed" default:"1" help:"Seed of the splits and of generated rows."`
}

// Missing says what becomes of missing cells.
type Missing string

// The ways to treat missing cells.
const (
	MissingError Missing = "error"
	MissingDrop  Missing = "drop"
	MissingMean  Missing = "mean"
)

// Normalization is a way to bring columns to a common size.
type Normalization string

// The scalings.
const (
	ScaleNone      Normalization = "none"
	ScaleStandard  Normalization = "standard"  // to mean 0 and variance 1
	ScaleMinMax    Normalization = "minmax"    // to [0, 1]
	ScaleSymmetric Normalization = "symmetric" // to [−1, 1]
)

// Label returns the name of the data in tables.
func (s Spec) Label() string {
	switch {
	case s.Name != "":
		return s.Name
	case s.Generate != nil:
		return cmp.Or(s.Generate.Function, s.Generate.Formula)
	}
	name := path.Base(filepath.ToSlash(cmp.Or(s.Member, s.File)))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".bz2")
	return strings.TrimSuffix(name, path.Ext(name))
}

// Validate checks the rules that span several keys.
func (s Spec) Validate() error {
	errs := []error{checkDownload(s.URL, s.SHA256)}
	refuse := func(wrong bool, key, message string) {
		if wrong {
			errs = append(errs, settings.Errorf(key, "%s", message))
		}
	}
	refuse(s.File == "" && s.Generate == nil, "file", "the data need a file or generate")
	refuse(s.File != "" && s.Generate != nil, "generate", "give either a file or generate, not both")
	refuse(s.Folds > 0 && s.Test.Given(), "folds", "each fold's held-out rows are its test rows: give folds or test, not both")
	refuse(s.Test.Rows.Share+s.Validation.Rows.Share >= 1, "validation", "the test and validation shares leave no rows to train on")
	refuse(s.File == "" && s.Test.inFile() && s.Test.Rows.File == "", "test", "give its file")
	refuse(s.File == "" && s.Validation.inFile() && s.Validation.Rows.File == "", "validation", "give its file")
	refuse(s.Repeats > 1 && !s.divides(), "repeats", "there is no split to draw again; give folds, or a share of the rows as test or validation")
	refuse(s.Repeats > 1 && s.Split == "ordered", "repeats", "an ordered split is the same every time; give repeats or `split: ordered`, not both")
	if s.Generate != nil && s.Generate.Formula != "" {
		for _, err := range settings.Errors("generate", s.generation().checkFormula()) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Generator describes generated rows. Its columns are x1, x2, … and y, or
// y1, y2, … for several outputs.
type Generator struct {
	Function string  `key:"function,shorthand" choices:"sines|xor|friedman|teacher|classification" help:"What makes the target from the inputs."`
	Rows     int     `key:"rows" range:"[1,2000000000]" help:"Number of rows. By default 200, or for xor every corner once."`
	Inputs   int     `key:"inputs" range:"[1,2000000000]" help:"Number of inputs. By default 3 for sines, 2 for xor and 10 for the others."`
	Noise    float64 `key:"noise" range:"[0,1e100]" help:"Standard deviation of normal noise: on the target, on the inputs for xor, or on the classes' scores for classification."`
	Seed     *uint64 `key:"seed" help:"Seed of the rows. By default the data set's seed."`
	Hidden   []int   `key:"hidden,single" range:"[1,1000000]" help:"For teacher: widths of its tanh layers. By default [10]."`
	Outputs  int     `key:"outputs" range:"[1,1000000]" help:"For teacher: number of targets. By default 1."`
	Classes  int     `key:"classes" range:"[2,1000]" help:"For classification: number of classes. By default 2."`
	Density  float64 `key:"density" range:"(0,1]" help:"For classification: share of each row's inputs that are not zero, kept sparse. By default dense."`

	Formula   string            `key:"formula" help:"The target as a formula of the domain's variables, in place of function."`
	Domain    formula.Domain    `key:"domain" help:"For formula: each variable with its lowest and highest value, such as {x: [0, 1]}."`
	Constants map[string]string `key:"constants" help:"For formula: numbers with names, such as {k: 2*pi}."`
}

// Validate refuses keys that the function does not use.
func (g Generator) Validate() error {
	var errs []error
	only := func(function, key string, given bool) {
		if given && g.Function != function {
			errs = append(errs, settings.Errorf(key, "%s applies only to the function %s", key, function))
		}
	}
	switch {
	case g.Formula == "" && g.Function == "":
		errs = append(errs, settings.Errorf("function", "is required, unless a formula is given"))
	case g.Formula != "" && g.Function != "":
		errs = append(errs, settings.Errorf("formula", "give either a function or a formula, not both"))
	case g.Formula != "" && len(g.Domain) == 0:
		errs = append(errs, settings.Errorf("domain", "is missing; give each variable of the formula its interval, such as domain: {x: [0, 1]}"))
	case g.Formula != "" && g.Inputs > 0:
		errs = append(errs, settings.Errorf("inputs", "does not apply to a formula, whose inputs are the variables of its domain"))
	case g.Formula == "" && len(g.Domain)+len(g.Constants) > 0:
		errs = append(errs, settings.Errorf("function", "domain and constants apply only to a formula"))
	}
	only("teacher", "hidden", len(g.Hidden) > 0)
	only("teacher", "outputs", g.Outputs > 0)
	only("classification", "classes", g.Classes > 0)
	only("classification", "density", g.Density > 0)
	if g.Function == "friedman" && g.Inputs > 0 && g.Inputs < 5 {
		errs = append(errs, settings.Errorf("inputs", "friedman needs at least 5 inputs"))
	}
	return errors.Join(errs...)
}
