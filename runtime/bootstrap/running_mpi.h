#pragma once

#include <dlfcn.h>

namespace gasket::launch {

// Whether the program is between MPI_Init and MPI_Finalize.
inline bool mpi_is_running() {
  const auto answers_yes = [](const char* name) {
    const auto ask = reinterpret_cast<int (*)(int*)>(::dlsym(RTLD_DEFAULT, name));
    int answer = 0;
    return ask != nullptr && ask(&answer) == 0 && answer != 0;
  };
  return answers_yes("MPI_Initialized") && !answers_yes("MPI_Finalized");
}

}  // namespace gasket::launch
