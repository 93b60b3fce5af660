// A program with its own spdlog and fmt, which joins the job before main and leaves it after.
#define SPDLOG_COMPILED_LIB
#include <GASPI.h>
#include <spdlog/spdlog.h>

namespace {

struct Membership {
  ~Membership() { gaspi_proc_term(GASPI_BLOCK); }
  gaspi_return_t result = gaspi_proc_init(GASPI_BLOCK);
} const membership;

}  // namespace

int main() {
  spdlog::set_pattern("mine: %v");
  spdlog::debug("hidden, whatever Gasket's level is");
  spdlog::info("{:03}", int(membership.result));
  return gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK);
}
