// A stand-in for the core, so that one process can hold several ranks of the installed plugin.
#pragma once

#include <arpa/inet.h>
#include <dlfcn.h>
#include <sys/eventfd.h>

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/plugin/transport.h"
#include "test/support/files.h"

namespace gasket::ofi {

inline const Component<Transport>& plugin() {
  void* library = ::dlopen(test::installed("lib64/gasket/transport_ofi.so").c_str(), RTLD_NOW);
  if (library == nullptr) throw Error(Status::error, ::dlerror());
  return *static_cast<const Component<Transport>*>(::dlsym(library, "gasket_component"));
}

struct TestServices final : Services {
  void log(LogLevel, std::string_view) override {}
  std::string text_setting(std::string_view name) const override {
    const auto found = settings.find(std::string(name));
    return found == settings.end() ? "" : found->second;
  }
  std::optional<std::int64_t> number_setting(std::string_view name) const override {
    const std::string value = text_setting(name);
    return value.empty() ? 60 : std::stoi(value);
  }
  DevicePreferences device_preferences() const override { return {}; }

  std::map<std::string, std::string> settings;
};

class TestRank final : public TransportContext {
 public:
  using Job = std::vector<std::unique_ptr<TestRank>>;

  // With an address, the rank is on a host of its own, which the others reach there.
  struct Options {
    std::map<std::string, std::string> settings;
    std::string address{};
    std::uint64_t token = 0x5eed'0123'4567'89ab;
  };

  TestRank(Job& job, Options options) : job_(job), rank_(job.size()), options_(std::move(options)) {
    services_.settings = options_.settings;
    transport = plugin().open(*this);
  }

  // One round of a service thread.
  bool serve() {
    std::unique_lock guard(mutex_);
    std::deque<ControlMessage> messages = std::exchange(control_, {});
    guard.unlock();
    for (ControlMessage& message : messages) {
      if (transport) transport->handle_control(std::move(message));
    }
    return transport && transport->progress();
  }

  Services& services() override { return services_; }
  Rank rank() const override { return rank_; }
  Rank size() const override { return 8; }
  Rank local_rank() const override { return 0; }
  bool spans_hosts() const override { return !options_.address.empty(); }
  std::string_view host_name(Rank) const override { return "host"; }
  std::array<std::uint64_t, 2> job_token() const override { return {options_.token, 0}; }

  void send_control(Rank peer, ByteView bytes, FileDescriptor) override {
    TestRank& target = *job_[peer];
    const std::lock_guard guard(target.mutex_);
    const Bytes& kept = target.control_bytes_.emplace_back(bytes.begin(), bytes.end());
    target.control_.push_back({rank_, kept, {}, target.socket_address(), socket_address()});
    target.wake();
  }
  void wake() override { ::eventfd_write(doorbell.get(), 1); }
  void completed(Cookie, bool success, std::uint64_t) override { ++(success ? succeeded : failed); }
  void received(Rank, ByteView message) override {
    if (on_message) on_message(message);
    ++messages;
  }
  void received_immediate(std::uint64_t) override { std::abort(); }
  void link_failed(Rank peer, std::string_view reason) override { failures[peer] = reason; }

  FileDescriptor doorbell{::eventfd(0, EFD_NONBLOCK)};
  std::atomic<std::size_t> succeeded{0};
  std::atomic<std::size_t> failed{0};
  std::atomic<std::size_t> messages{0};
  std::function<void(ByteView)> on_message;
  std::map<Rank, std::string> failures;

 private:
  // As a socket that takes both families reports it.
  sockaddr_storage socket_address() const {
    sockaddr_storage storage{};
    storage.ss_family = spans_hosts() ? AF_INET6 : AF_UNIX;
    ::inet_pton(AF_INET6, options_.address.c_str(),
                &reinterpret_cast<sockaddr_in6&>(storage).sin6_addr);
    return storage;
  }

  Job& job_;
  Rank rank_;
  Options options_;
  TestServices services_;
  std::mutex mutex_;
  std::deque<ControlMessage> control_;
  std::deque<Bytes> control_bytes_;

 public:
  std::unique_ptr<Transport> transport;  // last, because it calls back until it is gone
};

}  // namespace gasket::ofi
