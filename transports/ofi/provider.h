// Which of libfabric's providers to use.
#pragma once

#include <string>
#include <vector>

#include "transports/ofi/library.h"
#include "transports/ofi/traits.h"

namespace gasket::ofi {

class Provider {
 public:
  // The one that the settings name, or else the fastest. Throws Error, with the choices.
  explicit Provider(const Services& services);

  const fi_info& info() const { return *info_; }
  std::string name() const { return info_->fabric_attr->prov_name; }

  // The same provider, bound to a local IP address.
  Info info_at(const std::string& address) const;

  // One line for the user.
  std::string describe() const;

 private:
  Info info_;
};

// The names of the providers here that can carry GASPI.
std::vector<std::string> usable_providers();

}  // namespace gasket::ofi
