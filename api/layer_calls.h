// What libGPI2 exports for Gasket's own layers alone. This header is not installed.
#pragma once

#include <GASPI.h>

// gaspi_state_vec_get, without telling the launcher that the program handles failures.
extern "C" [[gnu::visibility("default")]] gaspi_return_t pgaspix_layer_states(
    gaspi_state_vector_t state_vector);
