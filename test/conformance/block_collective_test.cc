// The collectives that move blocks: broadcast, allgather and alltoall.
#include <array>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

// Makes a collective call as often as it takes. It needs `awaited` on every other member.
using Finish = std::function<void(const TimedCall& call, gaspi_rank_t awaited)>;

// Runs one collective, with blocks of `size` bytes or up to that, and checks every byte.
using Exchange = void (*)(gaspi_group_t group, std::size_t size, const Finish& finish);

Pattern block_from(gaspi_rank_t sender, gaspi_rank_t receiver, std::size_t size) {
  return {mix({sender, receiver, size})};
}

// Blocks of uneven sizes, some empty, which lie in descending order with gaps between them.
struct Blocks {
  Blocks(const Ranks& members, const std::function<std::size_t(gaspi_rank_t)>& size_of)
      : sizes(members.size()), offsets(members.size()) {
    for (std::size_t index = members.size(); index-- > 0;) {
      sizes[index] = size_of(members[index]);
      offsets[index] = end + index % 5;
      end = offsets[index] + sizes[index];
    }
  }

  std::vector<gaspi_size_t> sizes;
  std::vector<gaspi_offset_t> offsets;
  std::size_t end = 0;
};

std::size_t uneven_size(gaspi_rank_t sender, gaspi_rank_t receiver, std::size_t largest) {
  return sender == 0 ? largest : Random(mix({sender, receiver, largest})).size_up_to(largest);
}

void check_broadcast(gaspi_group_t group, std::size_t size, const Finish& finish) {
  const Ranks members = members_of(group);
  const gaspi_rank_t root = members[mix({size}) % members.size()];
  Buffer buffer(size, block_from(my_rank(), 0, size));
  buffer.expect(0, size, block_from(root, 0, size));
  finish([&](auto timeout) { return gaspix_broadcast(buffer.data(), size, root, group, timeout); },
         root);
  buffer.verify();
}

void check_allgather(gaspi_group_t group, std::size_t size, const Finish& finish) {
  const Ranks members = members_of(group);
  const Buffer own(size, block_from(my_rank(), 0, size));
  Buffer all(size * members.size(), {0});
  const std::byte* send = own.data();
  for (std::size_t index = 0; index < members.size(); ++index) {
    all.expect(index * size, size, block_from(members[index], 0, size));
    if (members[index] == my_rank() && mix({size, index}) % 2 == 0) {
      all.fill(index * size, size, block_from(my_rank(), 0, size));
      send = all.data() + index * size;
    }
  }
  finish([&](auto timeout) { return gaspix_allgather(send, all.data(), size, group, timeout); }, 0);
  all.verify();
  own.verify();
}

void check_allgatherv(gaspi_group_t group, std::size_t size, const Finish& finish) {
  const Ranks members = members_of(group);
  const Blocks blocks(members, [&](gaspi_rank_t member) { return uneven_size(member, 0, size); });
  const Buffer own(uneven_size(my_rank(), 0, size), block_from(my_rank(), 0, size));
  Buffer all(blocks.end, {0});
  for (std::size_t index = 0; index < members.size(); ++index) {
    all.expect(blocks.offsets[index], blocks.sizes[index], block_from(members[index], 0, size));
  }
  const auto call = [&](gaspi_timeout_t timeout) {
    return gaspix_allgatherv(own.data(), all.data(), blocks.sizes.data(), blocks.offsets.data(),
                             group, timeout);
  };
  finish(call, 0);
  all.verify();
  own.verify();
}

void check_alltoall(gaspi_group_t group, std::size_t size, const Finish& finish) {
  const Ranks members = members_of(group);
  Buffer send(size * members.size(), {0});
  Buffer receive(send.size(), {0});
  for (std::size_t index = 0; index < members.size(); ++index) {
    send.fill(index * size, size, block_from(my_rank(), members[index], size));
    receive.expect(index * size, size, block_from(members[index], my_rank(), size));
  }
  const auto call = [&](gaspi_timeout_t timeout) {
    return gaspix_alltoall(send.data(), receive.data(), size, group, timeout);
  };
  finish(call, 0);
  receive.verify();
  send.verify();
}

void check_alltoallv(gaspi_group_t group, std::size_t size, const Finish& finish) {
  const Ranks members = members_of(group);
  const Blocks out(members, [&](gaspi_rank_t to) { return uneven_size(my_rank(), to, size); });
  const Blocks in(members, [&](gaspi_rank_t from) { return uneven_size(from, my_rank(), size); });
  Buffer send(out.end, {0});
  Buffer receive(in.end, {0});
  for (std::size_t index = 0; index < members.size(); ++index) {
    send.fill(out.offsets[index], out.sizes[index], block_from(my_rank(), members[index], size));
    receive.expect(in.offsets[index], in.sizes[index], block_from(members[index], my_rank(), size));
  }
  const auto call = [&](gaspi_timeout_t timeout) {
    return gaspix_alltoallv(send.data(), out.sizes.data(), out.offsets.data(), receive.data(),
                            in.sizes.data(), in.offsets.data(), group, timeout);
  };
  finish(call, 0);
  receive.verify();
  send.verify();
}

void blocking(const TimedCall& call, gaspi_rank_t /*awaited*/) { ok(call(GASPI_BLOCK)); }

struct NamedExchange {
  const char* name;
  Exchange check;
};

constexpr NamedExchange kExchanges[] = {
    {"broadcast", check_broadcast},   {"allgather", check_allgather},
    {"allgatherv", check_allgatherv}, {"alltoall", check_alltoall},
    {"alltoallv", check_alltoallv},
};

using BlockCollective = testing::TestWithParam<NamedExchange>;
INSTANTIATE_TEST_SUITE_P(, BlockCollective, testing::ValuesIn(kExchanges),
                         [](const auto& info) { return std::string(info.param.name); });

TEST_P(BlockCollective, MovesBlocksOfEverySize) {
  on_several_groups([](gaspi_group_t group) {
    const std::size_t sharers = GetParam().check == check_broadcast ? 1 : rank_count();
    const std::size_t largest = scaled(4 * kMiB / sharers + 3, 20 * kKiB);
    for (std::size_t size = 0; size < largest / 4; size = 5 * size + 1) {
      GetParam().check(group, size, blocking);
    }
    GetParam().check(group, largest, blocking);
  });
}

TEST_P(BlockCollective, TimesOutAndResumesOnce) {
  const Segment signals(0, 1);
  for (const std::size_t size : {24UL, scaled(200 * kKiB, 20 * kKiB)}) {
    GetParam().check(GASPI_GROUP_ALL, size, [&](const TimedCall& call, gaspi_rank_t awaited) {
      with_latecomer(signals, awaited, call);
    });
  }
}

TEST(BlockCollectives, RefuseOtherListsWhileOneHasTimedOut) {
  const Segment signals(0, 1);
  const Ranks members = all_ranks();
  const Blocks blocks(members, [](gaspi_rank_t) { return 8; });
  const Blocks shorter(members, [](gaspi_rank_t) { return 4; });
  const Buffer send(blocks.end, {0});
  const Buffer receive(blocks.end, {1});
  for (const bool gathers : {true, false}) {
    const auto exchange = [&](const Blocks& sized, const Blocks& placed, gaspi_timeout_t timeout) {
      const gaspi_size_t* sizes = sized.sizes.data();
      const gaspi_offset_t* offsets = placed.offsets.data();
      return gathers ? gaspix_allgatherv(send.data(), receive.data(), sizes, offsets, 0, timeout)
                     : gaspix_alltoallv(send.data(), sizes, blocks.offsets.data(), receive.data(),
                                        sizes, offsets, 0, timeout);
    };
    with_latecomer(signals, 0, [&](gaspi_timeout_t timeout) {
      const gaspi_return_t result = exchange(Blocks(blocks), Blocks(blocks), timeout);
      if (result != GASPI_TIMEOUT) return result;
      returns(GASPI_ERR_ACTIVE_COLL, exchange(shorter, blocks, GASPI_TEST));
      returns(GASPI_ERR_ACTIVE_COLL, exchange(blocks, shorter, GASPI_TEST));
      return result;
    });
  }
}

TEST(BlockCollectives, TakeOneBufferForInputAndOutput) {
  const std::size_t members = rank_count();
  for (const std::size_t size : {24UL, 40 * kKiB}) {
    Buffer buffer(size * members, {0});
    const auto prepare = [&](const std::function<std::size_t(gaspi_rank_t)>& offset_of) {
      for (const gaspi_rank_t rank : all_ranks())
        buffer.fill(rank * size, size, block_from(my_rank(), rank, size));
      for (const gaspi_rank_t rank : all_ranks())
        buffer.expect(offset_of(rank), size, block_from(rank, my_rank(), size));
    };
    prepare([&](gaspi_rank_t rank) { return rank * size; });
    ok(gaspix_alltoall(buffer.data(), buffer.data(), size, GASPI_GROUP_ALL, GASPI_BLOCK));
    buffer.verify();

    const std::vector<gaspi_size_t> sizes(members, size);
    std::vector<gaspi_offset_t> forwards;
    for (const gaspi_rank_t rank : all_ranks()) forwards.push_back(rank * size);
    const std::vector<gaspi_offset_t> backwards(forwards.rbegin(), forwards.rend());
    prepare([&](gaspi_rank_t rank) { return backwards[rank]; });
    ok(gaspix_alltoallv(buffer.data(), sizes.data(), forwards.data(), buffer.data(), sizes.data(),
                        backwards.data(), GASPI_GROUP_ALL, GASPI_BLOCK));
    buffer.verify();

    buffer.fill(0, size, block_from(my_rank(), 0, size));
    for (const gaspi_rank_t rank : all_ranks())
      buffer.expect(rank * size, size, block_from(rank, 0, size));
    ok(gaspix_allgather(buffer.data(), buffer.data(), size, GASPI_GROUP_ALL, GASPI_BLOCK));
    buffer.verify();
  }
}

// A root or a rank with nothing to receive may be several collectives ahead of the others.
TEST(BlockCollectives, FollowEachOtherOnGroupsSideBySide) {
  const std::array<Group, 2> groups = {Group(all_ranks()), Group(all_ranks())};
  on_threads(groups.size(), [&](unsigned thread) {
    Random shared(mix({thread}));
    for (std::size_t round = 0; round < scaled(60, 10); ++round) {
      const Exchange check = kExchanges[shared.below(std::size(kExchanges))].check;
      check(groups[thread], shared.size_up_to(32 * kKiB), blocking);
      if (round % 7 == 0) barrier(groups[thread]);
    }
  });
}

}  // namespace
}  // namespace gasket::test
