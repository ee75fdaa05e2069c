package settings

import (
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/suggest"
)

// elsewhere gives our word for what Keras, PyTorch, scikit-learn, SciPy and the
// textbooks call otherwise. By spelling alone, sigmoid would be taken for sign.
var elsewhere = map[string]string{
	"sigmoid": "logistic", "identity": "linear", "xavier": "glorot", "kaiming": "he",
	"mse": "squared", "log_loss": "cross_entropy", "logloss": "cross_entropy",
	"zscore": "standard", "layers": "hidden", "hidden_layer_sizes": "hidden", "weight_decay": "l2",
	"optimizer": "solvers", "optimizers": "solvers", "methods": "solvers",
	"lr": "step", "learning_rate": "step", "epochs": "max_passes", "max_epochs": "max_passes", "max_nfev": "max_evals",
	"levenberg-marquardt": "lm", "l-bfgs": "lbfgs", "l-bfgs-b": "lbfgs",
	"gradient-descent": "gd", "nesterov": "afg", "conjugate-gradient": "cg", "rmsprop": "adam",
}

// OurWord returns the name here of what other tools call typed, or else typed.
func OurWord(typed string) string {
	if ours, ok := elsewhere[strings.ToLower(typed)]; ok {
		return ours
	}
	return typed
}

// Hint is [suggest.Hint] for the name or the value of a setting.
func Hint(typed string, valid []string) string {
	if ours := OurWord(typed); slices.Contains(valid, ours) {
		typed = ours
	}
	return suggest.Hint(typed, valid)
}
