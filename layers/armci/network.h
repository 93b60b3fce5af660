// Transfers to ranks whose memory is not mapped here. Most travel as records in active messages,
// which need no registered buffer and hold many rows each. Long rows go by one-sided writes and
// reads, through a staging area.
#pragma once

#include <GASPIX.h>

#include <atomic>
#include <vector>

#include "layers/armci/directory.h"
#include "layers/armci/heap.h"
#include "layers/armci/patch.h"

namespace gasket::armci {

struct Record;

class Network {
 public:
  // `lock` guards the accumulates into this rank's memory.
  Network(int ranks, SpinLock& lock);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  // A transfer is a series of these to one rank, then `send_batch`. `block` holds the remote side.
  void put(int rank, const Block& block, const Patch& patch);
  void get(int rank, const Block& block, const Patch& patch);
  void accumulate(int rank, const Block& block, const Patch& patch, const Scale& scale);
  void send_batch(int rank);

  // Sends what the queue holds back for company.
  void hasten();

  // Returns with the old value.
  void modify(int rank, std::byte* word_in_owner, const Update& update, std::byte* old_value);

  // Stands for what has been asked of `rank` so far.
  std::uint32_t ticket(int rank) const { return peers_[rank].asked; }

  // Whether the answers up to that ticket have arrived, or those of all ranks.
  bool test(int rank, std::uint32_t ticket);
  bool test();

  // Until they have.
  void wait(int rank, std::uint32_t ticket);
  void wait();

  // Until all that was sent to that rank, or to any, has taken effect there.
  void fence(int rank);
  void fence();

  // One turn, counted from 0, of a loop that waits for another rank and serves others meanwhile.
  void idle(std::size_t turn);

 private:
  struct Peer {
    std::uint32_t asked = 0;
    std::atomic<std::uint32_t> answered{0};
    bool has_messages = false;  // that may not have been handled
    bool has_writes = false;    // that may not have landed
  };
  struct StagedRead {
    const std::byte* staged;
    std::byte* target;
    std::size_t bytes;
  };

  static void on_message(gaspi_rank_t sender, const void* data, gaspi_size_t size, void* network);
  void handle(gaspi_rank_t sender, ByteView message);

  template <typename Visit>
  void pack(int rank, const Patch& patch, Visit visit);
  void pack_data(int rank, const Block& block, const Patch& patch, Record record);
  template <typename Visit>
  void stage(int rank, const Patch& patch, Visit visit);
  bool is_long(const Patch& patch) const { return patch.bytes >= batch_.size(); }
  template <typename Post>
  void post(const char* action, Post attempt);
  bool drain(gaspi_timeout_t timeout);
  bool is_answered(int rank, std::uint32_t ticket) const;
  template <typename Condition>
  void await(Condition holds);

  SpinLock& lock_;
  Segment staging_;
  gaspi_queue_id_t queue_ = 0;
  std::vector<Peer> peers_;
  std::atomic<unsigned> unanswered_{0};
  bool needs_fence_ = false;

  Bytes batch_;
  std::size_t batch_size_ = 0;
  std::size_t batch_load_ = 0;  // the size of the batch or of its answer, whichever is larger
  bool batch_asks_ = false;

  std::size_t staged_ = 0;
  std::vector<StagedRead> staged_reads_;

  Bytes answer_;  // the handler's
};

}  // namespace gasket::armci
