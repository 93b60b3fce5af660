// Each member has a slice of its own in every member's two target segments, one allocated and one
// bound, so it can model them alone. It reads them back and compares; and after each round it
// notifies each owner of the model's checksum, which the owner compares with its memory.
#include "test/conformance/harness/random_walk.h"

#include <GASPIX.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "runtime/base/text.h"
#include "test/conformance/harness/segment.h"

namespace gasket::test {
namespace {

constexpr std::size_t kSliceData = 96 * kKiB;
constexpr std::size_t kSliceSize = kSliceData + sizeof(gaspi_atomic_value_t);
constexpr std::size_t kLongestList = 6;
constexpr std::size_t kLargestGap = 16;
constexpr std::size_t kStepRoom = kLongestList * (kSliceData + kLargestGap);
constexpr std::size_t kStagingSize = kStepRoom + 256 * kKiB;
constexpr gaspi_notification_id_t kReadLanded = 0;

gaspi_notification_id_t mark_id(std::size_t member) { return 2 * member; }
gaspi_notification_id_t checksum_id(std::size_t member) { return 2 * member + 1; }

gaspi_notification_t summary(std::span<const std::byte> slice, gaspi_notification_t last_mark) {
  return gaspi_notification_t(mix({checksum(slice), last_mark})) | 1;
}

class Walker {
 public:
  explicit Walker(const WalkPlan& plan)
      : plan_(plan),
        members_(members_of(plan.group)),
        position_(std::ranges::find(members_, my_rank()) - members_.begin()),
        random_(mix({plan.seed, my_rank()})),
        staging_(plan.first_segment, kStagingSize,
                 {kMemories[random_.below(2)], plan.group, plan.seed}),
        targets_{Segment(plan.first_segment + 1, members_.size() * kSliceSize,
                         {Memory::allocated, plan.group, plan.seed}),
                 Segment(plan.first_segment + 2, members_.size() * kSliceSize,
                         {Memory::bound, plan.group, plan.seed})} {
    for (const gaspi_rank_t owner : members_) {
      for (const Segment& target : targets_) {
        slices_.push_back({owner, target, std::vector<std::byte>(kSliceSize)});
        generate(slices_.back().model, target.pattern_of(owner) + slice_offset());
      }
    }
  }

  void run() {
    for (std::size_t round = 0; round < plan_.rounds; ++round) {
      for (std::size_t done = 0; done < plan_.steps_per_round; ++done) step();
      compare_with_owners();
    }
    for (Slice& slice : slices_) {
      settle();
      TransferList whole;
      stage_read(slice, 0, kSliceData, whole);
      submit([&] { return whole.read(slice.owner, plan_.queue); });
    }
    settle();
    staging_.verify();
  }

 private:
  struct Slice {
    gaspi_rank_t owner;
    gaspi_segment_id_t segment;
    std::vector<std::byte> model;
    gaspi_notification_t last_mark = 0;
    // Nothing keeps a later write from overtaking a read, so the walk waits between the two.
    bool being_read = false;
  };

  std::size_t slice_offset() const { return position_ * kSliceSize; }
  void submit(const std::function<gaspi_return_t()>& call) const { post(plan_.queue, call); }

  void step() {
    if (staged_ + kStepRoom > kStagingSize) settle();
    Slice& slice = slices_[random_.below(slices_.size())];
    const std::uint64_t choice = random_.below(100);
    if (choice < 58) return write(slice);
    if (choice < 88) return read(slice);
    if (choice < 94) return atomic(slice);
    if (choice < 97) return ok(gaspix_flush(plan_.queue, slice.owner, GASPI_BLOCK));
    settle();
  }

  std::size_t reserve(std::size_t size) {
    staged_ += random_.below(kLargestGap) + size;
    return staged_ - size;
  }

  // Most transfers meet in a small window, so that their order matters.
  std::size_t place_for(std::size_t size) {
    return random_.size_up_to(std::min(kSliceData - size, kSliceData >> random_.below(8)));
  }

  std::size_t list_length() { return random_.below(3) == 0 ? 1 + random_.below(kLongestList) : 1; }

  void write(Slice& slice) {
    if (slice.being_read) settle();
    TransferList list;
    for (std::size_t items = list_length(); items > 0; --items) {
      const std::size_t size = random_.size_up_to(kSliceData);
      const std::size_t offset = place_for(size);
      const std::size_t source = reserve(size);
      staging_.fill(source, size, {random_.next()});
      std::memcpy(slice.model.data() + offset, staging_.data() + source, size);
      list.add(staging_, source, slice.segment, slice_offset() + offset, size);
    }
    const bool marked = random_.below(3) == 0;
    if (marked) slice.last_mark = gaspi_notification_t(random_.next() >> random_.below(64)) | 1;
    submit([&] {
      if (list.sizes.size() > 1) {
        return marked ? list.write_notify(slice.owner, slice.segment, mark_id(position_),
                                          slice.last_mark, plan_.queue)
                      : list.write(slice.owner, plan_.queue);
      }
      return marked
                 ? gaspi_write_notify(staging_, list.local_offsets[0], slice.owner, slice.segment,
                                      list.remote_offsets[0], list.sizes[0], mark_id(position_),
                                      slice.last_mark, plan_.queue, GASPI_BLOCK)
                 : gaspi_write(staging_, list.local_offsets[0], slice.owner, slice.segment,
                               list.remote_offsets[0], list.sizes[0], plan_.queue, GASPI_BLOCK);
    });
  }

  void stage_read(Slice& slice, std::size_t offset, std::size_t size, TransferList& list) {
    const std::size_t destination = reserve(size);
    staging_.expect(destination, std::span(slice.model).subspan(offset, size));
    list.add(staging_, destination, slice.segment, slice_offset() + offset, size);
    slice.being_read = true;
  }

  void read(Slice& slice) {
    TransferList list;
    for (std::size_t items = list_length(); items > 0; --items) {
      const std::size_t size = random_.size_up_to(kSliceData);
      stage_read(slice, place_for(size), size, list);
    }
    const bool notified = random_.below(4) == 0;
    submit([&] {
      if (list.sizes.size() > 1) {
        return notified ? list.read_notify(slice.owner, staging_, kReadLanded, plan_.queue)
                        : list.read(slice.owner, plan_.queue);
      }
      return notified ? gaspi_read_notify(staging_, list.local_offsets[0], slice.owner,
                                          slice.segment, list.remote_offsets[0], list.sizes[0],
                                          kReadLanded, plan_.queue, GASPI_BLOCK)
                      : gaspi_read(staging_, list.local_offsets[0], slice.owner, slice.segment,
                                   list.remote_offsets[0], list.sizes[0], plan_.queue, GASPI_BLOCK);
    });
    if (!notified) return;
    require(take(staging_, kReadLanded) == 1, "a read notifies with 1");
    for (std::size_t item = 0; item < list.sizes.size(); ++item) {
      staging_.verify(list.local_offsets[item], list.sizes[item]);
    }
  }

  void atomic(Slice& slice) {
    gaspi_atomic_value_t word = 0;
    std::memcpy(&word, &slice.model[kSliceData], sizeof word);
    const gaspi_offset_t offset = slice_offset() + kSliceData;
    const gaspi_atomic_value_t operand = random_.next();
    gaspi_atomic_value_t old = 0;
    gaspi_atomic_value_t result = word + operand;
    if (random_.below(2) == 0) {
      ok(gaspi_atomic_fetch_add(slice.segment, offset, slice.owner, operand, &old, GASPI_BLOCK));
    } else {
      const gaspi_atomic_value_t guess = word + random_.below(2);
      result = guess == word ? operand : word;
      ok(gaspi_atomic_compare_swap(slice.segment, offset, slice.owner, guess, operand, &old,
                                   GASPI_BLOCK));
    }
    require(old == word, "an atomic gives the word's old value");
    std::memcpy(&slice.model[kSliceData], &result, sizeof result);
  }

  void settle() {
    wait_for_queue(plan_.queue);
    staging_.verify(0, std::min(staged_ + kLargestGap, kStagingSize));
    staged_ = 0;
    for (Slice& slice : slices_) slice.being_read = false;
  }

  void compare_with_owners() {
    for (Slice& slice : slices_) {
      const gaspi_notification_t value = summary(slice.model, std::exchange(slice.last_mark, 0));
      submit([&] {
        return gaspi_notify(slice.segment, slice.owner, checksum_id(position_), value, plan_.queue,
                            GASPI_BLOCK);
      });
    }
    for (const Segment& target : targets_) {
      for (std::size_t member = 0; member < members_.size(); ++member) {
        const gaspi_notification_t claimed = take(target, checksum_id(member));
        gaspi_notification_t mark = 0;
        ok(gaspi_notify_reset(target, mark_id(member), &mark));
        if (claimed != summary({target.data() + member * kSliceSize, kSliceSize}, mark)) {
          fail(text("with seed {}, segment {} does not hold what rank {} wrote and notified",
                    plan_.seed, int(gaspi_segment_id_t(target)), members_[member]));
        }
      }
    }
    barrier(plan_.group);
  }

  const WalkPlan plan_;
  const Ranks members_;
  const std::size_t position_;
  Random random_;
  Segment staging_;
  std::array<Segment, 2> targets_;
  std::vector<Slice> slices_;
  std::size_t staged_ = 0;
};

}  // namespace

void random_walk(const WalkPlan& plan) { Walker(plan).run(); }

}  // namespace gasket::test
