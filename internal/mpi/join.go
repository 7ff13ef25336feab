package mpi

import (
	"errors"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

// Launched gives the place that a launcher has given this process, or rank 0 of 1.
func Launched() (rank, size int) {
	rank, size, _ = launch()
	return rank, size
}

// CheckSlurm refuses to be one of several tasks that srun has started with no means to find each other.
// A batch script is no such task, whatever its job's size.
func CheckSlurm() error {
	tasks, _ := strconv.Atoi(os.Getenv("SLURM_STEP_NUM_TASKS"))
	if _, _, found := launch(); found || tasks < 2 {
		return nil
	}
	return fault.Input("srun started %d tasks without PMI, so each would do all the work alone; give srun --ntasks=1, "+
		"or --mpi=pmix and an admmhost built with -tags mpi; if each task has work of its own, unset SLURM_STEP_NUM_TASKS in it", tasks)
}

func launch() (rank, size int, found bool) {
	for _, names := range [...]struct{ rank, size string }{
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMI_RANK", "PMI_SIZE"}, {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
	} {
		rank, errRank := strconv.Atoi(os.Getenv(names.rank))
		if size, err := strconv.Atoi(os.Getenv(names.size)); err == nil && errRank == nil {
			return rank, size, true
		}
	}
	return 0, 1, false
}

// Join gives the job, or nil unless several ranks were launched. Every rank takes the leader's
// ADMMHOST_ variables, and ranks that are bound to the same cores divide them. Close it.
func Join() (*Job, error) {
	_, launched := Launched()
	if launched == 1 {
		return nil, nil
	}
	j, err := start(launched)
	if err != nil {
		return nil, err
	}
	runtime.GOMAXPROCS(j.divideCores(whereabouts(), runtime.NumCPU(), runtime.GOMAXPROCS(0)))
	if err := j.Agree(j.adoptSettings()); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

// Exit ends a process that may have joined a job. Unlike os.Exit, it runs C's exit handlers. MPICH
// takes leave of its launcher in one; without that, the launcher kills the other ranks and loses
// the exit code.
func Exit(code int) { exit(code) }

// adoptSettings is needed because Open MPI passes the user's variables only to the ranks on
// mpirun's own machine. The others would solve another problem, with no sign of it in their sums.
func (j *Job) adoptSettings() (err error) {
	own := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !strings.HasPrefix(variable, "ADMMHOST_") })
	for _, variable := range own {
		name, _, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Unsetenv(name))
	}
	for _, variable := range Broadcast(j, own) {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// divideCores gives the threads that every rank is to use: the least that any has, since the same
// threads give the same bits in what they all compute. Most is this rank's limit on them.
func (j *Job) divideCores(mine place, cores, most int) int {
	sharing := 0
	for _, other := range Exchange(j, mine) {
		if other.Host == mine.Host {
			j.neighbours++
		}
		if other == mine {
			sharing++
		}
	}
	return j.Least(max(1, min(most, cores/sharing)))
}

type place struct{ Host, Cores string }

func whereabouts() place {
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status") // other systems do not bind ranks
	return place{host, string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status))}
}
