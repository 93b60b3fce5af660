/* A C program that replaces gaspi_barrier, as a profiler does, and makes one call that is refused.
 */
#include <PGASPI.h>
#include <stdio.h>

static int barriers = 0;

gaspi_return_t gaspi_barrier(gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  ++barriers;
  return pgaspi_barrier(group, timeout_ms);
}

int main(void) {
  int one = 1, ranks = 0;
  if (gaspi_proc_init(GASPI_BLOCK) != GASPI_SUCCESS ||
      gaspi_segment_create(0, 64, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_ALLOC_DEFAULT) !=
          GASPI_SUCCESS ||
      gaspi_write(0, 0, 0, 0, 0, 65, 0, GASPI_BLOCK) != GASPI_ERR_INV_LOC_OFF ||
      gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK) != GASPI_SUCCESS ||
      gaspi_allreduce(&one, &ranks, 1, GASPI_OP_SUM, GASPI_TYPE_INT, GASPI_GROUP_ALL,
                      GASPI_BLOCK) != GASPI_SUCCESS) {
    return 1;
  }
  printf("%d ranks, %d barrier\n", ranks, barriers);
  return gaspi_proc_term(GASPI_BLOCK) != GASPI_SUCCESS;
}
