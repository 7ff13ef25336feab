package compare

import (
	"cmp"
	"runtime"

	"github.com/admmhost/admmhost/host/solver"
)

// job is one solve. What it does is fixed by its problem's identity and its spec.
type job struct {
	problem *problem
	spec
	record
	err error // behind record.Error
}

// spec is all that tells the jobs of one problem apart.
type spec struct {
	Options   solver.Options
	WarmStart string
	// Alone keeps other jobs off the machine meanwhile.
	Alone bool
	// Measured asks for the test loss, test error and rank at every epoch.
	Measured bool
}

// inRounds is the one place that lists a comparison's jobs. It hands them to do in rounds, each of
// which depends on the records of those before it. The jobs of one round depend on nothing else, so
// do may run them in any order, anywhere.
func inRounds(problems []*problem, do func([]*job) error) error {
	if err := do(referenceJobs(problems)); err != nil {
		return err
	}
	for _, p := range problems {
		p.leaveOutUnfit()
		p.optimum = optimumOf(p)
	}
	methods := methodsOf(problems)
	for number := range len(method{}.stages) {
		var trials []*job
		for _, m := range methods {
			trials = append(trials, m.beginStage(number)...)
		}
		if err := do(trials); err != nil {
			return err
		}
		for _, m := range methods {
			m.endStage(number)
		}
	}
	for _, m := range methods {
		m.runs = m.seedJobs()
	}
	if err := do(finalJobs(methods)); err != nil {
		return err
	}
	for _, p := range problems {
		p.optimum = optimumOf(p)
	}
	return nil
}

func referenceJobs(problems []*problem) []*job {
	var jobs []*job
	for _, p := range problems {
		p.reference = &job{problem: p, spec: spec{Alone: true, Options: solver.Options{
			Name: "auto", Tol: p.referenceTol(), MaxTime: p.config.Compare.ReferenceTime,
		}}}
		jobs = append(jobs, p.reference)
	}
	return jobs
}

func (p *problem) referenceTol() float64 {
	return cmp.Or(p.config.Compare.ReferenceTol, defaultReferenceTol)
}

func (m *method) newJob(options solver.Options) *job {
	return &job{problem: m.problem, spec: spec{Options: options, WarmStart: m.config.Solver.WarmStart, Alone: options.MaxTime > 0}}
}

func (m *method) seeds() int { return max(m.config.Compare.Seeds, 1) }

func (m *method) seedJobs() []*job {
	jobs := make([]*job, m.seeds())
	for i := range jobs {
		j := m.newJob(m.options)
		j.Options.Seed += uint64(i)
		j.Options.Ergodic = m.config.Compare.Ergodic == nil || *m.config.Compare.Ergodic
		j.Alone, j.Measured = m.timed, true
		jobs[i] = j
	}
	return jobs
}

func finalJobs(methods []*method) []*job {
	var jobs []*job
	for _, m := range methods {
		jobs = append(jobs, m.runs...)
	}
	return jobs
}

// size counts the jobs that inRounds will list.
func (p *plan) size() float64 {
	count := float64(len(p.problems))
	for _, m := range methodsOf(p.problems) {
		count += float64(m.seeds()) + trialCount(m.knobs(0)) + trialCount(m.knobs(1))
	}
	return count
}

// cores is the share of the machine that the job holds.
func (j *job) cores() int {
	if j.Alone {
		return runtime.GOMAXPROCS(0)
	}
	return min(j.Options.Threads, runtime.GOMAXPROCS(0))
}
