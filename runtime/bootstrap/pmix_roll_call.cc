#include "runtime/bootstrap/pmix_roll_call.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/bootstrap/siblings.h"

namespace gasket::launch {
namespace {

struct Listed {
  pmix_rank_t rank;
  pid_t process;
  pmix_proc_state_t state;
};

// Launchers differ in how deeply they wrap a table's entries.
void unwrap(const pmix_value_t& value, std::vector<Listed>& table) {
  const auto add = [&](const pmix_proc_info_t& entry) {
    table.push_back({entry.proc.rank, entry.pid, entry.state});
  };
  if (value.type == PMIX_PROC_INFO) add(*value.data.pinfo);
  if (value.type != PMIX_DATA_ARRAY || value.data.darray == nullptr) return;
  const auto [type, size, array] = *value.data.darray;
  for (std::size_t index = 0; index < size; ++index) {
    if (type == PMIX_PROC_INFO) add(static_cast<pmix_proc_info_t*>(array)[index]);
    if (type == PMIX_INFO) unwrap(static_cast<pmix_info_t*>(array)[index].value, table);
  }
}

// Empty if the launcher does not tell.
std::vector<Listed> query_local_processes(const pmix_proc_t& self) {
  char key[] = PMIX_QUERY_LOCAL_PROC_TABLE;
  char* keys[] = {key, nullptr};
  std::array<pmix_info_t, 2> qualifiers{};
  auto& [job, afresh] = qualifiers;
  const bool yes = true;
  ::PMIx_Info_load(&job, PMIX_NSPACE, self.nspace, PMIX_STRING);
  ::PMIx_Info_load(&afresh, PMIX_QUERY_REFRESH_CACHE, &yes, PMIX_BOOL);
  pmix_query_t query{keys, qualifiers.data(), qualifiers.size()};
  pmix_info_t* answers = nullptr;
  std::size_t count = 0;
  std::vector<Listed> table;
  if (::PMIx_Query_info(&query, 1, &answers, &count) == PMIX_SUCCESS) {
    for (const pmix_info_t& answer : std::span(answers, count)) unwrap(answer.value, table);
  }
  PMIX_INFO_FREE(answers, count);
  PMIX_INFO_DESTRUCT(&job);
  return table;
}

}  // namespace

bool finds_an_ended_rank(const pmix_proc_t& self) {
  // Slurm answers no query.
  if (std::string_view(self.nspace).starts_with("slurm.pmix."))
    return has_lost_a_rank("slurmstepd");

  // Open MPI 4 gives one state to a process that has exited with status 0 and to one that has only
  // closed its output. Their ids tell them apart, unless this one lives in a namespace of its own.
  const std::vector<Listed> table = query_local_processes(self);
  const auto own = std::ranges::find(table, self.rank, &Listed::rank);
  const bool ids_hold = own != table.end() && !process_name(own->process).empty();
  return std::ranges::any_of(table, [&](const Listed& entry) {
    return entry.state > PMIX_PROC_STATE_UNTERMINATED ||
           (entry.state == PMIX_PROC_STATE_UNDEF && entry.process > 0 && ids_hold &&
            process_name(entry.process).empty());
  });
}

}  // namespace gasket::launch
