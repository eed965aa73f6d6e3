/* All that ibccsweep-mpi asks of MPI. The packages hold the rest of the program prebuilt, and a
 * site compiles calls.c with its own MPI. So this is plain C99, and no type of MPI's appears here.
 * An error in MPI ends the job, which is MPI's default. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void world_start(void);
void world_finish(void);
/* Ends all ranks. Does nothing before world_start. */
void world_abort(int status);
int world_rank(void);
int world_size(void);
/* Some libraries return several lines. */
const char* world_library_version(void);
/* Lets the library work on what is under way, for a caller that has nothing to wait for. */
void world_progress(void);

/* Blocking messages, on a communicator of their own. */
void control_send(int to, const char* message, int length);
/* Waits for a message, and leaves it to be received. */
int control_next_length(int from);
void control_receive(int from, char* message, int length);
int control_has_message(int from);

/* Numbered slots, each for one send or receive that is under way. */
struct Requests;

/* Returns null if there is no memory. */
struct Requests* requests_create(int slots);
void requests_destroy(struct Requests* requests);
/* Completes only when the peer has begun to receive. */
void requests_send(struct Requests* requests, int slot, const void* data, int length, int peer,
                   int tag);
void requests_receive(struct Requests* requests, int slot, void* data, int length, int peer,
                      int tag);
/* Does nothing if the slot is idle. A cancelled request still completes. */
void requests_cancel(struct Requests* requests, int slot);
void requests_wait_for_all(struct Requests* requests);
/* Writes the slots that have completed, and returns their number; -1 if all were idle. */
int requests_poll(struct Requests* requests, int* completed);
/* The length of the receive at `index` of the last poll's answer; -1 if it was cancelled. */
int requests_received_length(struct Requests* requests, int index);

/* Some of the ranks, and the one collective operation that they have under way. */
struct Group;

/* Every rank of the world must call this. Those outside the group pass a negative `rank`, and get
 * null, as does a member that has no memory. The operations of a `blocking` group are MPI's
 * blocking ones, and those of any other only start. */
struct Group* group_create(int rank, int blocking);
void group_destroy(struct Group* group);
/* Adds unsigned integers of 32 bits. */
void group_allreduce(struct Group* group, const void* sent, void* received, int words);
/* In the next three, `length` is what goes from one rank to one other. The root is rank 0. */
void group_alltoall(struct Group* group, const void* sent, void* received, int length);
void group_allgather(struct Group* group, const void* sent, void* received, int length);
void group_gather(struct Group* group, const void* sent, void* received, int length);
/* Starts to send one byte from rank 0 to the others. This does not block in any group. */
void group_broadcast_byte(struct Group* group, void* byte);
/* Returns whether the last operation has completed. */
int group_is_idle(struct Group* group);

#ifdef __cplusplus
}
#endif
