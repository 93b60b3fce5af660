// Joins a job by the PMI-1 wire protocol: MPICH's mpiexec, its relatives, and srun --mpi=pmi2.
// Requests and answers are lines of NAME=VALUE words.
#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <utility>

#include "runtime/bootstrap/environment.h"
#include "runtime/bootstrap/siblings.h"
#include "runtime/bootstrap/stream.h"
#include "runtime/bootstrap/vigil.h"
#include "runtime/plugin/bootstrap.h"

namespace gasket::launch {
namespace {

// The connection cannot be opened again, and so lasts as long as the process. Launchers take a
// process that ends without a farewell for dead, and so there is none if the rank has not finished.
struct PmiClient {
  int socket;
  pid_t owner;
  unsigned exchanges;
  bool in_job;
  bool in_barrier;
} pmi_client;

[[noreturn]] void throw_pmi_error(std::string_view cause) {
  throw Error(Status::bad_environment, text("the launcher's PMI service {}", cause));
}

void send_pmi_request(const std::string& request) {
  const std::string line = text("cmd={}\n", request);
  if (!send_whole(pmi_client.socket, std::as_bytes(std::span(line)))) throw_pmi_error("has gone");
}

// Empty if the answer lacks it.
std::string pmi_field(const std::string& answer, std::string_view name) {
  for (const std::string& word : split(answer, ' ')) {
    if (word.starts_with(text("{}=", name))) return word.substr(name.size() + 1);
  }
  return "";
}

// The launcher speaks only when asked, so a line's end is the end of what there is to read.
std::string receive_pmi_answer(std::string_view expected) {
  std::string answer;
  while (!answer.ends_with('\n')) {
    char chunk[2048];
    await_descriptor(pmi_client.socket, POLLIN, Deadline::never());
    const ssize_t count = ::read(pmi_client.socket, chunk, sizeof chunk);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) throw_pmi_error("has gone");
    if (count > 0) answer.append(chunk, std::size_t(count));
  }
  const std::string code = pmi_field(answer, "rc");
  if (pmi_field(answer, "cmd") != expected || (!code.empty() && code != "0")) {
    throw_pmi_error(
        text("gave {:?} with code {:?} instead of {}", pmi_field(answer, "cmd"), code, expected));
  }
  return answer;
}

std::string ask_pmi(const std::string& request, std::string_view expected) {
  send_pmi_request(request);
  return receive_pmi_answer(expected);
}

// The launcher made the socket.
std::string pmi_launcher_name() {
  ucred maker{};
  socklen_t size = sizeof maker;
  ::getsockopt(pmi_client.socket, SOL_SOCKET, SO_PEERCRED, &maker, &size);
  return process_name(maker.pid);
}

[[gnu::destructor]] void close_pmi_client() {
  if (pmi_client.owner != ::getpid()) return;
  try {
    if (pmi_client.in_barrier) {
      // The job can never start now, and Slurm would leave the other ranks waiting.
      std::fflush(nullptr);
      send_pmi_request("abort exitcode=1");
    } else if (!pmi_client.in_job) {
      ask_pmi("finalize", "finalize_ack");
    }
  } catch (const Error&) {
    // An MPI library in this process has said farewell already.
  }
}

class PmiBootstrap final : public Bootstrap {
 public:
  static Offer query(Services&) {
    if (variable("PMI_FD").empty()) return Offer::decline("not started through PMI");
    return {40, "PMI-1"};
  }
  static std::unique_ptr<Bootstrap> open(Services& services) {
    return std::make_unique<PmiBootstrap>(services);
  }

  explicit PmiBootstrap(Services& services)
      : vigil_(services, rank_, [] { return has_lost_a_rank(pmi_launcher_name()); }) {
    if (pmi_client.in_barrier) throw_pmi_error("still waits for a rank that has ended");
    if (pmi_client.owner == 0) {
      pmi_client.socket = ::fcntl(int(required_number("PMI_FD")), F_DUPFD_CLOEXEC, 0);
      if (pmi_client.socket < 0) throw_pmi_error("is out of reach: a wrapper has closed PMI_FD");
      ask_pmi("init pmi_version=1 pmi_subversion=1", "response_to_init");
      pmi_client.owner = ::getpid();
    }
    pmi_client.in_job = true;
    store_ = pmi_field(ask_pmi("get_my_kvsname", "my_kvsname"), "kvsname");
    // The limit counts the mark and a string's final zero.
    const auto limit = whole_number(pmi_field(ask_pmi("get_maxes", "maxes"), "vallen_max"));
    if (limit)
      bytes_per_value_ = std::clamp<std::size_t>(*limit / 2, 2, kMostBytesPerValue + 1) - 1;
  }

  Rank rank() const override { return rank_; }
  Rank size() const override { return size_; }

  std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline& deadline) override {
    if (!std::exchange(pmi_client.in_barrier, true)) {
      ++pmi_client.exchanges;
      put(mine);
      send_pmi_request("barrier_in");
    }
    const auto answer_comes = [](const Deadline& limit) {
      return await_descriptor(pmi_client.socket, POLLIN, limit);
    };
    if (!vigil_.keep(deadline, answer_comes)) return std::nullopt;
    receive_pmi_answer("barrier_out");
    pmi_client.in_barrier = false;
    std::vector<Bytes> all(size_);
    for (Rank peer = 0; peer < size_; ++peer) all[peer] = get(peer);
    return all;
  }

  void report(Report what) override {
    if (what == Report::finished) pmi_client.in_job = false;
  }

 private:
  // A value is a mark and a part of the bytes in hexadecimal, within every launcher's line length.
  static constexpr std::size_t kMostBytesPerValue = 320;
  static constexpr char kMoreMark = 'm';
  static constexpr char kLastMark = 'z';

  std::string slot(Rank owner, unsigned part) const {
    return text("kvsname={} key=gasket-{}-{}-{}", store_, pmi_client.exchanges, owner, part);
  }

  void put(ByteView bytes) const {
    for (unsigned part = 0; part == 0 || !bytes.empty(); ++part) {
      const ByteView piece = bytes.first(std::min(bytes.size(), bytes_per_value_));
      bytes = bytes.subspan(piece.size());
      std::string value(1, bytes.empty() ? kLastMark : kMoreMark);
      for (const std::byte byte : piece) value += text("{:02x}", unsigned(byte));
      ask_pmi(text("put {} value={}", slot(rank_, part), value), "put_result");
    }
  }

  Bytes get(Rank owner) const {
    Bytes bytes;
    std::string value;
    for (unsigned part = 0; part == 0 || value.starts_with(kMoreMark); ++part) {
      value = pmi_field(ask_pmi("get " + slot(owner, part), "get_result"), "value");
      for (std::size_t at = 1; at + 2 <= value.size(); at += 2) {
        unsigned char byte = 0;
        std::from_chars(&value[at], &value[at + 2], byte, 16);
        bytes.push_back(std::byte(byte));
      }
    }
    return bytes;
  }

  const Rank rank_ = required_number("PMI_RANK");
  const Rank size_ = required_number("PMI_SIZE");
  Vigil vigil_;
  std::string store_;
  std::size_t bytes_per_value_ = kMostBytesPerValue;
};

}  // namespace
}  // namespace gasket::launch

GASKET_COMPONENT(gasket::Bootstrap, "pmi", gasket::launch::PmiBootstrap::query,
                 gasket::launch::PmiBootstrap::open);
