// The plugin keeps its connection for good, and each input needs a new one.
#include "runtime/bootstrap/pmi.cc"  // NOLINT(bugprone-suspicious-include)
#include "runtime/config/core_services.h"
#include "test/fuzz/input.h"

namespace gasket::fuzz {
namespace {

// In packets, so that each read gets one answer. They and their requests must fit into the socket.
void send_answers(int socket, std::string_view answers) {
  constexpr int kMostAnswers = 64;
  constexpr std::size_t kLongestAnswer = 1024;
  for (int count = 0; count < kMostAnswers && !answers.empty(); ++count) {
    const std::string_view line =
        answers.substr(0, std::min(answers.find('\n'), kLongestAnswer) + 1);
    require(::send(socket, line.data(), line.size(), MSG_DONTWAIT) > 0, "an answer fits");
    answers.remove_prefix(line.size());
  }
  ::shutdown(socket, SHUT_WR);
}

}  // namespace
}  // namespace gasket::fuzz

// The lines of the input are a PMI launcher's answers to rank 0 of two.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  static CoreServices services;
  int ends[2];
  fuzz::require(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "there are sockets");
  const FileDescriptor launchers_end(ends[0]);
  const FileDescriptor ranks_end(ends[1]);
  fuzz::send_answers(launchers_end.get(), fuzz::text_of(data, size));
  ::setenv("PMI_FD", std::to_string(ranks_end.get()).c_str(), 1);
  ::setenv("PMI_RANK", "0", 1);
  ::setenv("PMI_SIZE", "2", 1);
  try {
    const auto all = gasket_component.open(services)->exchange({}, Deadline::never());
    fuzz::require(all && all->size() == 2, "an exchange has a part for each rank");
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  ::close(std::exchange(launch::pmi_client, {}).socket);
  return 0;
}
