/* The few MPI calls that the oxyc runtime needs, behind an interface that is the same for every MPI.
 * oxyc compiles this file with the user's mpicc when it links a program with --mpi. The runtime finds
 * the table at its end by name; library.rs declares the same table.
 *
 * MPI's default error handler ends the job, so no result is checked. */

#include <mpi.h>
#include <stdio.h>

/* Requests are named by their index here. */
enum { REQUESTS = 257 };
static MPI_Request requests[REQUESTS];

/* Ours alone, so that messages of a library that uses MPI too cannot be taken for ours. */
static MPI_Comm world;

struct envelope {
    int from, tag, len;
};

static void describe(MPI_Status *status, struct envelope *envelope) {
    envelope->from = status->MPI_SOURCE;
    envelope->tag = status->MPI_TAG;
    MPI_Get_count(status, MPI_BYTE, &envelope->len);
}

static void init(int *rank, int *size) {
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &world);
    MPI_Comm_rank(world, rank);
    MPI_Comm_size(world, size);
}

/* A synchronous send completes only once the receiver has begun to take it. */
static void start_send(int request, const void *bytes, int len, int to, int tag, int synchronous) {
    (synchronous ? MPI_Issend : MPI_Isend)(bytes, len, MPI_BYTE, to, tag, world, &requests[request]);
}

static void start_receive(int request, void *bytes, int len, int from, int tag) {
    MPI_Irecv(bytes, len, MPI_BYTE, from, tag, world, &requests[request]);
}

static int test(int request, struct envelope *envelope) {
    int done;
    MPI_Status status;
    MPI_Test(&requests[request], &done, &status);
    if (done && envelope) describe(&status, envelope);
    return done;
}

/* A negative `from` means any rank. */
static int probe(int from, int tag, struct envelope *envelope) {
    int found;
    MPI_Status status;
    MPI_Iprobe(from < 0 ? MPI_ANY_SOURCE : from, tag, world, &found, &status);
    if (found) describe(&status, envelope);
    return found;
}

static void receive(void *bytes, int len, int from, int tag) {
    MPI_Recv(bytes, len, MPI_BYTE, from, tag, world, MPI_STATUS_IGNORE);
}

/* Nobody waits for it, so the bytes must stay for good. */
static void notify(const void *bytes, int len, int to, int tag) {
    MPI_Request request;
    MPI_Isend(bytes, len, MPI_BYTE, to, tag, world, &request);
    MPI_Request_free(&request);
}

static void finalize(void) {
    /* mpirun may kill this rank as soon as another has exited with a STOP code. */
    fflush(stdout);
    MPI_Comm_free(&world);
    MPI_Finalize();
}

static void abort_all(int code) {
    MPI_Abort(MPI_COMM_WORLD, code);
}

const struct {
    void (*init)(int *, int *);
    void (*start_send)(int, const void *, int, int, int, int);
    void (*start_receive)(int, void *, int, int, int);
    int (*test)(int, struct envelope *);
    int (*probe)(int, int, struct envelope *);
    void (*receive)(void *, int, int, int);
    void (*notify)(const void *, int, int, int);
    void (*finalize)(void);
    void (*abort_all)(int);
} oxy_mpi_table = {init, start_send, start_receive, test, probe, receive, notify, finalize, abort_all};
