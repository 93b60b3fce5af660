#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/plugin/component.h"

namespace gasket {

// A plugin and its answer. One that is missing or fails to load has declined, and has no `header`.
struct Candidate {
  std::string name;
  Offer offer;
  const ComponentHeader* header = nullptr;

  // The offer must be accepted.
  template <typename Interface>
  std::unique_ptr<Interface> open(Interface::Context& context) const {
    return reinterpret_cast<const Component<Interface>*>(header)->open(context);
  }
};

// Finds and loads the plugins of every framework: in GASPI_PLUGIN_PATH, then in the `gasket` folder
// of the installed libraries.
class PluginLoader {
 public:
  explicit PluginLoader(Services& services);

  // The installed plugins of a framework, sorted. Loads nothing.
  std::vector<std::string> names(std::string_view framework) const;

  Candidate query(std::string_view framework, const std::string& name) const;

  // Loads all of a framework; the best offer comes first.
  std::vector<Candidate> query_all(std::string_view framework) const;

 private:
  const ComponentHeader& load(std::string_view framework, const std::string& name) const;

  Services& services_;
  std::vector<std::string> folders_;
};

}  // namespace gasket
