//go:build mpi

package main

import "testing"

func init() { builtWithMPI = true }

// The variables keep Open MPI to this machine, and let it start more ranks than there are cores.
func TestRanks(t *testing.T) {
	runScripts(t, "testdata/ranks",
		"OMPI_MCA_plm=isolated", "OMPI_MCA_ras=^slurm", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_osc=sm", "OMPI_MCA_oob_tcp_if_include=lo",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1", "OMPI_MCA_hwloc_base_binding_policy=none",
		"OMPI_MCA_orte_execute_quiet=1", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "MPIEXEC_TIMEOUT=120")
}
