package experiments

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers"
)

// A Config is all that defines a run but its seed and its fold.
type Config struct {
	Dataset   dataset.Spec    `key:"dataset" help:"The rows to learn from."`
	Network   model.Network   `key:"network" help:"The network to train."`
	Objective model.Objective `key:"objective" help:"What training minimises."`
	Stop      solvers.Stop    `key:"stop" help:"When a run ends. With no stop, the tolerance is 1e-8."`
	Solver    Solver          `key:"solver" help:"The method and its parameters."`
}

// A Solver is a registered method with its parameters.
type Solver struct {
	Method    string `key:"method,required,shorthand" help:"The method; gradus methods lists them."`
	Layerwise bool   `key:"layerwise" help:"Solve for one layer at a time, from the output layer down."`

	// Params is what the method's New returned, filled in. Its keys stand
	// beside method and layerwise, in YAML and in JSON.
	Params solvers.Solver
}

// Build returns the solver to run.
func (s Solver) Build() solvers.Solver {
	if s.Layerwise {
		return solvers.Layerwise{Solver: s.Params}
	}
	return s.Params
}

// JSON returns c as a JSON object, with every default filled in.
func (c Config) JSON() []byte {
	c.Network, c.Objective = model.Canonical(c.Network, c.Objective)
	object, params := settings.JSON(c), settings.JSON(c.Solver.Params)
	if len(params) == len("{}") {
		return object
	}
	// The solver is the last member, so its parameters go before both braces.
	return slices.Concat(object[:len(object)-len("}}")], []byte(","), params[1:], []byte("}"))
}

// ParseConfig reads what [Config.JSON] wrote.
func ParseConfig(data []byte) (Config, error) {
	var c Config
	var sections map[string]map[string]json.RawMessage
	if err := json.Unmarshal(data, &sections); err != nil {
		return c, fmt.Errorf("stored settings: %w", err)
	}
	params, head := sections["solver"], map[string]json.RawMessage{}
	for _, key := range settings.Keys(solverType) {
		head[key] = params[key]
		delete(params, key)
	}
	if params == nil {
		return c, fmt.Errorf("stored settings name no solver: %s", data)
	}
	sections["solver"] = head
	if err := fromObject(sections, &c); err != nil {
		return c, err
	}
	method, ok := solvers.Lookup(c.Solver.Method)
	if !ok {
		return c, fmt.Errorf("this program has no method %q", c.Solver.Method)
	}
	c.Solver.Params = method.New()
	return c, fromObject(params, c.Solver.Params)
}

func fromObject[T any](object map[string]T, ptr any) error {
	data, err := json.Marshal(object)
	if err == nil {
		err = settings.FromJSON(data, ptr)
	}
	if err != nil {
		return fmt.Errorf("stored settings: %w", err)
	}
	return nil
}

// Identity returns the bytes that stand for the network, the objective, the
// stopping rules and the solver in a run's key. They do not depend on spelling
// or order, and leave out cosmetic settings and those at their default, so that
// a setting added later changes no key.
func (c Config) Identity() []byte {
	c.Dataset, c.Stop = dataset.Spec{}, c.Stop.WithBudget()
	c.Network, c.Objective = model.Canonical(c.Network, c.Objective)
	return append(settings.Identity(c), settings.Identity(c.Solver.Params)...)
}

// ProblemIdentity is like [Config.Identity] for the function that is minimised:
// the objective and the network, however its weights start.
func (c Config) ProblemIdentity() []byte {
	c.Network.Init = model.Init{}
	network, objective := model.Canonical(c.Network, c.Objective)
	return append(settings.Identity(network), settings.Identity(objective)...)
}

// CriterionIdentity is like [Config.Identity] for the objective alone.
func (c Config) CriterionIdentity() []byte {
	_, objective := model.Canonical(c.Network, c.Objective)
	return settings.Identity(objective)
}
