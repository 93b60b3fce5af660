#include "test/failure/inventory.h"

#include <algorithm>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/failure/adapter.h"

namespace gasket::test {
namespace {

void add_entries(const std::string& folder, std::set<std::string>& items) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) items.insert(entry.path());
}

// A socket without an inode has been closed, and is the kernel's for a while.
void add_sockets(const std::string& process, std::set<std::string>& items) {
  for (const auto& [table, inode_column] :
       {std::pair{"unix", 6}, {"tcp", 9}, {"tcp6", 9}, {"udp", 9}, {"udp6", 9}}) {
    const std::string path = text("{}/net/{}", process, table);
    if (!std::filesystem::exists(path)) continue;
    for (const std::string& line : split(read_file(path), '\n')) {
      const std::string inode = split(line, ' ').at(inode_column);
      if (inode != "0") items.insert(text("socket {} in {}", inode, path));
    }
  }
}

}  // namespace

std::set<std::string> Inventory::list() const {
  std::set<std::string> items;
  add_entries("/proc", items);
  add_entries("/tmp", items);
  for (int host = -1; host < (cluster_ != nullptr ? cluster_->size() : 0); ++host) {
    const std::string process = host < 0 ? "/proc/self" : cluster_->window_on(host);
    add_entries(process + "/root/dev/shm", items);
    add_sockets(process, items);
  }
  for (const auto& [kind, count] : adapter_objects()) {
    for (std::size_t number = 1; number <= count; ++number) {
      items.insert(text("{} number {}", kind, number));
    }
  }
  return items;
}

std::string Inventory::leftovers(std::chrono::seconds patience) const {
  std::vector<std::string> added;
  eventually(
      [&] {
        added.clear();
        std::ranges::set_difference(list(), items_, std::back_inserter(added));
        return added.empty();
      },
      patience);
  return join(added, ", ");
}

}  // namespace gasket::test
