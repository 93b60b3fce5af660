#include "runtime/plugin/loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/plugin/location.h"

namespace gasket {
namespace {

namespace fs = std::filesystem;

const ComponentHeader& open_descriptor(const std::string& path, std::string_view framework) {
  // Never closed: the libraries behind a plugin leave threads and exit handlers running.
  void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(Status::bad_environment, ::dlerror());
  const auto* header = static_cast<const ComponentHeader*>(::dlsym(library, "gasket_component"));
  if (header == nullptr) throw Error(Status::bad_environment, path + " is not a Gasket plugin");
  if (header->abi_version != kPluginAbiVersion) {
    throw Error(Status::bad_environment, text("{} has plugin ABI {}, not {}; rebuild it", path,
                                              header->abi_version, kPluginAbiVersion));
  }
  if (header->size <= sizeof(ComponentHeader) || header->framework != framework) {
    throw Error(Status::bad_environment, text("{} is not a {} plugin", path, framework));
  }
  return *header;
}

}  // namespace

PluginLoader::PluginLoader(Services& services)
    : services_(services), folders_(split(services.text_setting("GASPI_PLUGIN_PATH"), ':')) {
  folders_.push_back(installed_plugin_folder());
}

std::vector<std::string> PluginLoader::names(std::string_view framework) const {
  const std::string prefix = text("{}_", framework);
  std::set<std::string> found;
  for (const std::string& folder : folders_) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      const std::string stem = entry.path().stem();
      if (entry.path().extension() == ".so" && stem.starts_with(prefix)) {
        found.insert(stem.substr(prefix.size()));
      }
    }
  }
  return {found.begin(), found.end()};
}

const ComponentHeader& PluginLoader::load(std::string_view framework,
                                          const std::string& name) const {
  for (const std::string& folder : folders_) {
    const std::string path = text("{}/{}_{}.so", folder, framework, name);
    if (std::error_code unreadable; fs::exists(path, unreadable)) {
      return open_descriptor(path, framework);
    }
  }
  throw Error(Status::bad_environment,
              text("there is no {}_{}.so in {}", framework, name, join(folders_, " or ")));
}

Candidate PluginLoader::query(std::string_view framework, const std::string& name) const {
  Candidate candidate{name, {}, nullptr};
  try {
    candidate.header = &load(framework, name);
    candidate.offer = candidate.header->query(services_);
  } catch (const std::exception& error) {
    candidate.offer = Offer::decline(error.what());
  }
  services_.log(LogLevel::debug, text("{} {}: priority {}: {}", framework, name,
                                      candidate.offer.priority, candidate.offer.detail));
  return candidate;
}

std::vector<Candidate> PluginLoader::query_all(std::string_view framework) const {
  std::vector<Candidate> candidates;
  for (const std::string& name : names(framework)) candidates.push_back(query(framework, name));
  std::stable_sort(candidates.begin(), candidates.end(), [](const auto& one, const auto& other) {
    return one.offer.priority > other.offer.priority;
  });
  return candidates;
}

}  // namespace gasket
