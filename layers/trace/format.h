// The trace file's format, for the writer and the reader. docs/tracing.md specifies it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gasket::trace {

static_assert(std::endian::native == std::endian::little, "words are stored as they lie in memory");

inline constexpr std::string_view kFileSuffix = ".gtrace";
inline constexpr std::array<char, 8> kMagic = {'G', 'A', 'S', 'P', 'I', 'T', 'R', 'C'};
inline constexpr std::uint32_t kVersion = 1;

struct Preamble {
  std::array<char, 8> magic = kMagic;
  std::uint32_t version = kVersion;
};

// Blocks follow the preamble. Each holds whole records of one thread.
struct BlockHeader {
  std::uint32_t size;  // of what follows the header
  std::uint32_t thread;
};

// The "thread" whose blocks hold descriptors and notes about the process.
inline constexpr std::uint32_t kNotesThread = 0;

// A record starts with its tag. The tags between these two are given out by descriptors.
inline constexpr std::uint8_t kEndOfBlockTag = 0;
inline constexpr std::uint8_t kDescriptorTag = 255;

inline constexpr std::size_t kMaxBlockBytes = 1 << 20;
inline constexpr std::size_t kMaxTextBytes = 4096;
inline constexpr std::size_t kMaxNames = 65536;
inline constexpr std::size_t kMaxThreads = 16384;
inline constexpr std::size_t kMaxFields = 32;
inline constexpr std::size_t kMaxRegionDepth = 64;
inline constexpr std::size_t kMaxNumberBytes = 10;
// A thread's records hold no text, so a run and the call that it counts fit in this.
inline constexpr std::size_t kMaxEventBytes = 2 * (1 + kMaxFields * kMaxNumberBytes);

enum class Encoding : char {
  number = 'u',         // LEB128
  signed_number = 's',  // zigzag, then LEB128
  difference = 'd',     // a signed number, added to the value in the thread's previous record
  word = 'w',           // 8 bytes, so that it can be updated in place
  text = 't',           // a number, then that many bytes
};

// What a record means to an analysis, whatever the call's name.
enum class Role : std::uint8_t {
  other,
  note,          // about the process
  run,           // counts the repetitions of the record that follows it
  pending,       // names the call that the thread is in, if any
  put,           // moves bytes to the peer, and may notify it
  get,           // fetches bytes from the peer, and may notify the caller
  atomic,        // changes a word at the peer
  send,          // moves bytes to the peer, and waits until it takes them
  receive,       // waits for the peer's send
  await,         // waits for a notification
  reset,         // takes a notification
  complete,      // waits for a queue
  barrier,       // a collective that no member leaves before all have entered
  collective,    // any other
  file,          // moves no data
  file_open,     // a barrier too, if it has members
  file_close,    //
  file_read,     //
  file_write,    //
  region_begin,  //
  region_end,    // has the time and duration of the whole region
};

inline constexpr std::array<std::string_view, 21> kRoleNames = {
    "other", "note",      "run",        "pending",   "put",        "get",          "atomic",
    "send",  "receive",   "await",      "reset",     "complete",   "barrier",      "collective",
    "file",  "file_open", "file_close", "file_read", "file_write", "region_begin", "region_end"};
static_assert(kRoleNames.size() == std::size_t(Role::region_end) + 1);

// The fields of a thread's records. Times are in ticks.
enum class Field : std::uint8_t {
  time,
  duration,
  result,
  peer,
  segment,
  queue,
  bytes,
  items,
  notified_segment,
  notification,
  value,
  group,
  team,      // the same for one group on all its members; 0 is the whole job
  members,   // 0 if the call cannot be matched with the others'
  sequence,  // counts the team's calls of this name
  earlier,   // how long ago the first attempt of a resumed collective began
  name,      // of a file, region or pending call, as the id of a note
  offset,
  mode,
  run_calls,
  run_duration,
  run_span,
  run_bytes,
};

inline constexpr std::array<std::string_view, 23> kFieldNames = {
    "time",  "duration",  "result",           "peer",         "segment",  "queue",
    "bytes", "items",     "notified_segment", "notification", "value",    "group",
    "team",  "members",   "sequence",         "earlier",      "name",     "offset",
    "mode",  "run_calls", "run_duration",     "run_span",     "run_bytes"};
inline constexpr std::size_t kFieldCount = kFieldNames.size();
static_assert(kFieldCount == std::size_t(Field::run_bytes) + 1);

constexpr std::string_view name_of(Field field) { return kFieldNames[std::size_t(field)]; }
constexpr std::string_view name_of(Role role) { return kRoleNames[std::size_t(role)]; }

constexpr bool is_signed(Field field) { return field == Field::result || field == Field::offset; }

// 0 for no bytes, else N for 2^(N-1) up to 2^N - 1.
constexpr unsigned size_class(std::uint64_t bytes) { return std::bit_width(bytes); }

constexpr std::uint64_t zigzag(std::uint64_t value) { return (value << 1) ^ -(value >> 63); }
constexpr std::uint64_t unzigzag(std::uint64_t code) { return (code >> 1) ^ -(code & 1); }

inline std::uint8_t* put_number(std::uint8_t* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = std::uint8_t(value | 0x80);
  *out++ = std::uint8_t(value);
  return out;
}

}  // namespace gasket::trace
