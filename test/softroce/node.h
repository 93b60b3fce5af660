// Ranks inside one process, each a real transport plugin under a small stand-in for the core.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "runtime/base/mapping.h"
#include "runtime/plugin/transport.h"

namespace gasket::test {

class Network;

class Node final : public TransportContext, Services {
 public:
  using Settings = std::map<std::string, std::string, std::less<>>;
  static constexpr std::size_t kMemory = 1 << 20;

  Node(Network& network, Rank rank, Settings settings);

  // An operation between this node's memory and `target`'s, at the same offset. Its completions
  // are listed under `id`.
  Operation operation(Opcode opcode, std::size_t id, const Node& target, std::size_t offset = 0,
                      std::size_t size = 8);

  // Offers everything until it is accepted or the link fails, running the network meanwhile.
  void post(Lane lane, Rank peer, std::vector<Operation> operations, std::string_view message = {});
  std::uint64_t& word(std::size_t index) const;

  Services& services() override { return *this; }
  Rank rank() const override { return rank_; }
  Rank size() const override { return kMaxRanks; }
  Rank local_rank() const override { return 0; }
  bool spans_hosts() const override { return true; }
  std::string_view host_name(Rank) const override { return "here"; }
  std::array<std::uint64_t, 2> job_token() const override { return token; }
  void send_control(Rank peer, ByteView bytes, FileDescriptor file) override;
  void wake() override {}
  void completed(Cookie cookie, bool succeeded, std::uint64_t old_value) override;
  void received(Rank sender, ByteView message) override;
  void received_immediate(std::uint64_t immediate) override { immediates.push_back(immediate); }
  void link_failed(Rank peer, std::string_view reason) override;

  std::array<std::uint64_t, 2> token = {11, 22};
  bool asleep = false;  // gets no progress and no control messages
  std::deque<std::pair<Rank, Bytes>> control;

  std::map<std::size_t, std::vector<bool>> completions;
  std::uint64_t last_old_value = 0;
  std::vector<std::pair<Rank, std::string>> messages;
  std::vector<std::uint64_t> immediates;
  std::vector<std::string> failures;

  std::unique_ptr<Transport> transport;
  Mapping memory = Mapping::anonymous(kMemory);
  std::unique_ptr<LocalMemory> registered;

 private:
  void log(LogLevel, std::string_view) override {}
  std::string text_setting(std::string_view name) const override;
  std::optional<std::int64_t> number_setting(std::string_view name) const override;
  DevicePreferences device_preferences() const override { return {}; }

  Network& network_;
  Rank rank_;
  Settings settings_;
  std::map<Rank, std::unique_ptr<RemoteMemory>> attached_;
};

class Network {
 public:
  explicit Network(const std::string& transport);

  Node& add(Node::Settings settings = {});
  Node& operator[](Rank rank) { return nodes_.at(rank); }

  void step();

  // Steps until `holds`, and throws if that takes a minute.
  void run_until(const std::function<bool()>& holds);

 private:
  const Component<Transport>* component_;
  std::deque<Node> nodes_;
};

}  // namespace gasket::test
