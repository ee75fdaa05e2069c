package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/solvers/problem"
)

// Objective describes what training minimises: the mean or the sum of the
// rows' losses, plus l2/2·‖w‖² over the weights that are not biases.
type Objective struct {
	Loss   LossName `key:"loss" default:"squared" sklearn:"squared_error=squared log_loss=cross_entropy" matlab:"performFcn | mse=squared; The objective is half the squared error, summed over the outputs and averaged over the rows. The score train_mse is the plain mean. | sse=squared; Give reduce: sum too. The objective is half the sum. | crossentropy=cross_entropy; It brings its own output layer, in place of softmax or logsig." pytorch:"criterion | MSELoss=squared; The objective is half the squared error, summed over the outputs. | CrossEntropyLoss=cross_entropy BCEWithLogitsLoss=cross_entropy HuberLoss=huber SmoothL1Loss=huber" scipy:"linear=squared" help:"The loss of one row; cross_entropy implies a logistic output for two classes and softmax for more."`
	Reduce string   `key:"reduce" default:"mean" choices:"mean|sum" pytorch:"reduction" help:"Whether the rows' losses are averaged or added."`
	L2     Penalty  `key:"l2" default:"0" aka:"weight_decay" matlab:"regularization; It adds l2/2 times the sum of the squared weights, without the biases. MATLAB blends the error with their mean, biases included. | L2Regularization" sklearn:"alpha; For MLPRegressor and MLPClassifier, divide alpha by the rows in a batch. | C; Give 1/(C·n) for n training rows, or 1/n for C = 1." help:"Weight of the penalty l2/2·‖w‖², which spares the biases: a number, or 1/n for n training rows."`
	Delta  float64  `key:"delta" default:"1" range:"(0,inf)" scipy:"f_scale; It applies to huber alone." help:"The residual at which huber turns from quadratic to linear."`
}

// LossName names the loss of one row.
type LossName string

// Choices returns the names that the setting allows.
func (LossName) Choices() []string { return append(problem.LossNames(), string(CrossEntropy)) }

// Some losses. All but CrossEntropy add up a function of each residual.
const (
	Squared      LossName = "squared"
	SoftL1       LossName = "soft_l1"
	Huber        LossName = "huber"
	CrossEntropy LossName = "cross_entropy"
)

// Penalty is the weight of the L2 term: Weight itself, or with PerRow, Weight/n
// for n training rows.
type Penalty struct {
	Weight float64
	PerRow bool
}

// On returns the weight for so many training rows.
func (p Penalty) On(rows int) float64 {
	if p.PerRow {
		return p.Weight / float64(rows)
	}
	return p.Weight
}

// UnmarshalText reads a number, or a number over n such as 1/n.
func (p *Penalty) UnmarshalText(text []byte) error {
	number, perRow := strings.CutSuffix(strings.ReplaceAll(string(text), " ", ""), "/n")
	weight, err := strconv.ParseFloat(number, 64)
	if err != nil || !(weight >= 0 && weight <= math.MaxFloat64) {
		return fmt.Errorf("expected a number of at least 0, or 1/n, but found %q", text)
	}
	*p = Penalty{Weight: math.Abs(weight), PerRow: perRow && weight != 0}
	return nil
}

// MarshalText writes what UnmarshalText reads.
func (p Penalty) MarshalText() ([]byte, error) {
	text := strconv.AppendFloat(nil, p.Weight, 'g', -1, 64)
	if p.PerRow {
		text = append(text, "/n"...)
	}
	return text, nil
}

// Classifies tells whether the target must be read as classes.
func Classifies(n Network, o Objective) bool {
	return o.Loss == CrossEntropy || n.Output.threshold() != ""
}

// Check reports a contradiction between a network and an objective, at a
// dotted path that starts with "network".
func Check(n Network, o Objective) error {
	output := n.Output
	implied := output.String() == "" || output.Function == Linear || output.String() == string(Logistic)
	if o.Loss == CrossEntropy && !implied {
		return settings.Errorf("network.output", "cross_entropy brings its own output, logistic for two classes and softmax for more, so it cannot be %s", output)
	}
	return nil
}
