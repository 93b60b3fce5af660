// A fixture for jobs of gaspi_run on the hosts node0 and node1.
#pragma once

#include <optional>

#include "test/cluster/jobs.h"

namespace gasket::test {

inline std::string ending_probe() { return runfile("test/cluster/ending_probe"); }

// As has_printed, for stderr.
inline bool has_said(const Process& process, const std::string& words) {
  return eventually([&] { return process.err().find(words) != std::string::npos; });
}

class JobOnHosts : public testing::Test {
 protected:
  void SetUp() override {
    GASKET_SKIP_FOR(Cluster::obstacle());
    cluster_.emplace(2);
    go_ = cluster_->folder().path() + "/go";
  }

  // gaspi_run on node0, with `machines` as its machine file.
  Command job(const std::string& machines, const Words& arguments, Environment environment = {}) {
    const std::string file = cluster_->folder().write(text("m{}", ++files_), machines);
    environment.try_emplace("GASPI_TRANSPORT", "shm,ofi");
    return mark_.put_on(
        cluster_->on(0, gaspi_run(Words{"-m", file} + arguments, std::move(environment))));
  }

  // Makes the file `go_`, for which the ranks may wait.
  void go() const { cluster_->folder().write("go", ""); }

  std::optional<Cluster> cluster_;
  std::string go_;
  JobMark mark_;

 private:
  int files_ = 0;
};

}  // namespace gasket::test
