/* Times a round trip of 8 bytes on a bare TCP socket over loopback, with both ranks spinning on
 * recv, which is faster than poll, epoll or a blocking call. No remote get can take less. With the
 * argument "epoll" they spin on epoll_wait, as libfabric's TCP providers do. It prints the time for
 * each row of timings.c that has to wait for an answer. */
#include <arpa/inet.h>
#include <errno.h>
#include <mpi.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>

enum { ROUND_TRIPS = 4000 };

static void require(int holds, const char* call) {
  if (holds) return;
  perror(call);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int connect_ranks(int rank) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct sockaddr* name = (struct sockaddr*)&address;
  socklen_t size = sizeof address;
  int file = socket(AF_INET, SOCK_STREAM, 0);
  if (rank == 0) {
    require(!bind(file, name, size) && !listen(file, 1) && !getsockname(file, name, &size),
            "listen");
  }
  MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank == 0) file = accept(file, nullptr, nullptr);
  require(rank == 0 ? file >= 0 : !connect(file, name, size), "connect");
  require(!setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "setsockopt");
  return file;
}

static int watch(int file) {
  const int set = epoll_create1(0);
  require(!epoll_ctl(set, EPOLL_CTL_ADD, file, &(struct epoll_event){.events = EPOLLIN}), "epoll");
  return set;
}

static void bounce(int rank, int file, int set) {
  char word[8] = "";
  for (int i = 0; i < ROUND_TRIPS; i++) {
    if (rank == 0) require(send(file, word, sizeof word, 0) == sizeof word, "send");
    struct epoll_event event;
    while (set >= 0 && epoll_wait(set, &event, 1, 0) == 0) continue;
    ssize_t size = 0;
    while ((size = recv(file, word, sizeof word, MSG_DONTWAIT)) < 0 && errno == EAGAIN) continue;
    require(size == sizeof word, "recv");
    if (rank == 1) require(send(file, word, sizeof word, 0) == sizeof word, "send");
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int file = connect_ranks(rank);
  const int set = argc > 1 && strcmp(argv[1], "epoll") == 0 ? watch(file) : -1;
  bounce(rank, file, set);
  const double start = MPI_Wtime();
  bounce(rank, file, set);
  const double time = (MPI_Wtime() - start) * 1e6 / ROUND_TRIPS;
  if (rank == 0) printf("put_8B_fenced\t%.3f\nget_8B\t%.3f\nread_inc\t%.3f\n", time, time, time);
  MPI_Finalize();
  return 0;
}
