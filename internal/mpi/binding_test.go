//go:build mpi

package mpi

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

var isRank = flag.Bool("rank", false, "this process is one of those that a test has launched")

func TestMain(m *testing.M) {
	if code := m.Run(); *isRank {
		Exit(code)
	}
}

func join(t *testing.T) *Job {
	job, err := Join()
	if job == nil {
		t.Fatal("there is no job: ", err)
	}
	return job
}

// mpirun runs the calling test again under mpirun, on one rank for each list of variables.
func mpirun(t *testing.T, variables ...string) {
	var args []string
	for _, own := range variables {
		args = slices.Concat(args, []string{":", "-n", "1", "env"}, strings.Fields(own), []string{os.Args[0], "-test.run=^" + t.Name() + "$", "-rank"})
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "mpirun", args[1:]...)
	// These keep Open MPI to this machine, and let it start as root and on few cores.
	cmd.Env = append(cmd.Environ(), "OMPI_MCA_plm=isolated", "OMPI_MCA_ras=^slurm", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
		"OMPI_MCA_osc=sm", "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	if output, err := cmd.CombinedOutput(); err != nil || strings.Count(string(output), "PASS") != len(variables) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestARankOutlivesAnotherThatHasExited(t *testing.T) {
	if !*isRank {
		mpirun(t, "", "")
		return
	}
	job := join(t)
	if job.Close(); job.Leads() {
		time.Sleep(300 * time.Millisecond) // in which MPICH's launcher would kill it for the other's exit
	}
}

func TestEveryRankTakesTheLeadersSettings(t *testing.T) {
	if !*isRank {
		mpirun(t, "ADMMHOST_PARAMS__MU=a=b OTHER=0", "ADMMHOST_PARAMS__L2=1 OTHER=1")
		return
	}
	job := join(t)
	defer job.Close()
	got := Exchange(job, os.Getenv("ADMMHOST_PARAMS__MU")+","+os.Getenv("ADMMHOST_PARAMS__L2")+","+os.Getenv("OTHER"))
	if want := []string{"a=b,,0", "a=b,,1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
