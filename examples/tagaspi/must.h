#ifndef MUST_H
#define MUST_H

#include <GASPI_Ext.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(gaspi_return_t result, const char* call) {
  if (result == GASPI_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", call, gaspi_error_str(result));
  _Exit(EXIT_FAILURE);
}

/* Ends the rank if a call does not succeed. */
#define MUST(call) must(call, #call)

#endif
