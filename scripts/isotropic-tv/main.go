// The Rudin-Osher-Fatemi model: a grey or colour picture without its noise. Missing pixels are filled in.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "isotropic-tv",
		Doc:    "the mean over the pixels of ‖x - y‖²/2 + mu‖∇x‖",
		Params: sdk.Params{"mu": sdk.Float(0.1, "strength of the penalty; about the deviation of the noise").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			picture := in.Matrix()
			perPixel := in.Float("mu") / float64(picture.Rows*picture.Cols)
			return sdk.Denoise(loss.Squared(), prox.IsotropicTV(perPixel, picture.Rows, picture.Cols)), nil
		},
	})
}
