package loss

import (
	"errors"
	"fmt"
	"strings"
)

// Link says how a margin z becomes a prediction. Its text is that in a saved model.
type Link string

// The links other than the identity.
const (
	LogLink     Link = "log"     // the prediction is exp(z)
	LogitLink   Link = "logit"   // the probability is 1/(1 + exp(-z))
	SoftmaxLink Link = "softmax" // the probabilities are proportional to exp(z)
	// UnknownLink is that of a formula that names none, and whose margins are not on the targets' scale.
	// The prediction is the margin, and no metric compares it with a target.
	UnknownLink Link = "unknown"
)

// readLink reads the clause after a formula's semicolon.
func readLink(clause string, targets Targets) (Link, error) {
	key, name, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(clause), "")), "=")
	switch link := Link(name); {
	case key != "link" || name != "identity" && link != LogLink && link != LogitLink:
		return "", fmt.Errorf("a semicolon must be followed by link=identity, link=log or link=logit, not %q", strings.TrimSpace(clause))
	case name == "identity":
		return "", nil
	default:
		return link, link.suits(targets)
	}
}

// suits reports a link that cannot predict such targets.
func (l Link) suits(targets Targets) error {
	switch {
	case l == LogLink && targets != Numbers:
		return errors.New("the log link predicts numbers, and the targets are classes")
	case l == SoftmaxLink && targets != Classes:
		return errors.New("the softmax link needs one output a class")
	case l != "" && l != LogLink && l != LogitLink && l != SoftmaxLink && l != UnknownLink:
		return fmt.Errorf("there is no link named %q", l)
	}
	return nil
}
