// The fixture for tests of the plugin against its interface, on real providers over loopback.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "runtime/base/deadline.h"
#include "transports/ofi/test_rank.h"

namespace gasket::ofi {

using namespace std::chrono_literals;

inline constexpr std::size_t kMiB = 1 << 20;

// Registered bytes, and a peer's view of them.
struct TestMemory {
  TestMemory(TestRank& owner, std::size_t size, std::uint8_t fill = 0) : bytes(size, fill) {
    local = owner.transport->register_memory({reinterpret_cast<std::byte*>(bytes.data()), size});
    remote = owner.transport->attach(owner.rank(), local->key, {});
  }

  std::vector<std::uint8_t> bytes;
  std::unique_ptr<LocalMemory> local;
  std::unique_ptr<RemoteMemory> remote;
};

inline Operation transfer(Opcode opcode, TestMemory& here, const TestMemory& there,
                          std::size_t size, std::size_t offset = 0) {
  Operation operation{};
  operation.opcode = opcode;
  operation.local = reinterpret_cast<std::byte*>(here.bytes.data()) + offset;
  operation.size = size;
  operation.local_memory = here.local.get();
  operation.remote_memory = there.remote.get();
  operation.remote_offset = offset;
  return operation;
}

inline Operation flush() {
  Operation operation{};
  operation.opcode = Opcode::flush;
  return operation;
}

class Ranks : public testing::TestWithParam<const char*> {
 protected:
  TestRank& add(TestRank::Options options = {}) {
    options.settings.emplace("GASPI_OFI_PROVIDER", GetParam());
    return *job_.emplace_back(std::make_unique<TestRank>(job_, std::move(options)));
  }

  TestMemory& memory(TestRank& owner, std::size_t size, std::uint8_t fill = 0) {
    return memories_.emplace_back(owner, size, fill);
  }

  // Deregistering needs the peers' help.
  void while_serving(const std::function<void()>& action) {
    std::atomic<bool> done = false;
    std::thread service([&] { serve_until([&] { return done.load(); }); });
    action();
    done = true;
    service.join();
  }
  void TearDown() override {
    idle_ = nullptr;
    while_serving([this] { memories_.clear(); });
  }

  // Serves all ranks but `idle_` until `holds`.
  bool serve_until(const std::function<bool()>& holds, std::chrono::milliseconds limit = 60s) {
    for (const Deadline deadline(limit); !holds();) {
      if (deadline.passed()) return false;
      bool worked = false;
      for (const auto& rank : job_) worked |= rank.get() != idle_ && rank->serve();
      if (!worked) std::this_thread::sleep_for(20us);
    }
    return true;
  }
  void serve_for(std::chrono::milliseconds time) {
    serve_until([] { return false; }, time);
  }

  // These return once the transport has accepted it, or has given up on the peer.
  void post(TestRank& from, const TestRank& to, const Operation& operation) {
    ASSERT_TRUE(serve_until([&] {
      return from.failures.contains(to.rank()) ||
             from.transport->post(0, to.rank(), {&operation, 1}, {}) == 1;
    }));
  }
  void send(TestRank& from, const TestRank& to, ByteView head = bytes_of(kMiB),
            ByteView tail = {}) {
    ASSERT_TRUE(serve_until([&] {
      return from.failures.contains(to.rank()) ||
             from.transport->post(0, to.rank(), {}, {head, tail}) == 1;
    }));
  }

  void exchange(TestRank& one, TestRank& other) {
    const std::size_t before = one.messages + other.messages;
    send(one, other);
    send(other, one);
    ASSERT_TRUE(serve_until([&] { return one.messages + other.messages == before + 2; }));
  }

  TestRank::Job job_;
  std::deque<TestMemory> memories_;
  const TestRank* idle_ = nullptr;
};

class AnyProvider : public Ranks {};
class TcpProvider : public Ranks {};
class CurrentTcpProvider : public Ranks {};

}  // namespace gasket::ofi
