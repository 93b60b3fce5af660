// srun merges the output of a step's tasks, and keeps only lines of under 1 KiB whole. So an agent
// in a step writes its bytes as short lines of text that name its node.
#pragma once

#include <optional>
#include <string>

#include "runtime/base/bytes.h"

namespace gasket::launch {

// For an agent that is a task of a step.
inline constexpr const char* kStepAgentFlag = "--step-agent";

// No bytes give the one line that ends a node's output.
Bytes encode_step_output(std::string_view node, ByteView bytes);

struct StepLine {
  std::string_view node;
  Bytes bytes;
};

// Nothing for another program's line, such as a task prolog's.
std::optional<StepLine> decode_step_line(std::string_view line);

}  // namespace gasket::launch
