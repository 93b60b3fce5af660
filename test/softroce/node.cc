#include "test/softroce/node.h"

#include <dlfcn.h>

#include "runtime/base/deadline.h"
#include "runtime/base/text.h"
#include "test/support/files.h"

namespace gasket::test {

Node::Node(Network& network, Rank rank, Settings settings)
    : network_(network), rank_(rank), settings_(std::move(settings)) {
  settings_.insert({{"GASPI_IB_SERVICE_LEVEL", "0"},
                    {"GASPI_IB_TRAFFIC_CLASS", "0"},
                    {"GASPI_FAILURE_TIMEOUT", "10"}});
}

Operation Node::operation(Opcode opcode, std::size_t id, const Node& target, std::size_t offset,
                          std::size_t size) {
  auto& remote = attached_[target.rank()];
  if (!remote) remote = transport->attach(target.rank(), target.registered->key, {});
  Operation made{};
  made.opcode = opcode;
  made.cookie = reinterpret_cast<Cookie>(id);
  made.local = memory.data() + offset;
  made.size = size;
  made.local_memory = registered.get();
  made.remote_memory = remote.get();
  made.remote_offset = offset;
  return made;
}

void Node::post(Lane lane, Rank peer, std::vector<Operation> operations, std::string_view message) {
  const ByteView bytes = as_bytes(std::span(message));
  const Message trailer{bytes.first((bytes.size() + 1) / 2), bytes.last(bytes.size() / 2)};
  const std::size_t total = operations.size() + (trailer.empty() ? 0 : 1);
  const std::size_t earlier_failures = failures.size();
  std::size_t accepted = 0;
  network_.run_until([&] {
    if (failures.size() != earlier_failures) return true;
    accepted += transport->post(lane, peer, std::span(operations).subspan(accepted), trailer);
    return accepted == total;
  });
}

std::uint64_t& Node::word(std::size_t index) const {
  return reinterpret_cast<std::uint64_t*>(memory.data())[index];
}

void Node::send_control(Rank peer, ByteView bytes, FileDescriptor) {
  network_[peer].control.emplace_back(rank_, Bytes(bytes.begin(), bytes.end()));
}

void Node::completed(Cookie cookie, bool succeeded, std::uint64_t old_value) {
  completions[reinterpret_cast<std::size_t>(cookie)].push_back(succeeded);
  last_old_value = old_value;
}

void Node::received(Rank sender, ByteView message) {
  messages.emplace_back(sender,
                        std::string(reinterpret_cast<const char*>(message.data()), message.size()));
}

void Node::link_failed(Rank peer, std::string_view reason) {
  failures.push_back(text("to rank {}: {}", peer, reason));
}

std::string Node::text_setting(std::string_view name) const {
  const auto found = settings_.find(name);
  return found == settings_.end() ? "" : found->second;
}

std::optional<std::int64_t> Node::number_setting(std::string_view name) const {
  const std::string value = text_setting(name);
  return value.empty() ? std::nullopt : std::optional(std::stol(value));
}

Network::Network(const std::string& transport) {
  const std::string path = installed("lib64/gasket/transport_" + transport + ".so");
  void* plugin = ::dlopen(path.c_str(), RTLD_NOW);
  if (plugin == nullptr) throw std::runtime_error(::dlerror());
  component_ = static_cast<const Component<Transport>*>(::dlsym(plugin, "gasket_component"));
}

Node& Network::add(Node::Settings settings) {
  Node& node = nodes_.emplace_back(*this, nodes_.size(), std::move(settings));
  node.transport = component_->open(node);
  node.registered = node.transport->register_memory({node.memory.data(), node.memory.size()});
  return node;
}

void Network::step() {
  for (Node& node : nodes_) {
    if (node.asleep) continue;
    for (; !node.control.empty(); node.control.pop_front()) {
      const auto& [sender, bytes] = node.control.front();
      node.transport->handle_control({sender, bytes, {}, {}, {}});
    }
    node.transport->progress();
  }
}

void Network::run_until(const std::function<bool()>& holds) {
  const Deadline deadline(std::chrono::minutes(1));
  for (; !holds(); step()) {
    if (deadline.passed()) throw std::runtime_error("the awaited state never came");
  }
}

}  // namespace gasket::test
