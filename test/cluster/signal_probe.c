// signal_probe GO: a GASPI program that prints "RANK got NUMBER" for each warning signal, until the
// file GO exists. Then it meets the other ranks and prints "done".
#include <GASPI.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static gaspi_rank_t me;

static void report(int number) {
  const char line[] = {
      (char)('0' + me),          ' ', 'g', 'o', 't', ' ', (char)('0' + number / 10),
      (char)('0' + number % 10), '\n'};
  if (write(STDOUT_FILENO, line, sizeof line) < 0) _exit(9);
}

int main(int count, char** words) {
  if (count != 2 || gaspi_proc_init(GASPI_BLOCK) != GASPI_SUCCESS) return 9;
  gaspi_proc_rank(&me);
  const int signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGURG, SIGALRM, SIGXCPU};
  for (size_t index = 0; index < sizeof signals / sizeof *signals; ++index) {
    signal(signals[index], report);
  }
  if (gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK) != GASPI_SUCCESS) return 9;
  puts("ready");
  fflush(stdout);
  while (access(words[1], F_OK) != 0) usleep(5000);
  if (gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK) != GASPI_SUCCESS) return 9;
  puts("done");
  return gaspi_proc_term(GASPI_BLOCK) == GASPI_SUCCESS ? 0 : 9;
}
