// Work, as a transport is asked to do it.
#pragma once

#include "runtime/memory/attachment.h"
#include "runtime/queue/request.h"

namespace gasket {

// As much as the route takes of a write or read, after its first `done` bytes.
[[gnu::always_inline]] inline Operation transfer_operation(const Route& route, const Work& work,
                                                           std::uint64_t done,
                                                           const Attachment& attachment,
                                                           Cookie cookie) {
  const bool writes = work.kind == Work::Kind::write;
  const std::uint64_t left = work.size - done;
  const std::size_t size = std::min<std::uint64_t>(left, route.capabilities.max_transfer);
  const ImmediateFormat format(route.capabilities.immediate_bits);
  const bool has_immediate = writes && work.notice && size == left && format.holds(work.notice);
  return {.opcode = writes ? Opcode::write : Opcode::read,
          .has_immediate = has_immediate,
          .cookie = cookie,
          .local = work.local_address(done),
          .size = size,
          .local_memory = work.local->registration(route),
          .remote_memory = attachment.memory,
          .remote_offset = work.remote_offset + done,
          .immediate = has_immediate ? format.encode(work.remote.id, work.notice) : 0,
          .operand = 0,
          .expected = 0};
}

[[gnu::always_inline]] inline Operation inline_operation(ByteView data,
                                                         const Attachment& attachment,
                                                         std::uint64_t offset) {
  return {.opcode = Opcode::write,
          .has_immediate = false,
          .cookie = nullptr,
          .local = const_cast<std::byte*>(data.data()),
          .size = data.size(),
          .local_memory = nullptr,
          .remote_memory = attachment.memory,
          .remote_offset = offset,
          .immediate = 0,
          .operand = 0,
          .expected = 0};
}

[[gnu::always_inline]] inline Operation atomic_operation(const Work& work,
                                                         const Attachment& attachment,
                                                         Cookie cookie) {
  return {.opcode = work.compares ? Opcode::compare_swap : Opcode::fetch_add,
          .has_immediate = false,
          .cookie = cookie,
          .local = nullptr,
          .size = 0,
          .local_memory = nullptr,
          .remote_memory = attachment.network,
          .remote_offset = work.remote_offset,
          .immediate = 0,
          .operand = work.operand,
          .expected = work.expected};
}

}  // namespace gasket
