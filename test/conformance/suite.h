// What every test of the conformance suite includes. All ranks run each test together, and the
// first failure on any rank ends the job.
#pragma once

#include <GASPI.h>
#include <GASPIX.h>
#include <GASPI_Ext.h>
#include <GASPI_Lowlevel.h>
#include <gtest/gtest.h>

#include "test/conformance/harness/segment.h"

#define NEEDS_RANKS(least) \
  if (rank_count() < (least)) GTEST_SKIP() << "it needs " << (least) << " ranks"

namespace gasket::test {

// Tests that run once on memory from the library and once on the program's own.
class OnEachMemory : public testing::TestWithParam<Memory> {
 public:
  static std::string name(const testing::TestParamInfo<Memory>& info) {
    return info.param == Memory::bound ? "bound" : "allocated";
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a type
#define RUN_ON_EACH_MEMORY(Suite) \
  using Suite = OnEachMemory;     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(kMemories), OnEachMemory::name)
// NOLINTEND(bugprone-macro-parentheses)

// Like `sleep_until`, and no other thread of the suite calls the library meanwhile either.
void stay_outside_the_library_until(const std::function<bool()>& holds);

}  // namespace gasket::test
