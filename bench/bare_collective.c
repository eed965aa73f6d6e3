/* Prints the mean time of MPI_Allreduce or MPI_Alltoall in a bare loop, for bench/collectives.py.
 *   bare_collective allreduce|alltoall SIZE ROUNDS
 * SIZE is the whole buffer in bytes. A tenth as many rounds come first, as a warm-up. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const int adds = strcmp(argv[1], "allreduce") == 0;
  const int size = atoi(argv[2]);
  const int rounds = atoi(argv[3]);
  int rank = 0;
  int ranks = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  char* sent = memset(malloc(size), 1, size);
  char* received = memset(malloc(size), 1, size);

  double start = 0;
  for (int round = -rounds / 10; round < rounds; ++round) {
    if (round == 0) start = MPI_Wtime();
    if (adds) {
      MPI_Allreduce(sent, received, size / 4, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    } else {
      MPI_Alltoall(sent, size / ranks, MPI_BYTE, received, size / ranks, MPI_BYTE, MPI_COMM_WORLD);
    }
  }
  if (rank == 0) printf("time_us=%g\n", (MPI_Wtime() - start) / rounds * 1e6);
  MPI_Finalize();
  return 0;
}
