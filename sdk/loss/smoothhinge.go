package loss

import "github.com/admmhost/admmhost/internal/spec"

// SmoothHinge is the hinge with its corner rounded, for two classes. With t = max(0, 1 - y·z), it
// is t²/(2·width) up to t = width, and t - width/2 beyond.
func SmoothHinge(width float64) Loss {
	return envelope{width: width, least: -1, targets: TwoClasses}.
		loss(spec.Numbers("smooth-hinge", width), spec.Positive("loss.SmoothHinge", "width", width))
}
