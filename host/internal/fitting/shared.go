package fitting

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Shared is data read once for several sessions, each with an objective of its own. The zero value
// has none, and serves to check an objective and its params.
type Shared struct{ data loaded }

// Share reads the config's data. Close it after its sessions.
func Share(ctx context.Context, cfg config.Config, env Env) (*Shared, error) {
	l := startLoad(ctx, func(l *loaded) error { return l.read(ctx, cfg, env, table.Share{}) })()
	if l.err != nil {
		return nil, l.err
	}
	return &Shared{l}, nil
}

// HoldOut moves a share of the rows, always the same random ones, into the test data. It does
// nothing if there are test data already, or no features. No session may be open.
func (d *Shared) HoldOut(share float64) error {
	all := d.data
	if share == 0 || all.test != nil || all.train == nil || all.train.X == nil {
		return nil
	}
	rows := kernel.RowNumbers(all.train.Rows)
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	count := int(math.Round(share * float64(len(rows))))
	if count == 0 || count == len(rows) {
		return fault.Input("%s has %d rows, too few to hold out a share of %g", all.train.Name, len(rows), share)
	}
	held, kept := slices.Sorted(slices.Values(rows[:count])), slices.Sorted(slices.Values(rows[count:]))
	filled := all.train
	if filled.HasGaps() {
		filled = filled.FilledWith(filled.MeansOf(kept))
	}
	d.data.train, d.data.test = filled.Subset(kept), filled.Subset(held)
	d.data.train.Notes, d.data.test.Notes = all.train.Notes, nil
	if read := all.unscaled; read != nil {
		d.data.unscaled = readOnce(func(ctx context.Context) (*table.Table, error) {
			data, err := read(ctx)
			if err != nil || data.Rows != len(rows) { // a changed file is reported by whoever asked
				return data, err
			}
			return data.Subset(kept), nil
		})
	}
	all.close()
	return nil
}

// Open starts the config's objective on the data. The config's keys that say how files are read
// are not looked at. Close the session.
func (d *Shared) Open(ctx context.Context, cfg config.Config, env Env) (*Session, error) {
	s := &Session{Config: cfg, borrowed: true}
	var err error
	if s.objective, err = launch(ctx, cfg, env); err != nil {
		return nil, err
	}
	if err = s.greet(nil); err == nil {
		err = s.take(d.data)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the data.
func (d *Shared) Close() { d.data.close() }
