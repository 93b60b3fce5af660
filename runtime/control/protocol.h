// The control channel on the wire. Each direction between two ranks has a connection of its own,
// dialled by the sender:
//
//   dialler:   Hello              Proof  Frame Frame ...
//   acceptor:         Challenge                 Receipt ...
//
// Both sides prove that they know the job's secret. Frames are numbered, so that the dialler can
// send them again on a new connection and the acceptor take each once.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "runtime/base/bytes.h"
#include "runtime/job.h"

namespace gasket {

enum class Topic : std::uint8_t {
  local_transport,
  network_transport,
  confirmation,
  ping,
  kill,
  death,
  abandoned_group,
  link_broken,
  link_repaired,
  gather,
  stall_report,
  register_segment,
  attach_request,
  attach_reply,
  revoke_segment,
  count,
};

using Nonce = std::array<unsigned char, 16>;
using Signature = std::array<unsigned char, 32>;

struct Hello {
  Rank dialler;
  Rank acceptor;
  Nonce nonce;
};

struct Challenge {
  Nonce nonce;
  Signature signature;
};

using Proof = Signature;

struct FrameHeader {
  std::uint64_t number;  // from 1
  std::uint32_t size;
  Topic topic;
  std::uint8_t has_file;
  std::uint16_t unused;
};

// The largest is a gather: a few dozen bytes for each of kMaxRanks.
inline constexpr std::size_t kMaxFrameSize = std::size_t(4) << 20;

// The number of the last frame taken, or kGoodbye from a rank that leaves in good order, or
// kExpelled from one that holds the dialler to be dead.
using Receipt = std::uint64_t;
inline constexpr Receipt kGoodbye = UINT64_MAX;
inline constexpr Receipt kExpelled = UINT64_MAX - 1;

void fill_randomly(std::span<unsigned char> bytes);

// A keyed hash: unpredictable without the secret, and it gives the secret away to nobody.
Signature sign(const Job& job, std::string_view purpose, ByteView content = {});

Signature acceptor_signature(const Job& job, const Hello& hello, const Nonce& challenge);
Signature dialler_signature(const Job& job, const Hello& hello, const Nonce& challenge);
bool same_signature(const Signature& one, const Signature& other);

std::string local_socket_name(const Job& job, Rank rank);

}  // namespace gasket
