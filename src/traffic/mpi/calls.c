/* A C++ wrapper such as mpicxx would otherwise bring in MPI's C++ bindings. */
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1

#include "calls.h"

#include <mpi.h>
#include <stdlib.h>

struct Requests {
  int slots;
  MPI_Request* handles;
  MPI_Status* statuses;
};

struct Group {
  MPI_Comm ranks;
  MPI_Request operation;
  int blocking;
};

static MPI_Comm control;

void world_start(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &control);
}

void world_finish(void) { MPI_Finalize(); }

void world_abort(int status) {
  int started = 0;
  MPI_Initialized(&started);
  if (started) MPI_Abort(MPI_COMM_WORLD, status);
}

int world_rank(void) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size(void) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

const char* world_library_version(void) {
  static char text[MPI_MAX_LIBRARY_VERSION_STRING + 1];
  int length = 0;
  MPI_Get_library_version(text, &length);
  return text;
}

void world_progress(void) {
  /* No message has this tag. A probe that finds one may return before it has done any work. */
  const int unused_tag = 1;
  int waiting = 0;
  MPI_Iprobe(0, unused_tag, control, &waiting, MPI_STATUS_IGNORE);
}

void control_send(int to, const char* message, int length) {
  MPI_Send(message, length, MPI_CHAR, to, 0, control);
}

int control_next_length(int from) {
  MPI_Status status;
  int length = 0;
  MPI_Probe(from, 0, control, &status);
  MPI_Get_count(&status, MPI_CHAR, &length);
  return length;
}

void control_receive(int from, char* message, int length) {
  MPI_Recv(message, length, MPI_CHAR, from, 0, control, MPI_STATUS_IGNORE);
}

int control_has_message(int from) {
  int waiting = 0;
  MPI_Iprobe(from, 0, control, &waiting, MPI_STATUS_IGNORE);
  return waiting;
}

struct Requests* requests_create(int slots) {
  struct Requests* requests = (struct Requests*)malloc(sizeof *requests);
  if (!requests) return NULL;
  requests->slots = slots;
  /* One spare slot is allocated, because calloc may return null for a size of zero. */
  requests->handles = (MPI_Request*)calloc(slots + 1, sizeof(MPI_Request));
  requests->statuses = (MPI_Status*)calloc(slots + 1, sizeof(MPI_Status));
  if (!requests->handles || !requests->statuses) {
    requests_destroy(requests);
    return NULL;
  }
  for (int slot = 0; slot < slots; ++slot) requests->handles[slot] = MPI_REQUEST_NULL;
  return requests;
}

void requests_destroy(struct Requests* requests) {
  free(requests->handles);
  free(requests->statuses);
  free(requests);
}

void requests_send(struct Requests* requests, int slot, const void* data, int length, int peer,
                   int tag) {
  MPI_Issend(data, length, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests->handles[slot]);
}

void requests_receive(struct Requests* requests, int slot, void* data, int length, int peer,
                      int tag) {
  MPI_Irecv(data, length, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests->handles[slot]);
}

void requests_cancel(struct Requests* requests, int slot) {
  if (requests->handles[slot] != MPI_REQUEST_NULL) MPI_Cancel(&requests->handles[slot]);
}

void requests_wait_for_all(struct Requests* requests) {
  MPI_Waitall(requests->slots, requests->handles, requests->statuses);
}

int requests_poll(struct Requests* requests, int* completed) {
  int count = 0;
  MPI_Testsome(requests->slots, requests->handles, &count, completed, requests->statuses);
  return count == MPI_UNDEFINED ? -1 : count;
}

int requests_received_length(struct Requests* requests, int index) {
  int cancelled = 0;
  int length = 0;
  MPI_Test_cancelled(&requests->statuses[index], &cancelled);
  if (cancelled) return -1;
  MPI_Get_count(&requests->statuses[index], MPI_BYTE, &length);
  return length;
}

struct Group* group_create(int rank, int blocking) {
  MPI_Comm ranks;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 0 ? MPI_UNDEFINED : 0, rank, &ranks);
  struct Group* group = rank < 0 ? NULL : (struct Group*)malloc(sizeof *group);
  if (!group) return NULL;
  group->ranks = ranks;
  group->operation = MPI_REQUEST_NULL;
  group->blocking = blocking;
  return group;
}

void group_destroy(struct Group* group) {
  MPI_Comm_free(&group->ranks);
  free(group);
}

void group_allreduce(struct Group* group, const void* sent, void* received, int words) {
  if (group->blocking) {
    MPI_Allreduce(sent, received, words, MPI_UINT32_T, MPI_SUM, group->ranks);
  } else {
    MPI_Iallreduce(sent, received, words, MPI_UINT32_T, MPI_SUM, group->ranks, &group->operation);
  }
}

void group_alltoall(struct Group* group, const void* sent, void* received, int length) {
  if (group->blocking) {
    MPI_Alltoall(sent, length, MPI_BYTE, received, length, MPI_BYTE, group->ranks);
  } else {
    MPI_Ialltoall(sent, length, MPI_BYTE, received, length, MPI_BYTE, group->ranks,
                  &group->operation);
  }
}

void group_allgather(struct Group* group, const void* sent, void* received, int length) {
  if (group->blocking) {
    MPI_Allgather(sent, length, MPI_BYTE, received, length, MPI_BYTE, group->ranks);
  } else {
    MPI_Iallgather(sent, length, MPI_BYTE, received, length, MPI_BYTE, group->ranks,
                   &group->operation);
  }
}

void group_gather(struct Group* group, const void* sent, void* received, int length) {
  if (group->blocking) {
    MPI_Gather(sent, length, MPI_BYTE, received, length, MPI_BYTE, 0, group->ranks);
  } else {
    MPI_Igather(sent, length, MPI_BYTE, received, length, MPI_BYTE, 0, group->ranks,
                &group->operation);
  }
}

void group_broadcast_byte(struct Group* group, void* byte) {
  MPI_Ibcast(byte, 1, MPI_BYTE, 0, group->ranks, &group->operation);
}

int group_is_idle(struct Group* group) {
  int idle = 1;
  if (group->operation != MPI_REQUEST_NULL) MPI_Test(&group->operation, &idle, MPI_STATUS_IGNORE);
  return idle;
}
