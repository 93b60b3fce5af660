// on_hosts HOSTS RANKS_PER_HOST COMMAND...
//
// Makes a cluster, runs COMMAND on its first host, and returns its status. In the command, the word
// MACHINES stands for a machine file; so does the variable of that name.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "test/cluster/cluster.h"

namespace gasket::test {
namespace {

// Unlike Process, it leaves the standard streams as they are.
int run_in_foreground(Command command) {
  std::vector<char*> words;
  words.reserve(command.arguments.size() + 1);
  for (std::string& word : command.arguments) words.push_back(word.data());
  words.push_back(nullptr);
  const pid_t child = checked(::fork(), "cannot start a process");
  if (child == 0) {
    for (const auto& [name, value] : command.environment) ::setenv(name.c_str(), value.c_str(), 1);
    ::execvp(words[0], words.data());
    ::_exit(127);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_on_hosts(std::vector<std::string> words) {
  const auto count = [&](std::size_t at) {
    return words.size() > 2 ? int(whole_number(words[at]).value_or(0)) : 0;
  };
  const int hosts = count(0);
  if (hosts < 1 || hosts > 250 || count(1) < 1) {
    throw Error(Status::error, "usage: on_hosts HOSTS RANKS_PER_HOST COMMAND...");
  }
  if (const std::string obstacle = Cluster::obstacle(); !obstacle.empty()) {
    throw Error(Status::error, obstacle);
  }
  const Cluster cluster(hosts);
  const std::string machines = cluster.machine_file(count(1));
  std::ranges::replace(words, "MACHINES", machines);
  return run_in_foreground(
      cluster.on(0, {{words.begin() + 2, words.end()}, {{"MACHINES", machines}}}));
}

}  // namespace
}  // namespace gasket::test

int main(int count, char** words) {
  try {
    return gasket::test::run_on_hosts({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "on_hosts: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
