#include "test/cluster/jobs.h"

#include <sys/socket.h>

#include <random>

#include "launcher/io/child.h"

namespace gasket::test {

using launch::read_process_file;

Command gaspi_run(Words arguments, Environment environment) {
  arguments.insert(arguments.begin(), installed("bin/gaspi_run"));
  return {std::move(arguments), std::move(environment)};
}

std::string probe() { return runfile("test/cluster/probe"); }

Words sums(int ranks, int factor) {
  Words lines(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    lines[rank] = text("rank {} of {} has sum {}", rank, ranks, factor * ranks * (ranks + 1) / 2);
  }
  return lines;
}

bool has_printed(const Process& process, const std::string& word, std::size_t times) {
  return eventually([&] {
    const std::string out = process.out();
    std::size_t found = 0;
    for (std::size_t at = 0; (at = out.find(word, at)) != std::string::npos; ++at) ++found;
    return found >= times;
  });
}

bool is_closed_by_peer(const FileDescriptor& socket) {
  return eventually([&] {
    char ignored[4096];
    const ssize_t count = ::recv(socket.get(), ignored, sizeof ignored, MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno == ECONNRESET);
  });
}

std::string binary_noise(std::size_t size) {
  std::minstd_rand random;
  std::string noise(size, '\0');
  for (char& byte : noise) byte = char(random() >> 8);
  return noise;
}

JobMark::JobMark() : value_(text("{}-{}.", ::getpid(), std::random_device()())) {}

Command JobMark::put_on(Command command) const {
  command.environment["JOB_MARK"] = value_;
  return command;
}

std::vector<pid_t> JobMark::processes(const std::string& detail) const {
  std::vector<pid_t> found = launch::list_processes();
  std::erase_if(found, [&](pid_t process) {
    const std::string environment = read_process_file(process, "environ");
    return !environment.contains("JOB_MARK=" + value_) ||
           !(read_process_file(process, "comm") + environment).contains(detail);
  });
  return found;
}

pid_t JobMark::rank(int number) const {
  return processes(text("GASPI_RANK={}", number) + '\0').at(0);
}

Words JobMark::leftovers() const {
  eventually([this] { return processes().empty(); });
  Words names;
  for (const pid_t process : processes()) names.push_back(read_process_file(process, "comm"));
  return names;
}

}  // namespace gasket::test
