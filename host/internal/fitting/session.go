package fitting

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"time"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/build"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/ranks"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/mpi"
)

// Session is a running objective and its data, for any number of solves. Its methods are safe for
// concurrent use.
type Session struct {
	Config config.Config
	// Train holds every training row. In a run without data it has none, and no Table.
	Train *Sample
	// Test holds data.test, or is nil.
	Test *table.Table

	name        string
	params      Params // the config's, with those supplied
	objective   *objective.Objective
	interpreted bool
	adviser     adviser
	data        loaded
	borrowed    bool     // the data belong to a Shared
	job         *mpi.Job // the ranks that the rows are divided among, or nil
}

// Params are checked values for all of an objective's parameters.
type Params = objective.Params

// Supply gives a valid value for each param that the caller will choose itself, as a path does,
// so that Open does not miss it in the config.
type Supply func(objective.Description) map[string]string

// Open starts the config's objective, and reads its data meanwhile. Bad params are reported without
// waiting for the data. Supply may be nil. The ranks of a job call it together. Close the session.
func Open(ctx context.Context, cfg config.Config, env Env, supply Supply) (*Session, error) {
	return openAlike(ctx, cfg, env, supply, nil)
}

// openAlike succeeds on every rank or on none. The ranks of sharing, unless it is nil, divide the rows.
func openAlike(ctx context.Context, cfg config.Config, env Env, supply Supply, sharing *mpi.Job) (*Session, error) {
	s, err := open(ctx, cfg, env, supply, sharing)
	if err = env.Job.Agree(err); err == nil {
		err = s.checkAlike(env.Job)
	}
	if err != nil {
		if s != nil {
			s.Close()
		}
		return nil, err
	}
	return s, nil
}

func open(ctx context.Context, cfg config.Config, env Env, supply Supply, job *mpi.Job) (*Session, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if env.held != nil {
		return openHeld(ctx, cfg, env, supply)
	}
	loading, abandon := context.WithCancel(ctx)
	defer abandon()
	wait := startLoad(loading, func(l *loaded) error { return l.read(loading, cfg, env, ranks.Share(job)) })
	s := &Session{Config: cfg, job: job, interpreted: cfg.Objective.Script != "" && !cfg.Objective.Compile}
	var err error
	if s.objective, err = launch(ctx, cfg, env); err != nil {
		return nil, err
	}
	if err = s.greet(supply); err == nil {
		env.Meter.Waiting("reading " + cfg.Data.Train)
		err = s.take(wait())
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func launch(ctx context.Context, cfg config.Config, env Env) (*objective.Objective, error) {
	options := objective.Options{
		Plugin: cfg.Objective.Plugin, Script: cfg.Objective.Script, Timeout: cfg.Objective.Timeout,
		Executable: env.Executable, Output: env.Meter,
	}
	if cfg.Objective.Compile && options.Script != "" {
		binary, err := build.Compile(ctx, options.Script, env.Meter)
		if err != nil {
			return nil, err
		}
		options.Plugin, options.Script = binary, ""
	}
	return objective.Launch(ctx, options), nil
}

// greet waits for the objective to start, and checks the params against it.
func (s *Session) greet(supply Supply) error {
	description, err := s.objective.Describe()
	if err != nil {
		return err
	}
	s.name = description.Name
	var supplied map[string]string
	if supply != nil {
		supplied = supply(description)
	}
	s.params, err = s.Params(supplied)
	return err
}

func (s *Session) take(l loaded) error {
	if l.err != nil {
		return l.err
	}
	s.data, s.Test = l, l.test
	var err error
	if s.Train, err = wholeSample(s, l.train); err != nil {
		return err
	}
	s.planMemory(1)
	s.adviser.measure(l.train, s.Config.Data)
	return nil
}

// Params gives the config's params with some replaced, spelt as in --set. The map may be nil.
func (s *Session) Params(replaced map[string]string) (Params, error) {
	settings := map[string]objective.Setting{}
	for name, text := range s.Config.Params {
		origin := s.Config.Origin("params." + name)
		settings[name] = objective.Setting{Text: text, Dir: origin.Dir(text), Origin: origin.String()}
	}
	for name, text := range replaced {
		settings[name] = objective.Setting{Text: text}
	}
	return s.objective.Resolve(settings)
}

// Describe gives the objective's name and the parameters that it declares.
func (s *Session) Describe() objective.Description {
	description, _ := s.objective.Describe() // Open has seen it succeed
	return description
}

// Notes say what the user should know of how the data were read, and how they suit the problem.
func (s *Session) Notes() (notes []string) {
	for _, data := range []*table.Table{s.Train.Table, s.Test} {
		if data != nil {
			notes = append(notes, data.Notes...)
		}
	}
	return append(notes, s.adviser.notes()...)
}

// LoadTime is how long the data took to read.
func (s *Session) LoadTime() time.Duration { return s.data.elapsed }

// Err gives the objective's first failure, after which its callbacks give NaN, or that of CheckData.
func (s *Session) Err() error { return cmp.Or(s.CheckData(), s.objective.Err()) }

// Inputs lists the files that a solve with these params reads, which no output may replace.
func (s *Session) Inputs(params Params) []string {
	inputs := inputsOf(s.Config)
	for value := range maps.Values(params) {
		if filepath.IsAbs(value.Text) {
			inputs = append(inputs, value.Text)
		}
	}
	return inputs
}

// Close ends the objective and frees the data.
func (s *Session) Close() {
	s.objective.Close()
	if !s.borrowed {
		s.data.close()
	}
}
