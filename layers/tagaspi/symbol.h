#pragma once

#include <dlfcn.h>

namespace gasket::tagaspi {

// A function of whichever runtime the program has brought, or null. The layer links to none.
template <typename Signature>
Signature* find_function(const char* name) {
  return reinterpret_cast<Signature*>(::dlsym(RTLD_DEFAULT, name));
}

}  // namespace gasket::tagaspi
