// What the examples share: ending the program when a call fails, and reading a number.
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <GASPI.h>
#include <GASPI_Ext.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) must_succeed((call), #call, __FILE__, __LINE__)

static inline void must_succeed(gaspi_return_t result, const char* call, const char* file,
                                int line) {
  if (result == GASPI_SUCCESS) return;
  fprintf(stderr, "%s:%d: %s: %s\n", file, line, call, gaspi_error_str(result));
  exit(EXIT_FAILURE);
}

static inline int number_argument(const char* name, const char* text, int least, int most) {
  char* end;
  const long number = strtol(text, &end, 10);
  if (end != text && *end == '\0' && number >= least && number <= most) return (int)number;
  fprintf(stderr, "%s is \"%s\", not a whole number from %d to %d\n", name, text, least, most);
  exit(EXIT_FAILURE);
}

#endif
