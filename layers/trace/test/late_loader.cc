// Loads GASPI as an interpreter does: late, and outside the global scope. usage: late_loader
// LIBRARY
#include <dlfcn.h>

#include <initializer_list>

#include "GASPI.h"

int main(int count, char** arguments) {
  if (count != 2 || ::dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) == nullptr) return 2;
  for (const char* name : {"gaspi_proc_init", "gaspi_proc_term"}) {
    auto* const call = reinterpret_cast<decltype(&gaspi_proc_init)>(::dlsym(RTLD_DEFAULT, name));
    if (call == nullptr || call(GASPI_BLOCK) != GASPI_SUCCESS) return 1;
  }
}
