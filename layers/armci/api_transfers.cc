// The entry points that move data.

#include "layers/armci/layer.h"
#include "layers/armci/strided.h"

namespace gasket::armci {
namespace {

// What a handle's `target` holds when it is not one rank.
constexpr int kNoTarget = -1;
constexpr int kSeveralTargets = -2;

// The three kinds of transfer: which side is remote, and how a patch is moved by either path.
struct Put {
  static constexpr bool kReads = false;
  void check(int) const {}
  void direct(const Patch& patch, SpinLock&) const { copy(patch); }
  void remote(Network& network, int rank, const Block& block, const Patch& patch) const {
    network.put(rank, block, patch);
  }
};

struct Get : Put {
  static constexpr bool kReads = true;
  void remote(Network& network, int rank, const Block& block, const Patch& patch) const {
    network.get(rank, block, patch);
  }
};

struct Accumulate {
  static constexpr bool kReads = false;
  void check(int bytes) const {
    if ((bytes & (scale.element_size() - 1)) != 0) {
      refuse("{} bytes are not a whole number of elements of {}", bytes, scale.element_size());
    }
  }
  void direct(const Patch& patch, SpinLock& lock) const { accumulate(patch, scale, lock); }
  void remote(Network& network, int rank, const Block& block, const Patch& patch) const {
    network.accumulate(rank, block, patch, scale);
  }

  Scale scale;
};

Accumulate scaled(const char* call, int type, const void* scale) {
  return guarded(call, [&] {
    if (type < ARMCI_ACC_INT || type > ARMCI_ACC_DCP) refuse("{} is not an ARMCI_ACC_ type", type);
    return Accumulate{
        {not_null(static_cast<const std::byte*>(scale), "the scale"), unsigned(type)}};
  });
}

struct Vectors {
  const armci_giov_t* first;
  int count;
};

Strided strided(void* source, const int* source_strides, void* target, const int* target_strides,
                const int* count, int levels) {
  return {static_cast<std::byte*>(source),
          source_strides,
          static_cast<std::byte*>(target),
          target_strides,
          count,
          levels};
}

Strided contiguous(void* source, void* target, const int& bytes) {
  return strided(source, nullptr, target, nullptr, &bytes, 0);
}

template <typename Kind>
void move_data(Layer& layer, const Layer::Owner& owner, const Kind& kind, const Strided& shape) {
  const Strided::Extents extents = shape.check();
  if (extents.source == 0) return;
  kind.check(shape.count[0]);
  const Block& block = Kind::kReads ? owner.block_with(shape.source, extents.source)
                                    : owner.block_with(shape.target, extents.target);
  if (owner.is_mapped()) {
    shape.for_each_patch([&](const Patch& patch) { kind.direct(patch, *owner.lock); });
  } else {
    shape.for_each_patch(
        [&](const Patch& patch) { kind.remote(layer.network(), owner.rank, block, patch); });
  }
}

template <typename Kind>
void move_data(Layer& layer, const Layer::Owner& owner, const Kind& kind, const Vectors& vectors) {
  if (vectors.count < 0) refuse("the number of vectors is {}", vectors.count);
  for (int index = 0; index < vectors.count; ++index) {
    const armci_giov_t& vector = not_null(vectors.first, "the array of vectors")[index];
    if (vector.ptr_array_len < 0) refuse("vector {} has length {}", index, vector.ptr_array_len);
    for (int piece = 0; piece < vector.ptr_array_len; ++piece) {
      move_data(
          layer, owner, kind,
          contiguous(not_null(vector.src_ptr_array, "an array of sources")[piece],
                     not_null(vector.dst_ptr_array, "an array of targets")[piece], vector.bytes));
    }
  }
}

// Only a get from an unmapped rank is still under way when this returns.
template <typename Kind, typename Shape>
int begin_transfer(const char* call, const Kind& kind, const Shape& shape, int rank,
                   armci_hdl_t* handle = nullptr) {
  return with_layer(call, [&](Layer& layer) {
    const Layer::Owner& owner = layer.owner(rank);
    move_data(layer, owner, kind, shape);
    if (owner.is_mapped()) return 0;
    layer.network().send_batch(rank);
    if (Kind::kReads && handle != nullptr) {
      const bool is_alone = handle->target == kNoTarget || handle->target == rank;
      *handle = {is_alone ? rank : kSeveralTargets, int(layer.network().ticket(rank))};
    }
    return 0;
  });
}

bool names_one_rank(const Layer& layer, const armci_hdl_t& handle) {
  return handle.target >= 0 && handle.target < layer.topology().size();
}

int wait_for(const char* call, armci_hdl_t* handle) {
  return with_layer(call, [&](Layer& layer) {
    if (not_null(handle, "the handle")->target == kNoTarget) return 0;
    if (names_one_rank(layer, *handle)) {
      layer.network().wait(handle->target, handle->ticket);
    } else {
      layer.network().wait();
    }
    handle->target = kNoTarget;
    return 0;
  });
}

template <typename Shape>
int get_now(const char* call, const Shape& shape, int rank) {
  armci_hdl_t handle{kNoTarget, 0};
  begin_transfer(call, Get{}, shape, rank, &handle);
  return wait_for(call, &handle);
}

int put_with_flag(const char* call, const Strided& shape, int* flag, int value, int rank) {
  begin_transfer(call, Put{}, shape, rank);
  std::atomic_thread_fence(std::memory_order_release);
  begin_transfer(call, Put{}, contiguous(&value, flag, sizeof value), rank);
  with_layer(call, [](Layer& layer) { layer.network().hasten(); });
  return 0;
}

// Copies between a strided region and the same rows without gaps.
void copy_packed(const char* call, void* region, int levels, const int* strides, const int* count,
                 char* packed, bool packs) {
  guarded(call, [&] {
    if (strided(packed, strides, region, strides, count, levels).check().source == 0) return;
    std::array<int, Strided::kMostLevels> dense{};
    for (int level = 0; level < levels; ++level) {
      dense[level] = int(std::int64_t(count[level]) * (level > 0 ? dense[level - 1] : 1));
    }
    const Strided shape = packs ? strided(region, strides, packed, dense.data(), count, levels)
                                : strided(packed, dense.data(), region, strides, count, levels);
    shape.for_each_patch(copy);
  });
}

}  // namespace
}  // namespace gasket::armci

using namespace gasket::armci;

int ARMCI_Put(void* source, void* target, int bytes, int proc) {
  return begin_transfer(__func__, Put{}, contiguous(source, target, bytes), proc);
}

int ARMCI_NbPut(void* source, void* target, int bytes, int proc, armci_hdl_t*) {
  return begin_transfer(__func__, Put{}, contiguous(source, target, bytes), proc);
}

int ARMCI_Get(void* source, void* target, int bytes, int proc) {
  return get_now(__func__, contiguous(source, target, bytes), proc);
}

int ARMCI_NbGet(void* source, void* target, int bytes, int proc, armci_hdl_t* handle) {
  return begin_transfer(__func__, Get{}, contiguous(source, target, bytes), proc, handle);
}

int ARMCI_Acc(int type, void* scale, void* source, void* target, int bytes, int proc) {
  return begin_transfer(__func__, scaled(__func__, type, scale), contiguous(source, target, bytes),
                        proc);
}

int ARMCI_NbAcc(int type, void* scale, void* source, void* target, int bytes, int proc,
                armci_hdl_t*) {
  return begin_transfer(__func__, scaled(__func__, type, scale), contiguous(source, target, bytes),
                        proc);
}

int ARMCI_PutS(void* source, int* source_strides, void* target, int* target_strides, int* count,
               int levels, int proc) {
  return begin_transfer(__func__, Put{},
                        strided(source, source_strides, target, target_strides, count, levels),
                        proc);
}

int ARMCI_NbPutS(void* source, int* source_strides, void* target, int* target_strides, int* count,
                 int levels, int proc, armci_hdl_t*) {
  return begin_transfer(__func__, Put{},
                        strided(source, source_strides, target, target_strides, count, levels),
                        proc);
}

int ARMCI_GetS(void* source, int* source_strides, void* target, int* target_strides, int* count,
               int levels, int proc) {
  return get_now(__func__, strided(source, source_strides, target, target_strides, count, levels),
                 proc);
}

int ARMCI_NbGetS(void* source, int* source_strides, void* target, int* target_strides, int* count,
                 int levels, int proc, armci_hdl_t* handle) {
  return begin_transfer(__func__, Get{},
                        strided(source, source_strides, target, target_strides, count, levels),
                        proc, handle);
}

int ARMCI_AccS(int type, void* scale, void* source, int* source_strides, void* target,
               int* target_strides, int* count, int levels, int proc) {
  return begin_transfer(__func__, scaled(__func__, type, scale),
                        strided(source, source_strides, target, target_strides, count, levels),
                        proc);
}

int ARMCI_NbAccS(int type, void* scale, void* source, int* source_strides, void* target,
                 int* target_strides, int* count, int levels, int proc, armci_hdl_t*) {
  return begin_transfer(__func__, scaled(__func__, type, scale),
                        strided(source, source_strides, target, target_strides, count, levels),
                        proc);
}

int ARMCI_PutV(armci_giov_t* vectors, int count, int proc) {
  return begin_transfer(__func__, Put{}, Vectors{vectors, count}, proc);
}

int ARMCI_NbPutV(armci_giov_t* vectors, int count, int proc, armci_hdl_t*) {
  return begin_transfer(__func__, Put{}, Vectors{vectors, count}, proc);
}

int ARMCI_GetV(armci_giov_t* vectors, int count, int proc) {
  return get_now(__func__, Vectors{vectors, count}, proc);
}

int ARMCI_NbGetV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle) {
  return begin_transfer(__func__, Get{}, Vectors{vectors, count}, proc, handle);
}

int ARMCI_AccV(int type, void* scale, armci_giov_t* vectors, int count, int proc) {
  return begin_transfer(__func__, scaled(__func__, type, scale), Vectors{vectors, count}, proc);
}

int ARMCI_NbAccV(int type, void* scale, armci_giov_t* vectors, int count, int proc, armci_hdl_t*) {
  return begin_transfer(__func__, scaled(__func__, type, scale), Vectors{vectors, count}, proc);
}

int ARMCI_Put_flag(void* source, void* target, int bytes, int* flag, int value, int proc) {
  return put_with_flag(__func__, contiguous(source, target, bytes), flag, value, proc);
}

int ARMCI_PutS_flag(void* source, int* source_strides, void* target, int* target_strides,
                    int* count, int levels, int* flag, int value, int proc) {
  return put_with_flag(__func__,
                       strided(source, source_strides, target, target_strides, count, levels), flag,
                       value, proc);
}

void armci_write_strided(void* region, int levels, int* strides, int* count, char* packed) {
  copy_packed(__func__, region, levels, strides, count, packed, true);
}

void armci_read_strided(void* region, int levels, int* strides, int* count, char* packed) {
  copy_packed(__func__, region, levels, strides, count, packed, false);
}

void ARMCI_INIT_HANDLE(armci_hdl_t* handle) {
  if (handle != nullptr) *handle = {kNoTarget, 0};
}

int ARMCI_Wait(armci_hdl_t* handle) { return wait_for(__func__, handle); }

int ARMCI_Test(armci_hdl_t* handle) {
  return with_layer(__func__, [&](Layer& layer) {
    if (not_null(handle, "the handle")->target == kNoTarget) return 0;
    Network& network = layer.network();
    const bool is_done = names_one_rank(layer, *handle)
                             ? network.test(handle->target, handle->ticket)
                             : network.test();
    if (is_done) handle->target = kNoTarget;
    return is_done ? 0 : 1;
  });
}

int ARMCI_WaitProc(int proc) {
  return with_layer(__func__, [&](Layer& layer) {
    const int rank = layer.owner(proc).rank;
    layer.network().wait(rank, layer.network().ticket(rank));
    return 0;
  });
}

int ARMCI_WaitAll() {
  with_layer(__func__, [](Layer& layer) { layer.network().wait(); });
  return 0;
}

int ARMCI_Rmw(int operation, void* local, void* remote, int addend, int proc) {
  return with_layer(__func__, [&](Layer& layer) {
    not_null(local, "the local value");
    Update update{addend, sizeof(int), false};
    switch (operation) {
      case ARMCI_FETCH_AND_ADD:
        break;
      case ARMCI_FETCH_AND_ADD_LONG:
        update.bytes = sizeof(long);
        break;
      case ARMCI_SWAP:
        update = {*static_cast<int*>(local), sizeof(int), true};
        break;
      case ARMCI_SWAP_LONG:
        update = {*static_cast<long*>(local), sizeof(long), true};
        break;
      default:
        refuse("{} is not a read-modify-write operation", operation);
    }
    layer.modify(proc, static_cast<std::byte*>(remote), update, local);
    return 0;
  });
}
