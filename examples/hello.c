// The smallest GASPI program.
//
//   gaspi_run -n 4 hello
#include <GASPIX.h>

#include "example.h"

int main(void) {
  MUST(gaspi_proc_init(GASPI_BLOCK));

  gaspi_rank_t rank, ranks;
  const char *host, *transport;
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_proc_num(&ranks));
  MUST(gaspix_proc_host(rank, nullptr, &host));
  MUST(gaspix_transport_name(&transport));
  printf("Hello from rank %d of %d on %s, over %s\n", rank, ranks, host, transport);

  MUST(gaspi_proc_term(GASPI_BLOCK));
  return EXIT_SUCCESS;
}
